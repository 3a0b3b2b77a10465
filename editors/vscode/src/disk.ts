// Reading a document's file. VS Code learns of a change on disk late, or never outside the folders that it watches.

import { readFile, stat } from "node:fs/promises";
import * as vscode from "vscode";
import { Refusal } from "./protocol";
import { decode, decodesLosslessly, isUtf8, replacementCharacter, withLineEnding } from "./text";
import { untilEvent } from "./waiting";

const watcherPatienceMs = 2000;

/** The size of a file, or undefined if there is none. */
export async function sizeOf(uri: vscode.Uri): Promise<number | undefined> {
  return (await stat(uri.fsPath).catch(ifMissing))?.size;
}

/** Brings a clean document up to date with its file, and tells whether it now is. */
export async function reload(document: vscode.TextDocument): Promise<boolean> {
  const { uri, encoding, version } = document;
  if (await matchesFile(document)) return true;
  // "Revert File" acts on the active editor only. Asking for another encoding rereads any clean
  // document, and these two names lead back to the one that it has: an unknown name means UTF-8, and
  // a byte order mark outranks "utf8". Other encodings have no such twin and wait for the watcher.
  try {
    if (isUtf8(encoding))
      await vscode.workspace.openTextDocument(uri, { encoding: encoding === "utf8" ? "reread" : "utf8" });
  } catch {
    // The user has typed meanwhile, or VS Code is older than 1.100 and leaves it to the watcher too.
  }
  const changed = () => document.version !== version;
  await untilEvent(vscode.workspace.onDidChangeTextDocument, changed, watcherPatienceMs);
  return matchesFile(document);
}

/** Refuses a document in which U+FFFD stands for bytes of the file that a save would destroy. */
export async function requireDecoded(document: vscode.TextDocument): Promise<void> {
  if (!document.getText().includes(replacementCharacter)) return;
  const bytes = await readFile(document.uri.fsPath).catch(ifMissing);
  if (!bytes || (await decodesLosslessly(bytes, document.encoding))) return;
  throw new Refusal(
    "INVALID_ENCODING",
    `VS Code opened the file as ${document.encoding}, which it is not, and a save would destroy its other ` +
      'characters; ask the user to run "Reopen with Encoding" or to close it',
  );
}

async function matchesFile(document: vscode.TextDocument): Promise<boolean> {
  const text = await decode(await readFile(document.uri.fsPath), document.encoding);
  return withLineEnding(text, document.eol) === document.getText();
}

function ifMissing(error: unknown): undefined {
  const { code } = error as NodeJS.ErrnoException;
  if (code !== "ENOENT" && code !== "ENOTDIR") throw error;
  return undefined;
}
