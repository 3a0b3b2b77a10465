// A review as the user meets it.

import type { Locator } from "playwright-core";
import { eventually } from "./eventually";
import type { Window } from "./window";

export class Review {
  constructor(private readonly window: Window) {}

  /** A button in the title bar of the review's editor. */
  button(name: "Accept" | "Reject" | "Correct" | "Go to Review"): Locator {
    return this.window.page.locator(`.editor-actions a[aria-label^="${name}"]`);
  }

  /** A button in the note that is pinned in the diff. */
  noteButton(name: "Accept" | "Reject" | "Correct"): Locator {
    return this.window.page.locator(`.review-widget a[aria-label^="${name}"]`).first();
  }

  tab(): Locator {
    return this.window.page.locator(".tab", { hasText: "Review" });
  }

  /** The proposed side of the diff, or of each. */
  proposal(): Locator {
    return this.window.page.locator(
      ".monaco-diff-editor .editor.modified .view-lines[role=presentation]:not(.line-delete)",
    );
  }

  async shown(): Promise<void> {
    await this.noteButton("Reject").waitFor();
  }

  /** Title buttons show in the active group only, and a review opens beside that. */
  async enter(): Promise<void> {
    await this.tab().click();
    await this.button("Reject").waitFor();
  }

  async closed(): Promise<void> {
    await this.tab().waitFor({ state: "detached" });
  }

  async showAll(): Promise<void> {
    await this.shown();
    await this.window.command("emend.review.show");
    await this.window.page.locator(".multiDiffEditor .review-widget").waitFor();
  }

  /** Accepts, after showing all files if there are several. */
  async accept(): Promise<void> {
    await this.enter();
    if (await this.button("Go to Review").isVisible()) await this.button("Go to Review").click();
    await this.button("Accept").click();
  }

  async focusProposal(): Promise<void> {
    await this.shown();
    await this.tab().click();
    await this.window.command("workbench.action.compareEditor.focusPrimarySide");
  }

  /** Types at the end of the proposal. */
  async type(keys: string): Promise<void> {
    await this.focusProposal();
    await this.window.page.keyboard.press("Control+End");
    await this.window.page.keyboard.type(keys);
    await this.proposal().getByText(keys).waitFor();
    // The tests' commands go straight to the extension host, and could overtake the keys on their way there.
    await eventually(() =>
      this.window.run((vscode, keys) => {
        const proposals = vscode.workspace.textDocuments.filter(({ uri }) => uri.scheme === "emend-review");
        if (!proposals.some((document) => document.getText().includes(keys))) throw new Error("not typed yet");
      }, keys),
    );
  }

  /** Follows the message about kept edits, and returns their text. */
  async recover(reason: RegExp): Promise<string | undefined> {
    await (await this.window.notification(reason)).getByText("Open My Edits").click();
    return eventually(() =>
      this.window.run((vscode) => {
        const document = vscode.window.activeTextEditor?.document;
        if (!document?.uri.path.includes("/drafts/")) throw new Error("no draft is open");
        return document.getText();
      }),
    );
  }

  async answerCorrection(feedback: string): Promise<void> {
    const input = this.window.page.locator(".quick-input-box input");
    await input.fill(feedback);
    await input.press("Enter");
  }
}
