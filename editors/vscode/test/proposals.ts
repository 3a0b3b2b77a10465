// The user's own edits to a proposal: applied as they are, and never lost.

import assert from "node:assert/strict";
import { it } from "node:test";
import { fails, succeeds } from "./harness/callers";
import { becomes } from "./harness/eventually";
import type { File } from "./harness/file";
import type { Scene } from "./harness/scene";

export function proposals(scene: Scene): void {
  const { window, review, agent } = scene;
  const propose = (file: File, signal?: AbortSignal) =>
    agent.call("multi_edit", file.replacing("one", "two", { require_confirmation: true }), signal);
  const problems = () =>
    window.run((vscode) =>
      vscode.languages
        .getDiagnostics()
        .flatMap(([uri, found]) => (uri.scheme === "emend-review" ? found.map(({ message }) => message) : [])),
    );

  it("reports an edited proposal and a reverted hunk in user_edits", async () => {
    const file = await scene.file("one\n\n\n\nthree\n").open();
    const result = agent.call("replace_file_contents", { file_path: file.path, new_content: "1\n\n\n\n3\n" });
    await review.focusProposal();
    await window.page.keyboard.press("Control+Home");
    await window.command("diffEditor.revert");
    await review.proposal().getByText("one").waitFor();
    await review.type("mine");
    await review.accept();
    assert.match(String(succeeds(await result).user_edits), /-1\n\+one\n[^]*\+mine/);
    await review.closed();
    assert.deepEqual([file.onDisk(), await window.prompts()], ["one\n\n\n\n3\nmine", []]);
  });

  it("formats a TypeScript proposal by its own text on Ctrl+S, and reports no false problem", () =>
    window.withSetting("editor.formatOnSave", true, async () => {
      const original = "export function total(a:number,b:number){\nreturn   a+b\n}\n";
      const added = "const discountRateForMembers = 0.1;\nconst other = 2;\n";
      const file = scene.file(original, "cart.ts");
      const result = agent.call("replace_file_contents", { file_path: file.path, new_content: added + original });
      await review.type("done");
      // The formatter is there once the TypeScript server has started.
      await becomes(
        () =>
          window.run(async (vscode) => {
            const uri = vscode.window.activeTextEditor?.document.uri;
            const options = { tabSize: 4, insertSpaces: true };
            return (
              (await vscode.commands.executeCommand("vscode.executeFormatDocumentProvider", uri, options)) !== undefined
            );
          }),
        true,
      );
      await window.page.keyboard.press("Control+s");
      await window.page.locator(".tab.dirty").waitFor({ state: "detached" });
      assert.deepEqual(await problems(), []);
      await review.accept();
      succeeds(await result);
      assert.equal(file.onDisk(), `${added}export function total(a: number, b: number) {\n    return a + b\n}\ndone`);
    }));

  it("leaves no problem of a proposal listed after its review", async () => {
    const result = propose(scene.file('["one", ]\n', "data.json"));
    await review.shown();
    await becomes(async () => (await problems()).length > 0, true);
    await review.noteButton("Reject").click();
    fails(await result, "USER_REJECTED");
    await becomes(problems, []);
  });

  it("says when Accept meets a conflict, and keeps the edits", async () => {
    const file = scene.file("one\n");
    const result = propose(file);
    await review.type("mine");
    file.write("other\n");
    await review.accept();
    fails(await result, "CONFLICT");
    assert.equal(await review.recover(/file\.txt/), "two\nmine");
    assert.equal(file.onDisk(), "other\n");
  });

  it("keeps the edits when the agent gives up, and lists them later", async () => {
    const caller = new AbortController();
    const cancelled = assert.rejects(propose(scene.file("one\n", "given-up.txt"), caller.signal));
    await review.type("mine");
    caller.abort();
    await cancelled;
    await window.notification("Your edits to the proposal are kept");
    await review.closed();
    const picked = window.command("emend.review.recover");
    await window.page.locator(".quick-input-list").getByText("given-up.txt").click();
    await picked;
    assert.equal(await window.run((vscode) => vscode.window.activeTextEditor?.document.getText()), "two\nmine");
  });

  it('does not reject on "Save" at closing, and does on "Don\'t Save"', async () => {
    const close = async (button: string) => {
      await review.type("mine");
      await review.tab().click({ button: "middle" });
      await window.page.locator(".monaco-dialog-box").getByRole("button", { name: button, exact: true }).click();
    };
    const file = scene.file("one\n");
    const rejected = propose(file);
    await close("Don't Save");
    fails(await rejected, "USER_REJECTED");

    const accepted = propose(file);
    await close("Save");
    await (await window.notification("the agent still waits")).getByText("Go to Review").click();
    await review.accept();
    succeeds(await accepted);
    assert.equal(file.onDisk(), "two\nmine");
  });

  it("is not answered by auto save", () =>
    window.withSetting("files.autoSave", "afterDelay", async () => {
      const file = scene.file("one\n");
      const result = propose(file);
      await review.type("mine");
      await becomes(() => window.run((vscode) => vscode.window.activeTextEditor?.document.isDirty), false);
      assert.deepEqual([file.onDisk(), await window.status()], ["one\n", "Emend: 1 to review"]);
      await review.accept();
      succeeds(await result);
      assert.equal(file.onDisk(), "two\nmine");
    }));
}
