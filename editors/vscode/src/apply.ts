// workspace/applyEdit: all of an edit on exactly the versions that it was planned for, or none.

import * as vscode from "vscode";
import { TextDocumentEdit } from "vscode-languageclient/node";
import type { Mirror } from "./mirror";
import { type ApplyAnswer, type ApplyRequest, Refusal } from "./protocol";
import { encodesLosslessly, withLineEnding } from "./text";
import { untilEvent } from "./waiting";

const changePatienceMs = 2000;

interface Change {
  document: vscode.TextDocument;
  version: number | null;
  edits: vscode.TextEdit[];
}

export async function applyEdit(mirror: Mirror, request: ApplyRequest): Promise<ApplyAnswer> {
  try {
    const changes = (request.edit.documentChanges ?? []).map((change) => resolve(mirror, change));
    await Promise.all(changes.map(requireEncodable));
    if (request.deadline !== undefined && Date.now() > request.deadline) {
      throw new Refusal("EDITOR_REFUSED", "VS Code was busy until after the edit's deadline");
    }
    await applyOrRollBack(changes, request.label ?? "Emend");
    return { applied: true };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { applied: false, code: error.code, failureReason: error.message };
  } finally {
    await mirror.flush();
  }
}

function resolve(mirror: Mirror, change: unknown): Change {
  // VS Code's own file operations truncate files and discard unsaved text.
  if (!TextDocumentEdit.is(change)) throw new Refusal("EDITOR_REFUSED", "only text edits are applied");
  const document = mirror.document(vscode.Uri.parse(change.textDocument.uri));
  // VS Code would open the file and ignore the version.
  if (!document) throw new Refusal("CONFLICT", "the document was closed");
  const edits = change.edits.map((edit) => {
    if (!("newText" in edit)) throw new Refusal("EDITOR_REFUSED", "snippets are not applied");
    const { start, end } = edit.range;
    return new vscode.TextEdit(
      new vscode.Range(start.line, start.character, end.line, end.character),
      edit.newText,
    );
  });
  return { document, version: change.textDocument.version, edits };
}

async function requireEncodable({ document, edits }: Change): Promise<void> {
  if (await encodesLosslessly(edits.map((edit) => edit.newText).join(" "), document.encoding)) return;
  throw new Refusal(
    "INVALID_ENCODING",
    `${nameOf(document)} is saved as ${document.encoding}, which lacks a character of the new text`,
  );
}

// A document that is read-only for the session shows it in one way only: it takes the edit and
// stays clean, so that the edit could never be saved.
async function applyOrRollBack(changes: Change[], label: string): Promise<void> {
  const stillClean = new Set(
    changes.map(({ document }) => document).filter((document) => !document.isDirty && !document.isUntitled),
  );
  const inverses = stillClean.size > 0 ? changes.map(inverseOf) : [];
  const listener = vscode.workspace.onDidChangeTextDocument(({ document }) => {
    if (document.isDirty) stillClean.delete(document);
  });
  try {
    if (!(await applyVersioned(changes, label)))
      throw new Refusal("CONFLICT", "the document changed while the edit was on its way");
    // The dirty flag may come after the change, but before the answer to a later request.
    if (stillClean.size > 0) await vscode.commands.executeCommand("noop");
  } finally {
    listener.dispose();
  }

  const locked = changes.find(
    ({ document, version }) => stillClean.has(document) && document.version !== version,
  );
  if (!locked) return;
  const cause = `${nameOf(locked.document)} is read-only in VS Code`;
  if (
    await applyVersioned(
      inverses.map((inverse) => inverse()),
      label,
    )
  )
    throw new Refusal("PERMISSION_DENIED", cause);
  throw new Error(`${cause}, and the edit could not be taken back`);
}

async function applyVersioned(changes: Change[], label: string): Promise<boolean> {
  // VS Code notes each document's version as the edit leaves, and checks them all before it applies any.
  if (changes.some(({ document, version }) => document.isClosed || document.version !== version))
    return false;
  const workspaceEdit = new vscode.WorkspaceEdit();
  // An edit without metadata is diffed again later and loses its version, so typing would misplace it.
  const metadata = { label, needsConfirmation: false };
  for (const { document, edits } of changes) {
    for (const { range, newText } of edits) workspaceEdit.replace(document.uri, range, newText, metadata);
  }
  if (!(await vscode.workspace.applyEdit(workspaceEdit))) return false;
  // The answer comes before the changes do.
  const arrived = () => changes.every(({ document, version }) => document.version !== version);
  await untilEvent(vscode.workspace.onDidChangeTextDocument, arrived, changePatienceMs);
  return true;
}

/** Notes what a change replaces. The result, called once it has landed, gives the change that undoes it. */
function inverseOf({ document, edits }: Change): () => Change {
  const version = document.version + 1;
  let shift = 0;
  const spans = edits.map(({ range, newText }) => {
    const oldText = document.getText(range);
    const start = document.offsetAt(range.start) + shift;
    const { length } = withLineEnding(newText, document.eol);
    shift += length - oldText.length;
    return { start, end: start + length, oldText };
  });
  return () => ({
    document,
    version,
    edits: spans.map(
      ({ start, end, oldText }) =>
        new vscode.TextEdit(new vscode.Range(document.positionAt(start), document.positionAt(end)), oldText),
    ),
  });
}

function nameOf({ uri }: vscode.TextDocument): string {
  return vscode.workspace.asRelativePath(uri);
}
