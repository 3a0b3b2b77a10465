// A second extension, installed for the tests only. It runs their functions in the extension host.

import { connect } from "node:net";
import { runInThisContext } from "node:vm";
import * as vscode from "vscode";
import { createMessageConnection } from "vscode-jsonrpc/node";

export function activate(): void {
  const socket = connect(process.env.DRIVER_SOCKET ?? "");
  const connection = createMessageConnection(socket, socket);
  connection.onRequest("run", async ({ source, args }: { source: string; args: unknown[] }) => {
    // tsx wraps inner functions in a call of __name.
    const work = runInThisContext(`((__name) => ${source})((f) => f)`) as (...args: unknown[]) => unknown;
    return { value: await work(vscode, ...args) };
  });
  connection.listen();
}
