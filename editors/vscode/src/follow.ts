// emend/follow: the server has created, deleted or moved files, and the tabs follow.

import * as vscode from "vscode";
import type { Mirror } from "./mirror";
import type { FileChange } from "./protocol";
import { tabsOf } from "./tabs";

export async function follow(mirror: Mirror, changes: FileChange[]): Promise<void> {
  for (const { kind, uri, newUri, version } of changes) {
    if (kind === "create") continue; // A new file needs no tab.
    const gone = vscode.Uri.parse(uri);
    const document = mirror.document(gone);
    // What was typed after the server looked exists nowhere else.
    if (document?.isDirty && document.version !== version) continue;

    const places = tabsOf(gone).map((tab) => placeOf(tab, document));
    // The new tab comes first, so that a group with no other does not close.
    if (newUri !== undefined) {
      for (const place of places)
        await vscode.commands.executeCommand("vscode.open", vscode.Uri.parse(newUri), place);
    }
    if (document?.isDirty) await discard(document, version, places[0]?.viewColumn);
    if (document?.isDirty && !document.isClosed) continue;
    await vscode.window.tabGroups.close(tabsOf(gone), true);
    mirror.release(gone);
  }
  await mirror.flush();
}

function placeOf(tab: vscode.Tab, document: vscode.TextDocument | undefined) {
  const { viewColumn } = tab.group;
  const editor = vscode.window.visibleTextEditors.find(
    (editor) => editor.document === document && editor.viewColumn === viewColumn,
  );
  return {
    viewColumn,
    selection: editor?.selection,
    preview: tab.isPreview,
    background: !tab.isActive,
    preserveFocus: true,
  };
}

// Closing a dirty tab prompts, and the one command that does not acts on the active editor.
async function discard(
  document: vscode.TextDocument,
  version: number | undefined,
  viewColumn: vscode.ViewColumn | undefined,
): Promise<void> {
  await vscode.commands.executeCommand("vscode.open", document.uri, { viewColumn, preserveFocus: true });
  if (vscode.window.activeTextEditor?.document === document && document.version === version) {
    await vscode.commands.executeCommand("workbench.action.revertAndCloseActiveEditor");
  }
}
