// emend/follow: the server has created, deleted or moved files, and the tabs follow.

import * as vscode from "vscode";
import { applyOrRollBack } from "./apply/apply";
import { reload } from "./disk";
import type { Mirror } from "./mirror";
import type { FileChange } from "./protocol";
import { editedBy, isDirty, tabsOf } from "./tabs";
import { lengthOf } from "./text";
import { untilEvent } from "./waiting";

const tabPatienceMs = 2000;
/** More tabs than this would bury the user's own. */
const mostFilesOpened = 5;

export async function follow(mirror: Mirror, changes: FileChange[]): Promise<void> {
  for (const { kind, uri, newUri, version } of changes) {
    if (kind === "create") continue;
    const gone = vscode.Uri.parse(uri);
    const document = mirror.document(gone);
    const unsaved = document && isDirty(gone, document) ? document : undefined;
    if (newUri !== undefined) await move(gone, vscode.Uri.parse(newUri), unsaved);
    // What was typed in a deleted file after the server looked exists nowhere else, so it stays open.
    else if (!unsaved || unsaved.version === version) await close(gone, unsaved);
  }
  const created = changes.filter(({ kind, open }) => kind === "create" && open).slice(0, mostFilesOpened);
  for (const [index, { uri }] of created.entries()) {
    const options = { preview: false, preserveFocus: true, background: index > 0 };
    await vscode.commands.executeCommand("vscode.open", vscode.Uri.parse(uri), options);
  }
  await mirror.flush([]);
}

async function move(from: vscode.Uri, to: vscode.Uri, unsaved: vscode.TextDocument | undefined): Promise<void> {
  const carried = unsaved && (await carry(unsaved, to));
  // The new tab comes first, so that a group with no other does not close.
  for (const tab of tabsOf(from)) await openInPlaceOf(tab, to);
  await close(from, unsaved);
  if (!carried || unsaved.version === carried.fromVersion) return;
  // The last keys went to the old name while its tab was closing.
  if (carried.document.version === carried.version) await setText(carried.document, unsaved.getText());
}

/** Gives a moved file's unsaved text to the document of its new name. */
async function carry(from: vscode.TextDocument, to: vscode.Uri) {
  const document = await vscode.workspace.openTextDocument(to);
  // VS Code may still hold an earlier file of that name.
  if (document.isDirty || !(await reload(document))) {
    throw new Error(`${vscode.workspace.asRelativePath(to)} is open with other text, so the old name stays open too`);
  }
  const fromVersion = from.version;
  await setText(document, from.getText());
  return { document, version: document.version, fromVersion };
}

async function setText(document: vscode.TextDocument, text: string): Promise<void> {
  if (document.getText() === text) return;
  await applyOrRollBack([
    { document, version: document.version, edits: [{ start: 0, end: lengthOf(document), text }] },
  ]);
}

async function openInPlaceOf(tab: vscode.Tab, uri: vscode.Uri): Promise<void> {
  const { viewColumn, tabs } = tab.group;
  const editor = vscode.window.visibleTextEditors.find(
    (each) => each.viewColumn === viewColumn && each.document.uri.toString() === editedBy(tab)?.toString(),
  );
  const { anchor, active } = editor?.selection ?? {};
  const selection = anchor &&
    active && {
      startLineNumber: anchor.line + 1,
      startColumn: anchor.character + 1,
      endLineNumber: active.line + 1,
      endColumn: active.character + 1,
    };
  const options = {
    index: tabs.indexOf(tab),
    pinned: !tab.isPreview,
    sticky: tab.isPinned,
    inactive: !tab.isActive,
    preserveFocus: true,
    activation: 3, // The active group stays the same.
    selection,
  };
  // Only this private command can say where in its group a tab goes. The public one serves if it has gone.
  await vscode.commands.executeCommand("_workbench.open", uri, [viewColumn - 1, options]).then(undefined, () =>
    vscode.commands.executeCommand("vscode.open", uri, {
      viewColumn,
      preserveFocus: true,
      background: !tab.isActive,
    }),
  );
}

async function close(uri: vscode.Uri, unsaved: vscode.TextDocument | undefined): Promise<void> {
  if (unsaved) await discard(unsaved);
  await vscode.window.tabGroups.close(
    tabsOf(uri).filter((tab) => !tab.isDirty),
    true,
  );
}

// Closing a dirty tab prompts, and the one command that does not acts on the active editor.
async function discard(document: vscode.TextDocument): Promise<void> {
  const previous = vscode.window.activeTextEditor;
  const show = (shown: vscode.TextDocument, viewColumn: vscode.ViewColumn | undefined) =>
    vscode.commands.executeCommand("vscode.open", shown.uri, { viewColumn, preserveFocus: true });
  const isActive = () => vscode.window.activeTextEditor?.document === document;
  await show(document, tabsOf(document.uri)[0]?.group.viewColumn);
  if (!(await untilEvent(vscode.window.onDidChangeActiveTextEditor, isActive, tabPatienceMs))) {
    throw new Error(`the tab of ${vscode.workspace.asRelativePath(document.uri)} could not be closed`);
  }
  await vscode.commands.executeCommand("workbench.action.revertAndCloseActiveEditor");
  if (previous && previous.document !== document) await show(previous.document, previous.viewColumn);
}
