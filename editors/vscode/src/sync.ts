// emend/sync: the state of open files, on which the server plans.

import * as vscode from "vscode";
import type { Baselines } from "./baselines";
import { reload, requireDecoded, sizeOf } from "./disk";
import { type Mirror, placeholderVersion } from "./mirror";
import { type DocumentState, messageOf, Refusal, type SyncRequest } from "./protocol";
import { isReadOnly } from "./readonly";
import { isDirty } from "./tabs";
import { lengthOf, maxDocumentSize } from "./text";
import { roundTrip } from "./waiting";

type Access = Pick<DocumentState, "readOnly" | "refusal">;

export async function sync(mirror: Mirror, baselines: Baselines, requests: SyncRequest[]): Promise<DocumentState[]> {
  // An empty request asks whether anyone is there. A remote window's extensions run on after it has disconnected.
  if (requests.length === 0) await roundTrip();
  const examined = await Promise.all(
    requests.map(async (request) => {
      const uri = vscode.Uri.parse(request.uri);
      const access = await examine(mirror, uri, request).catch(refused);
      if (request.resend && mirror.holds(uri)) mirror.resend(uri);
      return { asked: request.uri, uri, access };
    }),
  );
  await mirror.flush(examined.map(({ uri }) => uri));
  // Nothing is awaited from here on, so that no keystroke comes between the states and their answer.
  return examined
    .filter(({ uri }) => mirror.holds(uri))
    .map(({ asked, uri, access }) => {
      const document = mirror.document(uri);
      const dirty = isDirty(uri, document);
      // The server compares a clean document with its file before it edits. This covers a file that was only touched.
      if (document && !dirty) baselines.agreed(uri);
      const [version, length] = document ? [document.version, lengthOf(document)] : [placeholderVersion, 0];
      return { uri: asked, version, length, dirty, ...access };
    });
}

async function examine(mirror: Mirror, uri: vscode.Uri, request: SyncRequest): Promise<Access> {
  if (uri.scheme === "untitled" || (!request.load && !mirror.holds(uri))) return { readOnly: false };
  if (vscode.workspace.notebookDocuments.some((notebook) => notebook.uri.toString() === uri.toString())) {
    throw new Refusal(
      "EDITOR_REFUSED",
      "the file is open as a notebook, whose cells are not its text; ask the user to close it",
    );
  }
  const document = mirror.document(uri) ?? (await load(mirror, uri));
  if (!document) return { readOnly: false };
  if (request.reload) await catchUp(mirror, document);
  if (mirror.mayBeUndecoded(document)) await requireDecoded(document);
  return { readOnly: await isReadOnly(document) };
}

async function load(mirror: Mirror, uri: vscode.Uri): Promise<vscode.TextDocument | undefined> {
  const size = await sizeOf(uri);
  if (size === undefined) return undefined;
  if (size > maxDocumentSize) {
    throw new Refusal(
      "LIMIT_EXCEEDED",
      "the file is open in VS Code, which shares no text above 50 MB with extensions; ask the user to close it",
    );
  }
  const document = await vscode.workspace.openTextDocument(uri);
  mirror.hold(document);
  return document;
}

async function catchUp(mirror: Mirror, document: vscode.TextDocument): Promise<void> {
  const current = !isDirty(document.uri, document) && (await reload(document));
  if (isDirty(document.uri, document)) return;
  if (!current) {
    throw new Refusal(
      "CONFLICT",
      'the file has changed on disk and VS Code shows its older text; try again, or ask the user to run "Revert File"',
    );
  }
  mirror.loaded(document);
}

function refused(error: unknown): Access {
  const code = error instanceof Refusal ? error.code : "EDITOR_REFUSED";
  return { readOnly: false, refusal: { code, message: messageOf(error) } };
}
