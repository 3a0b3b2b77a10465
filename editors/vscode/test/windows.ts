// Two windows on one folder.

import assert from "node:assert/strict";
import { after, before, it } from "node:test";
import { Agent, fails, has, succeeds } from "./harness/callers";
import { becomes, eventually } from "./harness/eventually";
import { File } from "./harness/file";
import { Review } from "./harness/review";
import type { Scene } from "./harness/scene";
import type { Window } from "./harness/window";

export function twoWindows(scene: Scene): void {
  const { window, review, agent, extension } = scene;
  let other: Window;
  before(async () => {
    other = await window.openAnother();
  });
  after(() => other.page.close());
  const proposal = () => scene.file("one\n").replacing("one", "two", { require_confirmation: true });
  /** A browser without a screen counts every page as focused, so this sends the events of coming back to one. */
  const goTo = async (target: Window) => {
    for (const focused of [false, true]) {
      await target.page.evaluate(`document.hasFocus = () => ${String(focused)};
        document.dispatchEvent(new Event("visibilitychange"))`);
      await becomes(() => target.run((vscode) => vscode.window.state.focused), focused);
    }
    await target.command("emend.status", {});
  };

  it("sends a review to the window that the user was last in", async () => {
    for (const target of [window, other]) {
      await goTo(target);
      const result = agent.call("multi_edit", proposal());
      await new Review(target).noteButton("Reject").click();
      fails(await result, "USER_REJECTED");
    }
  });

  it("sends it to the window whose terminal runs the agent", async (test) => {
    const output = scene.file("", "output", window.outside);
    await window.run(
      (vscode, path) => vscode.window.createTerminal().sendText(`echo $EMEND_EDITOR > ${path}; exit`),
      output.path,
    );
    await eventually(() => assert.notEqual(output.onDisk(), ""));
    const inTerminal = new Agent();
    await inTerminal.connect(window, { EMEND_EDITOR: output.onDisk().trim() });
    test.after(() => inTerminal.close());
    await goTo(other);
    const result = inTerminal.call("multi_edit", proposal());
    await review.noteButton("Accept").click();
    succeeds(await result);
  });

  it("writes behind no unsaved text of the other window, and claims no undo that it did not make", async () => {
    const file = scene.file("one\n\n\n");
    const there = await new File(other, file.path).type("typed");
    has(await extension("multi_edit", file.replacing("one", "two")), { success: false });
    const { transaction_id } = succeeds(
      await agent.call("multi_edit", file.replacing("one", "two", { save: "never" })),
    );
    has(await extension("undo", { transaction_id }), { success: false });
    assert.deepEqual(await there.state(), ["two\n\n\ntyped", "one\n\n\n", true]);
    succeeds(await agent.call("undo"));
    assert.equal(await there.text(), "one\n\n\ntyped");
    await other.command("workbench.action.revertAndCloseActiveEditor");
  });

  it("sends none to a window that has lost its connection", async (test) => {
    await goTo(other);
    // To its extensions, a page that is paused looks the same as one whose network has gone.
    const debuggerSession = await other.page.context().newCDPSession(other.page);
    await debuggerSession.send("Debugger.enable");
    await debuggerSession.send("Debugger.pause");
    test.after(() => debuggerSession.detach());
    const result = agent.call("multi_edit", proposal());
    await review.noteButton("Accept").click();
    succeeds(await result);
  });

  it("cancels a review whose window quits", async () => {
    await goTo(other);
    const result = agent.call("multi_edit", proposal());
    await new Review(other).shown();
    await other.page.goto("about:blank");
    has(await result, { error_code: "CANCELLED", retryable: true });
  });
}
