// One review on the screen.

import { posix } from "node:path";
import * as vscode from "vscode";
import type { Review } from "../protocol";
import { untilEvent } from "../waiting";
import type { Pair } from "./files";
import { makeRoom } from "./layout";
import { firstChange, pinNote } from "./note";
import { isWholeReview, reviewTabs, wholeReviewTitle } from "./tabs";

const tabPatienceMs = 10_000;
const editorPatienceMs = 1000;

/**
 * A review opens next to the user's work and leaves the keyboard where it is. The multi-file diff cannot, since it
 * always takes the focus. So a review of several files starts as the diff of its first, and grows on request.
 */
export class ReviewView implements vscode.Disposable {
  /** Whether every file has been shown; only then can the review be accepted. */
  whole: boolean;
  private readonly first: Pair;
  /** Below the first change, so that a long note cannot push that out of sight. */
  private readonly noteLine: number;
  private note: vscode.CommentThread;
  private disposed = false;

  constructor(
    private readonly review: Review,
    readonly pairs: Pair[],
    private readonly comments: vscode.CommentController,
  ) {
    const [first] = pairs;
    if (!first) throw new Error("the review has no files");
    this.first = first;
    this.whole = pairs.length === 1;
    this.noteLine = firstChange(first.file).last;
    this.note = pinNote(comments, review, first.after, this.noteLine);
  }

  dispose(): void {
    this.disposed = true;
    this.note.dispose();
  }

  async open(): Promise<void> {
    // Without `background` the review's group would become the active one, and Ctrl+W would close it.
    await this.showFirstFile({ viewColumn: await makeRoom(), preserveFocus: true, background: true });
  }

  /** Shows every file and takes the keyboard. */
  async focus(): Promise<void> {
    this.note.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    // The multi-file diff opens in the active group, which the first file's diff makes this one.
    await this.showFirstFile({ viewColumn: reviewTabs()[0]?.group.viewColumn ?? (await makeRoom()) });
    if (this.pairs.length === 1 || this.disposed) return;
    // This view starts at its very top, so the note goes above any lines that are removed there.
    this.note.dispose();
    this.note = pinNote(this.comments, this.review, this.first.after, firstChange(this.first.file).first - 1);
    const resources = this.pairs.map(({ file, before, after }, index) => [
      after,
      file.kind === "create" ? undefined : before,
      // The note is pinned to the first proposal, even the empty one of a deletion.
      file.kind === "delete" && index > 0 ? undefined : after,
    ]);
    await vscode.commands.executeCommand("vscode.changes", wholeReviewTitle, resources);
    // It opens as a preview, which the next file that the user opens would replace.
    await vscode.commands.executeCommand("workbench.action.keepEditor");
    await untilTab((tab) => isWholeReview(tab) && tab.isActive);
    this.whole = true;
    await vscode.window.tabGroups.close(
      reviewTabs().filter((tab) => !tab.isActive && !tab.isDirty),
      true,
    );
    // It scrolls to the end of the first change, which may be far below the note.
    const inFirstFile = () => vscode.window.activeTextEditor?.document.uri.toString() === this.first.after.toString();
    if (await untilEvent(vscode.window.onDidChangeActiveTextEditor, inFirstFile, editorPatienceMs)) {
      await vscode.commands.executeCommand("editorScroll", { to: "up", by: "editor" });
    }
  }

  private async showFirstFile(options: vscode.TextDocumentShowOptions & { background?: boolean }): Promise<void> {
    const { before, after, file } = this.first;
    const name = posix.basename(file.label);
    const title = this.pairs.length === 1 ? `Review: ${name}` : `Review: ${name} (1 of ${this.pairs.length} files)`;

    const selection = new vscode.Range(this.noteLine, 0, this.noteLine, 0);
    await vscode.commands.executeCommand("vscode.diff", before, after, title, {
      ...options,
      selection,
      preview: false,
    });
    await untilTab((tab) => !isWholeReview(tab));
    vscode.window.visibleTextEditors
      .find(({ document }) => document.uri.toString() === after.toString())
      ?.revealRange(selection, vscode.TextEditorRevealType.AtTop);
  }
}

async function untilTab(wanted: (tab: vscode.Tab) => boolean): Promise<void> {
  if (await untilEvent(vscode.window.tabGroups.onDidChangeTabs, () => reviewTabs().some(wanted), tabPatienceMs)) return;
  throw new Error("its tab did not open");
}
