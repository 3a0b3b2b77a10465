// How each document stands to its file, and the save that asks nothing after emend has merged the two.

import { createHash } from "node:crypto";
import { readFileSync, statSync, utimesSync } from "node:fs";
import * as vscode from "vscode";
import type { Merge } from "./protocol";
import { Saves } from "./saves";

const storageKey = "baselines";
const storeDelayMs = 500;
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

interface Stored extends Baseline {
  /** The hash of the text that was merged. VS Code's backup of it may be older, and then lacks some of the file. */
  text?: string;
}

export class Baselines implements vscode.Disposable {
  /** Those of the dirty documents when the window was last open, which VS Code restores. */
  private readonly inherited: Map<string, Stored>;
  private readonly baselines = new Map<string, Baseline>();
  /** For each file whose time is set back, how to put it right. */
  private readonly backdated = new Map<string, () => void>();
  readonly saves = new Saves((uri) => this.willSave(uri));
  private storing?: NodeJS.Timeout;

  constructor(private readonly storage: vscode.Memento) {
    this.inherited = new Map(storage.get<[string, Stored][]>(storageKey, []));
  }

  dispose(): void {
    this.saves.dispose();
    for (const restoreTime of this.backdated.values()) restoreTime();
  }

  /** The document has just been loaded from its file or saved to it. */
  agreed(uri: vscode.Uri): void {
    this.set(uri, { stamp: stampOf(uri) });
  }

  merged({ uri, hash }: Merge): void {
    const parsed = vscode.Uri.parse(uri);
    this.set(parsed, { stamp: "", ...this.baselines.get(parsed.toString()), merged: hash });
    this.saves.release(parsed);
  }

  /** The document's text came from VS Code's backup of unsaved work, and not from its file. */
  restored(document: vscode.TextDocument): void {
    const stored = this.inherited.get(document.uri.toString());
    const whole = stored?.text === undefined || stored.text === sha256(document.getText());
    this.set(document.uri, whole ? stored : undefined);
  }

  has(uri: vscode.Uri): boolean {
    return this.baselines.has(uri.toString());
  }

  forget(uri: vscode.Uri): void {
    this.set(uri, undefined);
  }

  /** Whether the file holds, or may hold, something that the document lacks. */
  changedOnDisk(uri: vscode.Uri): boolean {
    return this.baselines.get(uri.toString())?.stamp !== stampOf(uri) && !this.isMerged(uri);
  }

  /** Stores the baselines of dirty documents after a pause, so that they outlive the window as those do. */
  store(): void {
    clearTimeout(this.storing);
    this.storing = setTimeout(() => {
      const stored = vscode.workspace.textDocuments.flatMap((document): [string, Stored][] => {
        const uri = document.uri.toString();
        const baseline = this.baselines.get(uri);
        if (!document.isDirty || !baseline) return [];
        return [[uri, { ...baseline, text: baseline.merged && sha256(document.getText()) }]];
      });
      void this.storage.update(storageKey, stored);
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

function sha256(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("hex");
}

function hashOf({ fsPath }: vscode.Uri): string | undefined {
  try {
    return sha256(readFileSync(fsPath));
  } catch {
    return undefined;
  }
}
