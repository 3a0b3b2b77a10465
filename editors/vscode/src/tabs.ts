import * as vscode from "vscode";

export function allTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs);
}

/** The resource that a tab edits, if it is a text, a diff or a notebook. */
export function editedBy({ input }: vscode.Tab): vscode.Uri | undefined {
  if (input instanceof vscode.TabInputText || input instanceof vscode.TabInputNotebook) return input.uri;
  return input instanceof vscode.TabInputTextDiff ? input.modified : undefined;
}

export function tabsOf(uri: vscode.Uri): vscode.Tab[] {
  return allTabs().filter((tab) => editedBy(tab)?.toString() === uri.toString());
}

/** A document that was typed in during its save claims to be clean, and a notebook has none. Their tabs know. */
export function isDirty(uri: vscode.Uri, document: vscode.TextDocument | undefined): boolean {
  return document?.isDirty === true || tabsOf(uri).some((tab) => tab.isDirty);
}
