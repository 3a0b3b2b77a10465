import type * as vscode from "vscode";

/** Resolves with true once the condition holds, now or after an event, or with false at the timeout. */
export function untilEvent(
  event: vscode.Event<unknown>,
  condition: () => boolean,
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
    const listener = event(() => {
      if (condition()) finish(true);
    });
  });
}
