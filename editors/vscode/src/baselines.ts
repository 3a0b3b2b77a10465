// How each document stands to its file, and the save that asks nothing after emend has merged the two.

import { createHash } from "node:crypto";
import { readFileSync, statSync, utimesSync } from "node:fs";
import * as vscode from "vscode";
import type { Merge } from "./protocol";

const storageKey = "baselines";
const storeDelayMs = 300;
/** No event tells of a failed save. One that has written nothing by now has failed. */
const savePatienceMs = 5000;
/** Seconds since 1970, and so older than any time that VS Code has read. */
const longAgo = 1;
const missing = "missing";

interface Baseline {
  /** The file's identity, size and time when the document last agreed with it. */
  stamp: string;
  /** The hash of newer bytes, all of which the document holds. */
  merged?: string;
}

export class Baselines implements vscode.Disposable {
  /** Those of the dirty documents when the window was last open, which VS Code restores. */
  private readonly inherited: Map<string, Baseline>;
  private readonly baselines: Map<string, Baseline>;
  /** For each file whose time is set back, how to put it right. */
  private readonly backdated = new Map<string, () => void>();
  private readonly listener = vscode.workspace.onWillSaveTextDocument(({ document }) => this.willSave(document.uri));
  private storing?: NodeJS.Timeout;

  constructor(private readonly storage: vscode.Memento) {
    this.inherited = new Map(storage.get<[string, Baseline][]>(storageKey, []));
    this.baselines = new Map(this.inherited);
  }

  dispose(): void {
    this.listener.dispose();
    for (const restoreTime of this.backdated.values()) restoreTime();
  }

  /** The document has just been loaded from its file or saved to it. */
  agreed(uri: vscode.Uri): void {
    this.set(uri, { stamp: stampOf(uri) });
  }

  merged({ uri, hash }: Merge): void {
    const parsed = vscode.Uri.parse(uri);
    this.set(parsed, { stamp: "", ...this.baselines.get(parsed.toString()), merged: hash });
  }

  /** The document's text came from VS Code's backup of unsaved work, and not from its file. */
  restored(uri: vscode.Uri): void {
    this.set(uri, this.inherited.get(uri.toString()));
  }

  forget(uri: vscode.Uri): void {
    this.set(uri, undefined);
  }

  /** Whether the file holds, or may hold, something that the document lacks. */
  changedOnDisk(uri: vscode.Uri): boolean {
    return this.baselines.get(uri.toString())?.stamp !== stampOf(uri) && !this.isMerged(uri);
  }

  /** Stores the baselines of dirty documents, so that they outlive the window as those do. */
  store(): void {
    this.storing ??= setTimeout(() => {
      this.storing = undefined;
      const dirty = new Set(
        vscode.workspace.textDocuments.filter((each) => each.isDirty).map(({ uri }) => String(uri)),
      );
      void this.storage.update(
        storageKey,
        [...this.baselines].filter(([uri]) => dirty.has(uri)),
      );
    }, storeDelayMs);
  }

  private set(uri: vscode.Uri, baseline: Baseline | undefined): void {
    if (baseline) this.baselines.set(uri.toString(), baseline);
    else this.baselines.delete(uri.toString());
    this.store();
  }

  private isMerged(uri: vscode.Uri): boolean {
    const merged = this.baselines.get(uri.toString())?.merged;
    return merged !== undefined && merged === hashOf(uri);
  }

  // VS Code refuses to save over a file that is newer than the one it read, and has no API to read it again
  // under a dirty document. So the file is made to look old for the moment of the save.
  private willSave(uri: vscode.Uri): void {
    this.backdated.get(uri.fsPath)?.();
    if (!this.isMerged(uri)) return;
    const { atime, mtime } = statSync(uri.fsPath);
    utimesSync(uri.fsPath, atime, longAgo);
    const stamp = stampOf(uri);
    const restoreTime = () => {
      const now = stampOf(uri);
      if (now === missing) return; // The save may have failed because the disk is out of reach for a while.
      clearInterval(timer);
      this.backdated.delete(uri.fsPath);
      if (now === stamp) utimesSync(uri.fsPath, atime, mtime);
    };
    const timer = setInterval(restoreTime, savePatienceMs).unref();
    this.backdated.set(uri.fsPath, restoreTime);
    // Another program may have written between the check and the change of time.
    if (!this.isMerged(uri)) restoreTime();
  }
}

function stampOf({ fsPath }: vscode.Uri): string {
  try {
    const { ino, size, mtimeNs } = statSync(fsPath, { bigint: true });
    return [ino, size, mtimeNs].join();
  } catch {
    return missing;
  }
}

function hashOf({ fsPath }: vscode.Uri): string | undefined {
  try {
    return createHash("sha256").update(readFileSync(fsPath)).digest("hex");
  } catch {
    return undefined;
  }
}
