// How a document stands to its file. VS Code learns of a change on disk late, or never outside the
// folders that it watches, and then meets the next save with a prompt.

import { readFile, stat } from "node:fs/promises";
import * as vscode from "vscode";
import { Refusal } from "./protocol";
import { decode, decodesLosslessly, isUtf8, sha256, withLineEnding } from "./text";
import { untilEvent } from "./waiting";

const watcherPatienceMs = 2000;
const missing = "missing";

/** The file as it was when its document last agreed with it. */
interface Baseline {
  stamp: string;
  digest: string;
  version: number;
}

const baselines = new WeakMap<vscode.TextDocument, Baseline>();

/** The size of a file, or undefined if there is none. */
export async function sizeOf(uri: vscode.Uri): Promise<number | undefined> {
  return (await stat(uri.fsPath).catch(ifMissing))?.size;
}

/** Brings a clean document up to date with its file, or refuses it. */
export async function catchUp(document: vscode.TextDocument): Promise<void> {
  if (await isCurrent(document)) return;
  await reload(document);
  if (await isCurrent(document)) return;
  throw new Refusal(
    "CONFLICT",
    'the file has changed on disk and VS Code still shows its older text; try again, or ask the user to run "Revert File"',
  );
}

/** Refuses a document in which U+FFFD stands for bytes of the file that a save would destroy. */
export async function requireDecoded(document: vscode.TextDocument): Promise<void> {
  if (!document.getText().includes("\uFFFD")) return;
  const bytes = await readFile(document.uri.fsPath).catch(ifMissing);
  if (!bytes || (await decodesLosslessly(bytes, document.encoding))) return;
  throw new Refusal(
    "INVALID_ENCODING",
    `VS Code opened the file as ${document.encoding}, which it is not, and a save would destroy its other characters; ask the user to run "Reopen with Encoding" or to close it`,
  );
}

/** Whether the file still holds what the document's changes started from. */
export async function isUnchangedOnDisk(document: vscode.TextDocument): Promise<boolean> {
  const baseline = baselines.get(document);
  if (!baseline) return false;
  if (baseline.stamp === (await stampOf(document.uri))) return true;
  return baseline.digest === digestOf(await readFile(document.uri.fsPath).catch(ifMissing));
}

/** A dirty document is current by definition, and so is one whose file is gone. */
async function isCurrent(document: vscode.TextDocument): Promise<boolean> {
  const { version, uri, isDirty } = document;
  if (isDirty) return true;
  const stamp = await stampOf(uri);
  const baseline = baselines.get(document);
  if (baseline?.stamp === stamp && baseline.version === version) return true;

  const bytes = await readFile(uri.fsPath).catch(ifMissing);
  const text = bytes && (await decode(bytes, document.encoding));
  if (document.version !== version) return isCurrent(document);
  if (text !== undefined && withLineEnding(text, document.eol) !== document.getText()) return false;
  baselines.set(document, { stamp, digest: digestOf(bytes), version });
  return true;
}

// "Revert File" acts on the active editor only. Asking for another encoding rereads any clean
// document, and these two names lead back to the one that it has: an unknown name means UTF-8, and
// a byte order mark outranks "utf8". Other encodings have no such twin and wait for the watcher.
async function reload(document: vscode.TextDocument): Promise<void> {
  const { uri, encoding, version } = document;
  if (isUtf8(encoding)) {
    await vscode.workspace
      .openTextDocument(uri, { encoding: encoding === "utf8" ? "reread" : "utf8" })
      .then(undefined, () => undefined); // The user typed meanwhile; the caller looks again.
  } else {
    await untilEvent(
      vscode.workspace.onDidChangeTextDocument,
      () => document.version !== version,
      watcherPatienceMs,
    );
  }
}

async function stampOf(uri: vscode.Uri): Promise<string> {
  const info = await stat(uri.fsPath, { bigint: true }).catch(ifMissing);
  return info ? [info.ino, info.size, info.mtimeNs, info.ctimeNs].join() : missing;
}

function digestOf(bytes: Buffer | undefined): string {
  return bytes ? sha256(bytes) : missing;
}

function ifMissing(error: unknown): undefined {
  const { code } = error as NodeJS.ErrnoException;
  if (code !== "ENOENT" && code !== "ENOTDIR") throw error;
  return undefined;
}
