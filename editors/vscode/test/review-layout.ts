// What the user can see of a review without scrolling.

import assert from "node:assert/strict";
import { it } from "node:test";
import type { Locator } from "playwright-core";
import { fails } from "./harness/callers";
import { becomes, eventually } from "./harness/eventually";
import { File } from "./harness/file";
import { deleting, moving, patchOf } from "./harness/patch";
import type { Scene } from "./harness/scene";

export function reviewLayout(scene: Scene): void {
  const { window, review, agent } = scene;
  const longText = Array.from({ length: 300 }, (_, i) => `line ${i}\n`).join("");

  /** Waits until the middle of an element is what a click there would hit. */
  const inView = (element: Locator) =>
    becomes(
      () =>
        element.first().evaluate((node: BrowserElement) => {
          const { x, y, width, height } = node.getBoundingClientRect();
          return node.contains(node.ownerDocument.elementFromPoint(x + width / 2, y + height / 2));
        }),
      true,
    );

  for (const { width, layout, narrowest } of [
    { width: 1400, layout: "workbench.action.toggleAuxiliaryBar", narrowest: 550 },
    { width: 800, layout: "workbench.action.splitEditor", narrowest: 280 },
  ]) {
    it(`shows code and every button at ${width} pixels, after ${layout}`, async (test) => {
      test.after(() => window.command("workbench.action.closeAuxiliaryBar"));
      test.after(() => window.page.setViewportSize({ width: 1400, height: 800 }));
      await window.page.setViewportSize({ width, height: 800 });
      await scene.file("my work\n").open();
      await window.command(layout);
      const args = scene.file(longText).replacing("line 150", "changed", {
        require_confirmation: true,
        explanation: "A long explanation. ".repeat(20),
      });
      const result = agent.call("multi_edit", args);
      await inView(review.proposal().getByText("changed"));
      await inView(window.page.getByText("my work"));
      for (const name of ["Accept", "Reject", "Correct"] as const) await inView(review.noteButton(name));
      const code = await window.page.locator(".editor.modified .editor-scrollable").first().boundingBox();
      assert.ok(code && code.width > narrowest, `the code is ${code?.width ?? 0} pixels wide`);
      assert.equal(
        await window.page.locator(".review-widget .codicon-trashcan, .review-widget .codicon-trash").count(),
        0,
      );
      await review.noteButton("Reject").click();
      fails(await result, "USER_REJECTED");
    });
  }

  for (const [kind, operation] of Object.entries({
    deleted: deleting,
    "only renamed": (file: File) => moving(file, file.sibling("renamed.txt")),
  })) {
    it(`shows the note when the first file is long and ${kind}`, async () => {
      const operations = [operation(scene.file(longText)), deleting(scene.file("1\n", "go.mod"))];
      const result = agent.call("apply_patch", patchOf(operations));
      await inView(review.noteButton("Reject"));
      await review.showAll();
      await inView(review.noteButton("Accept"));
      const warning = window.page.locator(".review-widget").getByText("⚠").first();
      await inView(warning);
      assert.doesNotMatch(await window.page.locator(".review-widget").innerText(), /the user/);
      await review.noteButton("Reject").click();
      fails(await result, "USER_REJECTED");
    });
  }

  it("labels files of different roots differently", async () => {
    const files = [window.folder, window.secondFolder].map((root) =>
      new File(window, `${root}/same.txt`).write("one\n").replacing("one", "two"),
    );
    const result = scene.extension("multi_edit_files", { files, require_confirmation: true });
    await review.showAll();
    await eventually(async () => {
      const labels = await window.page.locator(".multiDiffEntry .title.modified").allInnerTexts();
      assert.match(labels.join(" "), /my café[^]*second|second[^]*my café/);
    });
    await review.noteButton("Reject").click();
    fails(await result, "USER_REJECTED");
  });
}

/** The tests are compiled without the browser's types. */
interface BrowserElement {
  ownerDocument: { elementFromPoint(x: number, y: number): unknown };
  getBoundingClientRect(): { x: number; y: number; width: number; height: number };
  contains(other: unknown): boolean;
}
