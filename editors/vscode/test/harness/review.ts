// A review as the user meets it.

import type { Locator } from "playwright-core";
import type { Window } from "./window";

export class Review {
  constructor(private readonly window: Window) {}

  /** A button in the title bar of the review's editor. */
  button(name: "Accept" | "Reject" | "Correct" | "Go to Review"): Locator {
    return this.window.page.locator(`.editor-actions a[aria-label^="${name}"]`);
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
    await this.button("Reject").waitFor();
  }

  async closed(): Promise<void> {
    await this.tab().waitFor({ state: "detached" });
  }

  /** Accepts, after showing all files if there are several. */
  async accept(): Promise<void> {
    await this.shown();
    if (await this.button("Go to Review").isVisible()) await this.button("Go to Review").click();
    await this.button("Accept").click();
  }

  async answerCorrection(feedback: string): Promise<void> {
    const input = this.window.page.locator(".quick-input-box input");
    await input.fill(feedback);
    await input.press("Enter");
  }
}
