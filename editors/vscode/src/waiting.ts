import * as vscode from "vscode";

/** Resolves with true once the condition holds, now or after an event, or with false at the timeout. */
export function untilEvent<T>(
  event: vscode.Event<T>,
  condition: (fired?: T) => boolean,
  timeoutMs: number,
): Promise<boolean> {
  if (condition()) return Promise.resolve(true);
  return new Promise((resolve) => {
    const finish = (met: boolean) => {
      clearTimeout(timer);
      listener.dispose();
      resolve(met);
    };
    const timer = setTimeout(finish, timeoutMs, false);
    const listener = event((fired) => {
      if (condition(fired)) finish(true);
    });
  });
}

/** Sets a key on which the manifest's buttons and key bindings depend. */
export function setContext(key: string, value: unknown): Thenable<unknown> {
  return vscode.commands.executeCommand("setContext", `emend.${key}`, value);
}

/** Extensions run in a process of their own. Once the window has answered, all its earlier events have arrived. */
export async function roundTrip(): Promise<void> {
  await setContext("ping", true);
}
