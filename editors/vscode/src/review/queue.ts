// emend/review: reviews take turns, and each ends in exactly one verdict.

import * as vscode from "vscode";
import type { Review, Verdict } from "../protocol";
import { untilEvent } from "../waiting";
import { ReviewFiles, scheme } from "./files";
import { closeReviewTabs } from "./tabs";
import { ReviewView } from "./view";

/** A tab that moves is reported as closed before it is reported in its new place. */
const tabMoveMs = 300;

interface Pending {
  review: Review;
  resolve: (verdict: Verdict) => void;
  reject: (error: unknown) => void;
  /** Cancelled when the review has ended. */
  ended: vscode.CancellationTokenSource;
  view?: ReviewView;
}

export class Reviews implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly files = new ReviewFiles();
  private readonly comments = vscode.comments.createCommentController("emend", "Emend");
  /** The first is on show. */
  private readonly pending: Pending[] = [];
  private screenWork = Promise.resolve();
  private readonly registrations = vscode.Disposable.from(
    this.comments,
    vscode.workspace.registerFileSystemProvider(scheme, this.files, { isCaseSensitive: true }),
    // Each has a twin for the note, since a command is shown either as an icon or in words.
    ...(["accept", "reject", "correct", "show"] as const).flatMap((action) =>
      ["review", "note"].map((place) =>
        vscode.commands.registerCommand(`emend.${place}.${action}`, () => this[action]()),
      ),
    ),
    vscode.window.tabGroups.onDidChangeTabGroups(() => this.publishContext()),
    vscode.window.tabGroups.onDidChangeTabs(({ opened, closed }) => {
      this.publishContext();
      if (opened.length + closed.length > 0) void this.updateScreen();
    }),
  );

  constructor() {
    void this.updateScreen();
  }

  dispose(): void {
    this.registrations.dispose();
  }

  get count(): number {
    return this.pending.length;
  }

  ask(review: Review): Promise<Verdict> {
    return new Promise((resolve, reject) => {
      this.pending.push({ review, resolve, reject, ended: new vscode.CancellationTokenSource() });
      this.changed.fire();
      void this.updateScreen();
    });
  }

  withdraw(id: string): void {
    const pending = this.pending.find(({ review }) => review.id === id);
    if (pending) this.end(pending, { choice: "reject" });
  }

  withdrawAll(): void {
    for (const { review } of [...this.pending]) this.withdraw(review.id);
  }

  /** The review that the user can see; a command must not decide one that is still to open. */
  private get shown(): (Pending & { view: ReviewView }) | undefined {
    const [first] = this.pending;
    return first?.view ? (first as Pending & { view: ReviewView }) : undefined;
  }

  private async accept(): Promise<void> {
    const { shown } = this;
    if (shown?.view.whole) this.end(shown, { choice: "accept", files: this.files.edited(shown.view.pairs) });
    else await this.show();
  }

  private reject(): void {
    if (this.shown) this.end(this.shown, { choice: "reject" });
  }

  private async correct(): Promise<void> {
    const { shown } = this;
    if (!shown) return;
    const feedback = await vscode.window.showInputBox(
      {
        title: "Correct the proposal",
        placeHolder: "What should the agent do differently?",
        prompt: "Nothing is applied; the agent gets your words.",
        ignoreFocusOut: true,
      },
      shown.ended.token,
    );
    if (feedback?.trim()) this.end(shown, { choice: "correct", feedback });
  }

  private show(): Promise<void> {
    return this.inTurn(async () => this.shown?.view.focus());
  }

  private end(pending: Pending, outcome: Verdict | Error): void {
    const index = this.pending.indexOf(pending);
    if (index < 0) return;
    this.pending.splice(index, 1);
    if (outcome instanceof Error) pending.reject(outcome);
    else pending.resolve(outcome);
    pending.ended.cancel();
    pending.view?.dispose();
    this.changed.fire();
    void this.updateScreen();
  }

  /** Makes the tabs agree with the queue: the first review has one, and nothing else has. */
  private updateScreen(): Promise<void> {
    return this.inTurn(async () => {
      const { shown } = this;
      // Tabs of reviews that have ended, also those that a reload or "Reopen Closed Editor" brought back.
      await closeReviewTabs((proposal) => !shown || !this.files.serves(proposal));
      if (shown) await this.rejectIfClosed(shown);
      else await this.openNext();
    });
  }

  private async rejectIfClosed(shown: Pending & { view: ReviewView }): Promise<void> {
    const hasTab = () => shown.view.tabs().length > 0;
    if (!(await untilEvent(vscode.window.tabGroups.onDidChangeTabs, hasTab, tabMoveMs))) {
      this.end(shown, { choice: "reject" });
    }
  }

  private async openNext(): Promise<void> {
    this.files.clear();
    const [next] = this.pending;
    if (!next) return;
    next.view = new ReviewView(next.review, this.files.serve(next.review), this.comments);
    this.publishContext();
    await next.view.open();
  }

  /** Changes to the screen run one at a time. One that fails ends the review, so that no agent waits in vain. */
  private inTurn(work: () => Promise<void>): Promise<void> {
    this.screenWork = this.screenWork
      .then(work)
      .catch((error: unknown) => {
        const [first] = this.pending;
        if (first) this.end(first, new Error("VS Code could not show the review", { cause: error }));
      })
      .then(() => this.publishContext());
    return this.screenWork;
  }

  /** Sets the keys on which the manifest's buttons and key bindings depend. */
  private publishContext(): void {
    const view = this.shown?.view;
    const { activeTab } = vscode.window.tabGroups.activeTabGroup;
    const context = {
      "emend.review": view ? (view.whole ? "whole" : "firstFile") : "",
      "emend.reviewActive": view?.tabs().some((tab) => tab === activeTab) ?? false,
    };
    for (const [key, value] of Object.entries(context))
      void vscode.commands.executeCommand("setContext", key, value);
  }
}
