// A changed file against its base: today's text without the changes that nobody has kept.

import { posix } from "node:path";
import * as vscode from "vscode";
import type { Server } from "../server";
import type { Changes, Target } from "./list";

const scheme = "emend-base";

/** Serves bases as read-only documents, which follow each keep and revert. */
export function serveBases(server: Server, changes: Changes): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  return vscode.Disposable.from(
    changes.onDidChange(() => {
      for (const { uri } of vscode.workspace.textDocuments) if (uri.scheme === scheme) changed.fire(uri);
    }),
    vscode.workspace.registerTextDocumentContentProvider(scheme, {
      onDidChange: changed.event,
      async provideTextDocumentContent({ authority, query }) {
        if (authority === "deleted") return "";
        const uri = vscode.Uri.parse(query);
        const args = { file_path: uri.fsPath, include_base: true };
        const { success, message, files } = await server.call("emend.changes", [args, { caller: "user" }]);
        if (!success) throw new Error(message);
        if (files?.[0]) return files[0].base ?? "";
        // With no change left, a file is its own base.
        return vscode.workspace.openTextDocument(uri).then(
          (document) => document.getText(),
          () => "",
        );
      },
    }),
  );
}

export async function openDiff({ file, hunk = file.hunks[0] }: Target): Promise<void> {
  const uri = vscode.Uri.parse(file.uri);
  const side = (authority: string) => vscode.Uri.from({ scheme, authority, path: uri.path, query: uri.toString() });
  const line = (hunk?.line ?? 1) - 1;
  const title = `${posix.basename(file.label)} (agents' changes)`;
  const options = { selection: new vscode.Range(line, 0, line, 0) };
  await vscode.commands.executeCommand(
    "vscode.diff",
    side("base"),
    file.deleted ? side("deleted") : uri,
    title,
    options,
  );
}

/** The file that a document stands for: itself, or the one of which it is a side in a diff. */
export function fileOf({ uri }: vscode.TextDocument): vscode.Uri {
  return uri.scheme === scheme ? vscode.Uri.parse(uri.query) : uri;
}
