// The texts under review, served from memory as files so that the diff editor can edit them.

import * as vscode from "vscode";
import type { EditedFile, Review, ReviewFile } from "../protocol";
import { maxDocumentSize, withLineEnding } from "../text";

export const scheme = "emend-review";

/** The two sides of one file's diff. */
export interface Pair {
  file: ReviewFile;
  before: vscode.Uri;
  after: vscode.Uri;
}

interface Entry {
  bytes: Uint8Array;
  mtime: number;
  permissions?: vscode.FilePermission;
}

export class ReviewFiles implements vscode.FileSystemProvider {
  readonly onDidChangeFile = new vscode.EventEmitter<vscode.FileChangeEvent[]>().event;
  private readonly entries = new Map<string, Entry>();

  /** Serves a review in place of the one before. */
  serve({ id, files }: Review): Pair[] {
    this.clear();
    return files.map((file, index) => {
      const add = (side: string, label: string, text: string, editable: boolean) => {
        // Not in the query, which the TypeScript server ignores: it would format one side by the other's text.
        const authority = `${id}-${index}-${side}`.toLowerCase();
        const uri = vscode.Uri.from({ scheme, authority, path: `/${label.replace(/^\/+/, "")}` });
        // The mark makes VS Code read UTF-8 whatever files.encoding says.
        const bytes = Buffer.from(`\uFEFF${text}`);
        this.entries.set(uri.toString(), {
          bytes,
          mtime: 0,
          permissions: editable ? undefined : vscode.FilePermission.Readonly,
        });
        return uri;
      };
      const editable = file.kind !== "delete" && file.after.length <= maxDocumentSize;
      return {
        file,
        before: add("before", file.label, originalOf(file), false),
        after: add("after", file.newLabel ?? file.label, file.after, editable),
      };
    });
  }

  clear(): void {
    this.entries.clear();
  }

  serves(uri: vscode.Uri): boolean {
    return this.entries.has(uri.toString());
  }

  /** The proposals that the user has changed, saved or not. */
  edited(pairs: Pair[]): EditedFile[] {
    const documents = new Map(vscode.workspace.textDocuments.map((each) => [each.uri.toString(), each]));
    const plain = (text: string) => withLineEnding(text, vscode.EndOfLine.LF);
    return pairs.flatMap(({ file, after }, index) => {
      const shown = documents.get(after.toString())?.getText() ?? new TextDecoder().decode(this.readFile(after));
      const text = plain(shown);
      return text === plain(file.after) ? [] : [{ index, text }];
    });
  }

  // A tab that a reload restored finds an empty file, which it can save and close without a prompt.
  stat(uri: vscode.Uri): vscode.FileStat {
    const { mtime = 0, permissions } = this.entries.get(uri.toString()) ?? {};
    return { type: vscode.FileType.File, ctime: 0, mtime, size: this.readFile(uri).length, permissions };
  }

  readFile(uri: vscode.Uri): Uint8Array {
    return this.entries.get(uri.toString())?.bytes ?? new Uint8Array();
  }

  writeFile(uri: vscode.Uri, bytes: Uint8Array): void {
    const entry = this.entries.get(uri.toString());
    if (entry) Object.assign(entry, { bytes, mtime: entry.mtime + 1 });
  }

  watch(): vscode.Disposable {
    return vscode.Disposable.from();
  }

  readDirectory(): [] {
    return [];
  }

  createDirectory = forbidden;
  delete = forbidden;
  rename = forbidden;
}

/** A diff with no difference is folded away whole, and the note with it. So a plain move gets a line of its own. */
export function originalOf({ kind, label, before, after }: ReviewFile): string {
  return kind === "move" && before === after ? `(moved from ${label}, with the same text)\n${before}` : before;
}

function forbidden(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}
