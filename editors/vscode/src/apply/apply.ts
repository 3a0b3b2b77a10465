// workspace/applyEdit: all of an edit on exactly the versions that it was planned for, or none.

import * as vscode from "vscode";
import { TextDocumentEdit } from "vscode-languageclient/node";
import type { Mirror } from "../mirror";
import { type ApplyAnswer, type ApplyRequest, messageOf, Refusal } from "../protocol";
import type { Saves } from "../saves";
import { isDirty } from "../tabs";
import { encodesLosslessly } from "../text";
import { roundTrip } from "../waiting";
import { applyInBatches, batchSize } from "./batches";
import { type Change, invert, rangeOf, haveChanged } from "./edits";

export async function applyEdit(mirror: Mirror, saves: Saves, request: ApplyRequest): Promise<ApplyAnswer> {
  try {
    const changes = (request.edit.documentChanges ?? []).map((change) => resolve(mirror, change));
    await Promise.all(changes.map(requireEncodable));
    if (request.deadline !== undefined && Date.now() > request.deadline) {
      throw new Refusal("EDITOR_REFUSED", "VS Code was busy until after the edit's deadline");
    }
    await applyBetweenSaves(saves, changes);
    return { applied: true };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { applied: false, code: error.code, failureReason: error.message };
  } finally {
    await mirror.flush([]);
  }
}

function resolve(mirror: Mirror, change: unknown): Change {
  // VS Code's own file operations truncate files and discard unsaved text.
  if (!TextDocumentEdit.is(change)) throw new Refusal("EDITOR_REFUSED", "only text edits are applied");
  const document = mirror.document(vscode.Uri.parse(change.textDocument.uri));
  // VS Code would open the file and ignore the version.
  if (!document) throw new Refusal("CONFLICT", "the document was closed");
  const offsetOf = (place: { line: number; character: number }) =>
    document.offsetAt(new vscode.Position(place.line, place.character));
  const edits = change.edits.map((edit) => {
    if (!("newText" in edit)) throw new Refusal("EDITOR_REFUSED", "snippets are not applied");
    return { start: offsetOf(edit.range.start), end: offsetOf(edit.range.end), text: edit.newText };
  });
  return { document, version: change.textDocument.version, edits };
}

async function requireEncodable({ document, edits }: Change): Promise<void> {
  if (await encodesLosslessly(edits.map(({ text }) => text).join(" "), document.encoding)) return;
  throw new Refusal(
    "INVALID_ENCODING",
    `${nameOf(document)} is saved as ${document.encoding}, which lacks a character of the new text`,
  );
}

async function applyBetweenSaves(saves: Saves, changes: Change[]): Promise<void> {
  const dirty = changes.map(({ document }) => document).filter((document) => isDirty(document.uri, document));
  // The server has planned on the file as it was before this save, and plans again.
  if (dirty.some(({ uri }) => saves.inProgress(uri) !== undefined)) throw overtaken();
  for (const { uri } of dirty) saves.expectWrite(uri);
  await applyOrRollBack(changes).catch((error: unknown) => {
    for (const { uri } of dirty) saves.release(uri);
    throw error;
  });
}

export async function applyOrRollBack(changes: Change[]): Promise<void> {
  const documents = changes.map(({ document }) => document);
  const stillClean = new Set(documents.filter((document) => !document.isDirty && !document.isUntitled));
  const listener = vscode.workspace.onDidChangeTextDocument(({ document }) => {
    if (document.isDirty) stillClean.delete(document);
  });
  const inverses: Change[] = [];
  try {
    await applyAll(changes, inverses);
    // A document that is read-only for the session shows it in one way only: it takes the edit and stays clean.
    if (stillClean.size > 0) await roundTrip();
    const locked = changes.find(({ document, version }) => stillClean.has(document) && document.version !== version);
    if (locked) throw readOnly(locked.document);
  } catch (error) {
    await applyAll(inverses, []).catch(() => {
      throw new Refusal("OUTCOME_UNKNOWN", `${messageOf(error)}, and the edit could not be taken back`);
    });
    throw error;
  } finally {
    listener.dispose();
  }
}

/** Adds to `inverses` what undoes each part that it has applied, also when a later part fails. */
async function applyAll(changes: Change[], inverses: Change[]): Promise<void> {
  const together: Change[] = [];
  for (const change of changes) {
    const { document, version, edits } = change;
    const editor = vscode.window.visibleTextEditors.find((each) => each.document === document);
    if (!editor || edits.length <= batchSize) {
      together.push(change);
      continue;
    }
    requireCurrent([change]);
    const { complete, inverse } = await applyInBatches(editor, change);
    if (inverse.edits.length > 0) inverses.push(inverse);
    if (!complete) throw document.version === version ? readOnly(document) : overtaken();
  }
  if (together.length > 0) inverses.push(...(await applyTogether(together)));
}

/** Returns the changes that undo these. */
async function applyTogether(changes: Change[]): Promise<Change[]> {
  // VS Code notes each document's version as the edit leaves, and checks them all before it applies any.
  requireCurrent(changes);
  const workspaceEdit = new vscode.WorkspaceEdit();
  // An edit without metadata is diffed again later and loses its version, so typing would misplace it.
  const metadata = { label: "Emend", needsConfirmation: false };
  const inverses = changes.map(({ document, edits }) => {
    for (const edit of edits) workspaceEdit.replace(document.uri, rangeOf(document, edit), edit.text, metadata);
    return { document, version: document.version + 1, edits: invert(document, edits) };
  });
  if (!(await vscode.workspace.applyEdit(workspaceEdit))) throw overtaken();
  await haveChanged(changes);
  return inverses;
}

function requireCurrent(changes: Change[]): void {
  if (changes.some(({ document, version }) => document.isClosed || document.version !== version)) throw overtaken();
}

function overtaken(): Refusal {
  return new Refusal("CONFLICT", "the document changed while the edit was on its way");
}

function readOnly(document: vscode.TextDocument): Refusal {
  return new Refusal("PERMISSION_DENIED", `${nameOf(document)} is read-only in VS Code`);
}

function nameOf({ uri }: vscode.TextDocument): string {
  return vscode.workspace.asRelativePath(uri);
}
