// The agents' changes that nobody has kept or reverted, as the server last listed them.

import * as vscode from "vscode";
import type { ChangedFile, Hunk } from "../protocol";
import { oneLine } from "../words";

/** A changed file, or one hunk of it. It is the argument of the commands on changes. */
export interface Target {
  file: ChangedFile;
  hunk?: Hunk;
}

export class Changes {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private byUri = new Map<string, ChangedFile>();

  get files(): ChangedFile[] {
    return [...this.byUri.values()];
  }

  /** A file that was only moved has no hunk, and counts as one change. */
  get count(): number {
    return this.files.reduce((sum, { hunks }) => sum + Math.max(hunks.length, 1), 0);
  }

  of(uri: vscode.Uri | undefined): ChangedFile | undefined {
    return uri && this.byUri.get(uri.toString());
  }

  set(files: ChangedFile[]): void {
    this.byUri = new Map(files.map((file) => [vscode.Uri.parse(file.uri).toString(), file]));
    this.changed.fire();
  }
}

/** The lines that a hunk covers in today's text, from 0. A removal has the line after it. */
export function linesOf(hunk: Hunk): { first: number; last: number } {
  const first = hunk.line - 1;
  return { first, last: first + hunk.new.replace(/\n$/, "").split("\n").length - 1 };
}

/** Who made a hunk, and why. */
export function authorOf({ caller, explanation, unsure }: Hunk): string {
  return oneLine([unsure ? `${caller ?? "An agent"} or you` : caller, explanation].filter(Boolean).join(": "));
}
