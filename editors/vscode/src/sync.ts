// emend/sync: the state of open files, on which the server plans.

import * as vscode from "vscode";
import { catchUp, requireDecoded, sizeOf } from "./disk";
import { type Mirror, placeholderVersion } from "./mirror";
import { type DocumentState, messageOf, Refusal, type SyncRequest } from "./protocol";
import { isReadOnly } from "./readonly";
import { tabsOf } from "./tabs";
import { maxDocumentSize, sha256 } from "./text";

type Verdict = Pick<DocumentState, "readOnly" | "refusal">;

const hashes = new WeakMap<vscode.TextDocument, { version: number; hash: string }>();

export async function sync(mirror: Mirror, requests: SyncRequest[]): Promise<DocumentState[]> {
  const examined = await Promise.all(
    requests.map(async (request) => {
      const uri = vscode.Uri.parse(request.uri);
      const verdict = await examine(mirror, uri, request.load === true).catch(refused);
      if (request.resend && mirror.holds(uri)) mirror.resend(uri);
      return { asked: request.uri, uri, verdict };
    }),
  );
  await mirror.flush();
  // Nothing is awaited from here on, so that no keystroke comes between the states and their answer.
  return examined
    .filter(({ uri }) => mirror.holds(uri))
    .map(({ asked, uri, verdict }) => {
      const document = mirror.document(uri);
      return {
        uri: asked,
        version: document?.version ?? placeholderVersion,
        hash: document ? hashOf(document) : sha256(""),
        dirty: document?.isDirty === true || isDirtyWithoutText(uri, verdict),
        ...verdict,
      };
    });
}

async function examine(mirror: Mirror, uri: vscode.Uri, load: boolean): Promise<Verdict> {
  if (!load && !mirror.holds(uri)) return { readOnly: false };
  if (vscode.workspace.notebookDocuments.some((notebook) => notebook.uri.toString() === uri.toString())) {
    throw new Refusal(
      "EDITOR_REFUSED",
      "the file is open as a notebook, whose cells are not its text; ask the user to close it",
    );
  }
  let document = mirror.document(uri);
  if (uri.scheme === "untitled") return { readOnly: false };

  const size = await sizeOf(uri);
  if (size === undefined && !(document && (document.isDirty || tabsOf(uri).length > 0))) {
    mirror.release(uri);
    return { readOnly: false };
  }
  if (!document) {
    if (size !== undefined && size > maxDocumentSize) {
      throw new Refusal(
        "LIMIT_EXCEEDED",
        "the file is open in VS Code, which shares no text above 50 MB with extensions; ask the user to close it",
      );
    }
    document = await vscode.workspace.openTextDocument(uri);
    mirror.hold(document);
  }
  await catchUp(document);
  await requireDecoded(document);
  return { readOnly: await isReadOnly(document) };
}

function refused(error: unknown): Verdict {
  const code = error instanceof Refusal ? error.code : "EDITOR_REFUSED";
  return { readOnly: false, refusal: { code, message: messageOf(error) } };
}

/** A notebook or an oversized file shows its unsaved work on its tab only. */
function isDirtyWithoutText(uri: vscode.Uri, { refusal }: Verdict): boolean {
  return refusal !== undefined && tabsOf(uri).some((tab) => tab.isDirty);
}

function hashOf(document: vscode.TextDocument): string {
  let known = hashes.get(document);
  if (known?.version !== document.version) {
    known = { version: document.version, hash: sha256(document.getText()) };
    hashes.set(document, known);
  }
  return known.hash;
}
