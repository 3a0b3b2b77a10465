// emend/save: the editor's normal save, formatter included, wherever it would raise no prompt.

import * as vscode from "vscode";
import { isUnchangedOnDisk, requireDecoded } from "./disk";
import type { Mirror } from "./mirror";
import { messageOf, type SaveAnswer, type SaveRequest } from "./protocol";

export async function save(mirror: Mirror, requests: SaveRequest[]): Promise<SaveAnswer[]> {
  const answers = await Promise.all(
    requests.map(({ uri, version }) =>
      saveAt(mirror.document(vscode.Uri.parse(uri)), version).then(
        () => ({ uri, saved: true }),
        (error: unknown) => ({ uri, saved: false, reason: messageOf(error) }),
      ),
    ),
  );
  await mirror.flush();
  return answers;
}

async function saveAt(document: vscode.TextDocument | undefined, version: number): Promise<void> {
  if (!document) throw new Error("the document was closed");
  if (document.isUntitled) throw new Error("an untitled document has no file yet");
  await requireDecoded(document);
  const unchangedOnDisk = await isUnchangedOnDisk(document);
  if (!document.isDirty) return; // Auto save came first.
  if (!unchangedOnDisk) throw new Error("the file has changed on disk");
  if (document.version !== version) throw new Error("the user has typed since the edit");
  if (!(await document.save())) throw new Error("VS Code did not complete the save");
}
