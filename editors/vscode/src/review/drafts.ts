// The user's edits to proposals. They are files from the first key on, so no way of ending a review loses them.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as vscode from "vscode";
import type { EditedFile, Review } from "../protocol";
import { oneLine, withoutLinks } from "../words";

const keptForMs = 30 * 24 * 60 * 60 * 1000;
/** Is in a review's folder until the user has answered the message about it, which a reload may have swallowed. */
const unreadMark = "unread";

/** A draft is FOLDER/REVIEW/INDEX/NAME, so that it opens under its file's name and in its language. */
export class Drafts {
  private readonly folder: string;

  constructor(storage: string) {
    const workspace = vscode.workspace.workspaceFile ?? vscode.workspace.workspaceFolders?.[0]?.uri ?? "";
    this.folder = join(storage, "drafts", createHash("sha256").update(String(workspace)).digest("hex").slice(0, 16));
    for (const id of namesIn(this.folder)) {
      if (Date.now() - statSync(join(this.folder, id)).mtimeMs > keptForMs) this.discard(id);
      else if (existsSync(join(this.folder, id, unreadMark))) this.announce(id, "The review ended with its window.");
    }
  }

  /** Replaces the drafts of a review. */
  store({ id, files }: Review, edited: EditedFile[]): void {
    this.discard(id);
    for (const { index, text } of edited) {
      const path = join(this.folder, id, String(index), basename(files[index]?.newLabel ?? files[index]?.label ?? ""));
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      writeFileSync(path, text);
      writeFileSync(join(this.folder, id, unreadMark), "");
    }
  }

  discard(id: string): void {
    rmSync(join(this.folder, id), { recursive: true, force: true });
  }

  /** Offers the drafts of a review that has ended for this reason, and tells whether there are any. */
  announce(id: string, reason: string): boolean {
    const paths = this.pathsOf(id);
    if (paths.length === 0) return false;
    const message = withoutLinks(`${reason} Your edits to the proposal are kept.`);
    void vscode.window.showWarningMessage(message, "Open My Edits").then(async (chosen) => {
      rmSync(join(this.folder, id, unreadMark), { force: true });
      if (chosen) for (const path of paths) await open(path);
    });
    return true;
  }

  async pick(): Promise<void> {
    const items = namesIn(this.folder)
      .flatMap((id) => this.pathsOf(id))
      .map((path) => ({ path, time: statSync(path).mtime }))
      .sort((a, b) => b.time.getTime() - a.time.getTime())
      .map(({ path, time }) => ({ path, label: oneLine(basename(path)), description: time.toLocaleString() }));
    const placeHolder = items.length > 0 ? "Your edits to proposals that were not applied" : "No edits are kept";
    const picked = await vscode.window.showQuickPick(items, { placeHolder });
    if (picked) await open(picked.path);
  }

  private pathsOf(id: string): string[] {
    return namesIn(join(this.folder, id))
      .filter((name) => name !== unreadMark)
      .map((index) => join(this.folder, id, index))
      .flatMap((folder) => namesIn(folder).map((name) => join(folder, name)));
  }
}

function namesIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder) : [];
}

async function open(path: string): Promise<void> {
  await vscode.window.showTextDocument(vscode.Uri.file(path), { preview: false });
}
