import { setImmediate as nextTurn } from "node:timers/promises";
import * as vscode from "vscode";
import { Baselines } from "./baselines";
import { registerChangeActions } from "./changes/actions";
import { Changes } from "./changes/list";
import { showMarks } from "./changes/marks";
import { showTree } from "./changes/tree";
import { attach, capabilities } from "./handlers";
import { markTerminals } from "./presence";
import { Drafts } from "./review/drafts";
import { Reviews } from "./review/reviews";
import { Server } from "./server";
import { showStatus } from "./status";
import { registerTools, type Tool } from "./tools";
import { undoEdit } from "./undo";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const manifest = context.extension.packageJSON as { contributes: { languageModelTools: Tool[] } };
  const log = vscode.window.createOutputChannel("Emend", { log: true });
  const baselines = new Baselines(context.workspaceState);
  const drafts = new Drafts(context.globalStorageUri.fsPath);
  const reviews = new Reviews(drafts);
  const changes = new Changes();
  const server = new Server({
    executable: context.asAbsolutePath(process.platform === "win32" ? "bin/emend.exe" : "bin/emend"),
    log,
    capabilities: capabilities(markTerminals(context)),
    attach: (client) => attach(client, baselines, reviews, changes),
    // The agent is told why its review has ended, while the server can still tell it.
    async beforeStop() {
      reviews.cancel();
      await nextTurn();
    },
  });

  context.subscriptions.push(
    log,
    baselines,
    reviews,
    showStatus(server, reviews, changes),
    showTree(changes),
    showMarks(changes),
    registerChangeActions(server, changes),
    ...registerTools(server, manifest.contributes.languageModelTools),
    vscode.commands.registerCommand("emend.undoLastEdit", () => undoEdit(server)),
    vscode.commands.registerCommand("emend.review.recover", () => drafts.pick()),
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
