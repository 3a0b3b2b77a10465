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
  vscode.commands.registerCommand("tests.provideModel", provideModel);
}

/** A chat takes no request unless there is a model, although the tests' participant never asks it. */
async function provideModel(): Promise<void> {
  const limits = { maxInputTokens: 1000, maxOutputTokens: 1000 };
  const model = { id: "none", name: "None", family: "none", version: "1", capabilities: {}, ...limits };
  vscode.lm.registerLanguageModelChatProvider("tests", {
    provideLanguageModelChatInformation: () => [{ ...model, isDefault: true, isUserSelectable: true }],
    provideLanguageModelChatResponse: () => Promise.reject(new Error("this model says nothing")),
    provideTokenCount: () => Promise.resolve(1),
  });
  await vscode.lm.selectChatModels({ vendor: "tests" });
}
