// What VS Code does to a text on its way between the disk and a document.

import { isUtf8 as isValidUtf8 } from "node:buffer";
import * as vscode from "vscode";
import { Refusal } from "./protocol";

/** VS Code hands extensions no document that is longer. */
export const maxDocumentSize = 50 * 1024 * 1024;

/** Stands for bytes that could not be decoded. */
export const replacementCharacter = "\uFFFD";

const unicodeLabels: Record<string, string> = {
  utf8: "utf-8",
  utf8bom: "utf-8",
  utf16le: "utf-16le",
  utf16be: "utf-16be",
};

/** A document has one line ending, to which VS Code converts every other. */
export function withLineEnding(text: string, eol: vscode.EndOfLine): string {
  return text.replace(/\r\n?|\n/g, eol === vscode.EndOfLine.CRLF ? "\r\n" : "\n");
}

export function lengthOf(document: vscode.TextDocument): number {
  return document.offsetAt(new vscode.Position(document.lineCount, 0));
}

export function isUtf8(encoding: string): boolean {
  return encoding === "utf8" || encoding === "utf8bom";
}

/** Decodes as VS Code does, which drops the byte order mark. Unicode needs no trip to the window. */
export async function decode(bytes: Uint8Array, encoding: string): Promise<string> {
  const label = unicodeLabels[encoding];
  return label ? new TextDecoder(label).decode(bytes) : vscode.workspace.decode(bytes, { encoding });
}

/** Whether saving what was decoded from these bytes would write them again. */
export async function decodesLosslessly(bytes: Buffer, encoding: string): Promise<boolean> {
  if (isUtf8(encoding)) return isValidUtf8(bytes);
  return bytes.equals(await encode(await decode(bytes, encoding), encoding));
}

/** Whether a save would keep every character of the text, and not write "?" for it. */
export async function encodesLosslessly(text: string, encoding: string): Promise<boolean> {
  if (encoding in unicodeLabels) return true;
  return (await decode(await encode(text, encoding), encoding)) === text;
}

async function encode(text: string, encoding: string): Promise<Uint8Array> {
  try {
    return await vscode.workspace.encode(text, { encoding });
  } catch {
    throw new Refusal("INVALID_ENCODING", `a document in ${encoding} needs VS Code 1.100 or newer`);
  }
}
