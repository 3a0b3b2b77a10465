// Edits by offset, which can be inverted and moved past other changes.

import * as vscode from "vscode";
import { withLineEnding } from "../text";
import { roundTrip, untilEvent } from "../waiting";

const changePatienceMs = 2000;

export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** Edits, in order, to one version of a document. */
export interface Change {
  document: vscode.TextDocument;
  version: number | null;
  edits: Edit[];
}

export function rangeOf(document: vscode.TextDocument, { start, end }: Omit<Edit, "text">): vscode.Range {
  return new vscode.Range(document.positionAt(start), document.positionAt(end));
}

/** The edits that will undo these, once these have been applied to the document as it is now. */
export function invert(document: vscode.TextDocument, edits: Edit[]): Edit[] {
  let growth = 0;
  return edits.map((edit) => {
    const start = edit.start + growth;
    const { length } = withLineEnding(edit.text, document.eol);
    growth += length - (edit.end - edit.start);
    return { start, end: start + length, text: document.getText(rangeOf(document, edit)) };
  });
}

export function shifted({ start, end, text }: Edit, distance: number): Edit {
  return { start: start + distance, end: end + distance, text };
}

/** Moves edits past a change that came first, and leaves out those that it touches. */
export function rebase(edits: Edit[], change: vscode.TextDocumentContentChangeEvent): Edit[] {
  const { rangeOffset, rangeLength, text } = change;
  return edits.flatMap((edit) => {
    if (edit.end < rangeOffset) return edit;
    return edit.start > rangeOffset + rangeLength ? shifted(edit, text.length - rangeLength) : [];
  });
}

/** Whether each document has left its version. VS Code may answer an edit before it reports the change. */
export async function haveChanged(changes: Pick<Change, "document" | "version">[]): Promise<boolean> {
  const changed = () => changes.every(({ document, version }) => document.version !== version);
  if (!changed()) await roundTrip();
  return untilEvent(vscode.workspace.onDidChangeTextDocument, changed, changePatienceMs);
}
