// One review on the screen.

import * as vscode from "vscode";
import type { Review } from "../protocol";
import { untilEvent } from "../waiting";
import type { Pair } from "./files";
import { pinNote } from "./note";
import { reviewTabs } from "./tabs";

const tabPatienceMs = 5000;

/**
 * A review opens beside the user's editor and leaves the keyboard where it is. The multi-file diff
 * cannot: it always takes the focus, and typing in a terminal is invisible to extensions. So while
 * the user is at work in the window, it starts as the diff of its first file and grows on request.
 */
export class ReviewView implements vscode.Disposable {
  /** Whether every file is on show; only then can the review be accepted. */
  whole: boolean;
  private readonly first: Pair;
  private readonly proposals: Set<string>;
  private readonly note: vscode.CommentThread;

  constructor(
    private readonly review: Review,
    readonly pairs: Pair[],
    comments: vscode.CommentController,
  ) {
    const [first] = pairs;
    if (!first) throw new Error("the review has no files");
    this.first = first;
    this.whole = pairs.length === 1;
    this.proposals = new Set(pairs.map(({ after }) => after.toString()));
    this.note = pinNote(comments, review, first);
  }

  dispose(): void {
    this.note.dispose();
  }

  tabs(): vscode.Tab[] {
    return reviewTabs((proposal) => this.proposals.has(proposal.toString()));
  }

  async open(): Promise<void> {
    const { activeTabGroup } = vscode.window.tabGroups;
    const beside = activeTabGroup.tabs.length > 0 ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active;
    await this.showFirstFile(beside, true);
    await untilEvent(vscode.window.tabGroups.onDidChangeTabs, () => this.tabs().length > 0, tabPatienceMs);
    const { focused, active } = vscode.window.state;
    if (!this.whole && !(focused && active)) await this.focus();
  }

  /** Shows every file and takes the keyboard. */
  async focus(): Promise<void> {
    const viewColumn = this.tabs()[0]?.group.viewColumn ?? vscode.ViewColumn.Active;
    if (this.pairs.length === 1) {
      await this.showFirstFile(viewColumn, false);
      return;
    }
    // The multi-file diff opens in the active group, which the first file's diff makes this one.
    await this.showFirstFile(viewColumn, false);
    await vscode.commands.executeCommand("_workbench.openMultiDiffEditor", {
      title: "Review",
      // With a source, a second call finds the same tab.
      multiDiffSourceUri: this.first.after,
      resources: this.pairs.map(({ file, before, after }) => ({
        originalUri: file.kind === "create" ? undefined : before,
        modifiedUri: file.kind === "delete" ? undefined : after,
      })),
    });
    // It opens as a preview, which the next file that the user opens would replace.
    await vscode.commands.executeCommand("workbench.action.keepEditor");
    this.whole = true;
    await vscode.window.tabGroups.close(
      this.tabs().filter((tab) => tab.input instanceof vscode.TabInputTextDiff),
      true,
    );
  }

  private async showFirstFile(viewColumn: vscode.ViewColumn, preserveFocus: boolean): Promise<void> {
    const { before, after, file } = this.first;
    const name = file.label.split("/").at(-1) ?? this.review.title;
    const title =
      this.pairs.length === 1 ? `Review: ${name}` : `Review: ${name} (1 of ${this.pairs.length} files)`;
    await vscode.commands.executeCommand("vscode.diff", before, after, title, {
      viewColumn,
      preserveFocus,
      preview: false,
    });
  }
}
