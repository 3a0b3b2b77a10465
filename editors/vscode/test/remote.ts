// A window for the benchmark in e2e/bench to drive: JSON-RPC, one message a line.

import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { File } from "./harness/file";
import { Window } from "./harness/window";

const window = new Window();
// The tools that package the driver print to standard output, which is for answers here.
console.log = console.error;

const methods: Record<string, (first: string, second: object) => Promise<unknown>> = {
  start: () => window.open().then(() => window.folder),
  // Until a new editor has been drawn, the window answers nobody.
  open: (path) => new File(window, path).open().then(() => sleep(400, null)),
  close: async (path) => {
    const text = await (await new File(window, path).open()).text();
    await window.command("workbench.action.revertAndCloseActiveEditor");
    return text;
  },
  call: (name, args) =>
    window.run(
      async (vscode, name, args) => {
        const start = performance.now();
        const result = await vscode.commands.executeCommand(`emend.${name}`, args);
        return { milliseconds: performance.now() - start, result };
      },
      name,
      args,
    ),
};

async function serve(): Promise<void> {
  for await (const line of createInterface(process.stdin)) {
    const { id, method, params } = JSON.parse(line) as {
      id: number;
      method: string;
      params: [string, object];
    };
    process.stdout.write(`${JSON.stringify({ id, result: await methods[method]?.(...params) })}\n`);
  }
}

void serve().finally(() => window.close());
