import * as vscode from "vscode";
import { registerCommands, type Tool, undoLastEdit } from "./commands";
import { attach } from "./handlers";
import { Reviews } from "./review/queue";
import { Server } from "./server";
import { showStatus } from "./status";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const manifest = context.extension.packageJSON as { contributes: { languageModelTools: Tool[] } };
  const executable = context.asAbsolutePath(process.platform === "win32" ? "bin/emend.exe" : "bin/emend");
  const log = vscode.window.createOutputChannel("Emend", { log: true });
  const reviews = new Reviews();
  const server = new Server(executable, log, (client) => attach(client, reviews));

  context.subscriptions.push(
    log,
    reviews,
    showStatus(server, reviews),
    ...registerCommands(server, manifest.contributes.languageModelTools),
    vscode.commands.registerCommand("emend.undoLastEdit", () => undoLastEdit(server)),
    vscode.commands.registerCommand("emend.showLog", () => log.show()),
    vscode.commands.registerCommand("emend.restart", () => server.restart()),
    vscode.workspace.onDidChangeConfiguration(() => server.followSettings()),
  );
  running = server;
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
