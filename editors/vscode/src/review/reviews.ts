// emend/review: the server sends one review at a time, and each ends in exactly one verdict.

import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { type EditedFile, messageOf, type Review, type ReviewOutcome, type Verdict } from "../protocol";
import { setContext, untilEvent } from "../waiting";
import { withoutLinks } from "../words";
import type { Drafts } from "./drafts";
import { ReviewFiles, scheme } from "./files";
import { closeReviewTabs, reviewTabs } from "./tabs";
import { ReviewView } from "./view";

/** A tab that moves is reported as closed before it is reported in its new place. */
const tabMoveMs = 300;
/** The next review waits this long, so that the second half of a double click cannot answer it. */
const pauseMs = 500;
const draftDelayMs = 200;

interface Current {
  review: Review;
  resolve: (verdict: Verdict) => void;
  /** Cancelled when the review has ended. */
  ended: vscode.CancellationTokenSource;
  view?: ReviewView;
  /** The user has saved edits and closed the tab. */
  putAside?: boolean;
}

export class Reviews implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly files = new ReviewFiles();
  private readonly comments = vscode.comments.createCommentController("emend", "Emend");
  private current: Current | undefined;
  /** Accepted reviews of which the server has not said yet whether they were applied. */
  private readonly accepted = new Set<string>();
  private endedAt = 0;
  private screenWork = Promise.resolve();
  private draftTimer?: NodeJS.Timeout;
  private readonly registrations = vscode.Disposable.from(
    this.comments,
    vscode.workspace.registerFileSystemProvider(scheme, this.files, { isCaseSensitive: true }),
    // Each has a twin for the note, since a command is shown either as an icon or in words.
    ...(["accept", "reject", "correct", "show"] as const).flatMap((action) =>
      ["review", "note"].map((place) =>
        vscode.commands.registerCommand(`emend.${place}.${action}`, () => this[action]()),
      ),
    ),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (document.uri.scheme === scheme) this.draftTimer ??= setTimeout(() => this.storeDrafts(), draftDelayMs);
    }),
    vscode.window.tabGroups.onDidChangeTabGroups(() => this.publishContext()),
    vscode.window.tabGroups.onDidChangeTabs(({ opened, closed }) => {
      this.publishContext();
      if (opened.length + closed.length > 0) void this.updateScreen();
    }),
  );

  constructor(private readonly drafts: Drafts) {
    void this.updateScreen();
  }

  dispose(): void {
    this.registrations.dispose();
  }

  get count(): number {
    return this.current ? 1 + (this.current.review.waiting ?? 0) : 0;
  }

  /** Resolves when the tabs of reviews that have ended are closed. */
  idle(): Promise<void> {
    return this.screenWork;
  }

  ask(review: Review): Promise<Verdict> {
    this.end({ choice: "cancel" }, "Another review has taken this one's place.");
    return new Promise((resolve) => {
      const current = { review, resolve, ended: new vscode.CancellationTokenSource() };
      this.current = current;
      this.changed.fire();
      void this.inTurn(() => this.open(current));
    });
  }

  /** The server has withdrawn a review, or says what became of an accepted one. */
  close({ id, outcome, message }: ReviewOutcome): void {
    const reason = `Emend: ${(message ?? "the review was withdrawn").replace(/\.?$/, ".")}`;
    const wasOpen = this.current?.review.id === id;
    if (wasOpen) this.end({ choice: "cancel" });
    if (!this.accepted.delete(id) && !wasOpen) return;
    if (outcome === "applied") this.drafts.discard(id);
    else if (!this.drafts.announce(id, reason)) void vscode.window.showWarningMessage(withoutLinks(reason));
  }

  /** The server is going away, which is nobody's answer. */
  cancel(): void {
    const reason = "The review ended because Emend's server stopped.";
    this.end({ choice: "cancel" }, reason);
    for (const id of this.accepted) this.drafts.announce(id, reason);
    this.accepted.clear();
  }

  private async accept(): Promise<void> {
    if (!this.current?.view?.whole) return this.show();
    this.accepted.add(this.current.review.id);
    this.end({ choice: "accept", files: this.edited() });
  }

  private reject(): void {
    if (this.current?.view) this.end({ choice: "reject" }, "You rejected the review.");
  }

  private async correct(): Promise<void> {
    const { current } = this;
    if (!current?.view) return;
    const feedback = await vscode.window.showInputBox(
      {
        title: "Correct the proposal",
        placeHolder: "What should the agent do differently?",
        prompt: "Nothing is applied; the agent gets your words.",
        ignoreFocusOut: true,
      },
      current.ended.token,
    );
    if (feedback?.trim() && this.current === current) this.end({ choice: "correct", feedback }, "Nothing was applied.");
  }

  private show(): Promise<void> {
    return this.inTurn(async () => {
      if (this.current) this.current.putAside = false;
      await this.current?.view?.focus();
    });
  }

  /** Ends the current review. With a reason, the user is told of the edits that they had made to it. */
  private end(verdict: Verdict, reason?: string): void {
    const { current } = this;
    if (!current) return;
    current.resolve(verdict);
    this.storeDrafts();
    this.current = undefined;
    this.endedAt = Date.now();
    current.ended.cancel();
    current.view?.dispose();
    if (reason) this.drafts.announce(current.review.id, reason);
    this.changed.fire();
    void this.updateScreen();
  }

  private edited(): EditedFile[] {
    return this.files.edited(this.current?.view?.pairs ?? []);
  }

  private storeDrafts(): void {
    clearTimeout(this.draftTimer);
    this.draftTimer = undefined;
    try {
      if (this.current) this.drafts.store(this.current.review, this.edited());
    } catch (error) {
      void vscode.window.showErrorMessage(`Emend could not keep your edits to the proposal: ${messageOf(error)}`);
    }
  }

  private async open(current: Current): Promise<void> {
    await closeReviewTabs();
    await sleep(Math.max(this.endedAt + pauseMs - Date.now(), 0));
    if (this.current !== current) return;
    current.view = new ReviewView(current.review, this.files.serve(current.review), this.comments);
    this.publishContext();
    await current.view.open();
  }

  /** Makes the tabs and the review agree: neither outlives the other. */
  private updateScreen(): Promise<void> {
    return this.inTurn(async () => {
      const { current } = this;
      if (current?.view) return this.endIfClosed(current);
      // These include the tabs that a reload or "Reopen Closed Editor" has brought back.
      await closeReviewTabs();
      this.files.clear();
    });
  }

  private async endIfClosed(current: Current): Promise<void> {
    if (current.putAside) return;
    const hasTab = await untilEvent(vscode.window.tabGroups.onDidChangeTabs, () => reviewTabs().length > 0, tabMoveMs);
    if (hasTab || this.current !== current) return;
    if (this.edited().length === 0) {
      this.reject();
      return;
    }
    // Whoever saves their edits on the way out has not refused them, nor agreed to apply them.
    current.putAside = true;
    const message = "Your edits to the proposal are saved, and the agent still waits for your answer.";
    void vscode.window.showInformationMessage(message, "Go to Review").then((chosen) => chosen && this.show());
  }

  /** Changes to the screen run one at a time. One that fails ends the review, so that no agent waits in vain. */
  private inTurn(work: () => Promise<void>): Promise<void> {
    this.screenWork = this.screenWork
      .then(work)
      .catch((error: unknown) => {
        if (this.current?.view)
          this.end({ choice: "unavailable" }, `The review could not be shown: ${messageOf(error)}.`);
      })
      .then(() => this.publishContext());
    return this.screenWork;
  }

  private publishContext(): void {
    const view = this.current?.view;
    const { activeTab } = vscode.window.tabGroups.activeTabGroup;
    void setContext("review", view && (view.whole ? "whole" : "firstFile"));
    void setContext("reviewActive", view && reviewTabs().some((tab) => tab === activeTab));
  }
}
