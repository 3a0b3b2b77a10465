// emend/save: the editor's normal save, formatter included, wherever it would raise no prompt.

import * as vscode from "vscode";
import type { Baselines } from "./baselines";
import { requireDecoded } from "./disk";
import type { Mirror } from "./mirror";
import { messageOf, type SaveAnswer, type SaveRequest } from "./protocol";
import { isDirty } from "./tabs";

export async function save(mirror: Mirror, baselines: Baselines, requests: SaveRequest[]): Promise<SaveAnswer[]> {
  const saveAt = async (uri: vscode.Uri, version: number) => {
    baselines.saves.release(uri);
    const document = mirror.document(uri);
    if (!document) throw new Error("the document was closed");
    if (document.isUntitled) throw new Error("an untitled document has no file yet");
    if (mirror.mayBeUndecoded(document)) await requireDecoded(document);
    if (!isDirty(uri, document)) return; // Auto save came first.
    if (baselines.changedOnDisk(uri)) throw new Error("the file has changed on disk");
    if (document.version !== version) throw new Error("the user has typed since the edit");
    if (!(await document.save())) throw new Error("VS Code did not complete the save");
  };
  const answers = await Promise.all(
    requests.map(({ uri, version }) =>
      saveAt(vscode.Uri.parse(uri), version).then(
        () => ({ uri, saved: true }),
        (error: unknown) => ({ uri, saved: false, reason: messageOf(error) }),
      ),
    ),
  );
  await mirror.flush(requests.map(({ uri }) => vscode.Uri.parse(uri)));
  return answers;
}
