// Thousands of edits to a document on screen.
//
// VS Code joins 1,000 edits or more into one, which moves the cursor and lays out every line in between again: the
// benchmark's 5,000 edits in 100,000 lines then take seconds. Smaller batches are fast, and an editor can put several
// into one undo step. But the user can type between two of them.

import * as vscode from "vscode";
import { type Change, type Edit, invert, rangeOf, rebase, shifted, haveChanged } from "./edits";

export const batchSize = 999;
/** About a second's work, which is what it takes to replace 100,000 lines whole. */
const mostLinesPassed = 1e8;

/** Applies a change from the bottom up, until typing touches one of its edits. The inverse undoes what was applied. */
export async function applyInBatches(
  editor: vscode.TextEditor,
  { document, edits }: Change,
): Promise<{ complete: boolean; inverse: Change }> {
  const events: vscode.TextDocumentChangeEvent[] = [];
  const listener = vscode.workspace.onDidChangeTextDocument((event) => {
    if (event.document === document && event.contentChanges.length > 0) events.push(event);
  });
  let [pending, undo, complete] = [joinEdits(editor, edits), [] as Edit[], true];
  while (complete && pending.length > 0) {
    const { version } = document;
    const batch = pending.slice(-batchSize);
    const inverse = invert(document, batch);
    const undoStops = { undoStopBefore: undo.length === 0, undoStopAfter: batch.length === pending.length };
    const applied = await applyBatch(editor, batch, undoStops);
    // A read-only editor takes the batch and does nothing, and a closed one refuses it.
    complete = await haveChanged([{ document, version }]);
    if (applied && complete) {
      events.shift();
      const growth = (inverse.at(-1)?.end ?? 0) - (batch.at(-1)?.end ?? 0);
      undo = [...inverse, ...undo.map((edit) => shifted(edit, growth))];
      pending = pending.slice(0, -batch.length);
    }
    const count = pending.length;
    for (const typed of events.splice(0).flatMap(({ contentChanges }) => contentChanges)) {
      [pending, undo] = [rebase(pending, typed), rebase(undo, typed)];
    }
    complete &&= pending.length === count;
  }
  listener.dispose();
  return { complete, inverse: { document, version: document.version, edits: undo } };
}

/**
 * Each edit costs VS Code the same, however short, so those on one line are joined. One that adds or removes lines
 * costs it a pass over all the lines; if there are too many such, everything is joined but for what the user is at.
 */
function joinEdits({ document, selections, visibleRanges }: vscode.TextEditor, edits: Edit[]): Edit[] {
  const spansLines = (edit: Edit) => edit.text.includes("\n") || !rangeOf(document, edit).isSingleLine;
  const acrossLines = edits.filter(spansLines).length * document.lineCount > mostLinesPassed;
  const spared = [...selections, ...visibleRanges];
  const mayReplace = (gap: vscode.Range) =>
    (acrossLines || gap.isSingleLine) &&
    !spared.some(({ start, end }) => start.line <= gap.end.line && gap.start.line <= end.line);
  const joined: Edit[] = [];
  for (const edit of edits) {
    const last = joined.at(-1);
    const gap = last && rangeOf(document, { start: last.end, end: edit.start });
    if (last && gap && mayReplace(gap)) {
      last.end = edit.end;
      last.text += document.getText(gap) + edit.text;
    } else {
      joined.push({ ...edit });
    }
  }
  return joined;
}

/** VS Code applies it only if the document is still at the version that it has here. */
function applyBatch(
  editor: vscode.TextEditor,
  batch: Edit[],
  undoStops: { undoStopBefore: boolean; undoStopAfter: boolean },
): Thenable<boolean> {
  const build = (builder: vscode.TextEditorEdit) => {
    for (const edit of batch) builder.replace(rangeOf(editor.document, edit), edit.text);
  };
  return editor.edit(build, undoStops).then(undefined, () => false);
}
