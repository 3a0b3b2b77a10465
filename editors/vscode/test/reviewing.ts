import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { it } from "node:test";
import { fails, succeeds } from "./harness/callers";
import { becomes, eventually } from "./harness/eventually";
import type { File } from "./harness/file";
import { adding, deleting, patchOf } from "./harness/patch";
import type { Scene } from "./harness/scene";

export function reviewing(scene: Scene): void {
  const { window, review, agent } = scene;
  const propose = (file: File, options = {}, signal?: AbortSignal) =>
    agent.call("multi_edit", file.replacing("one", "two", { require_confirmation: true, ...options }), signal);

  const ways = {
    "the note's button": (name: "Accept" | "Reject" | "Correct") => review.noteButton(name).click(),
    "the title's button": async (name: "Accept" | "Reject" | "Correct") => {
      await review.enter();
      await review.button(name).click();
    },
    // Not awaited, since Correct waits for the user's words.
    command: (name: string) => Promise.resolve(void window.command(`emend.review.${name.toLowerCase()}`)),
    key: async (name: "Accept" | "Reject" | "Correct") => {
      await review.tab().click();
      await window.page.keyboard.press("Control+k");
      await window.page.keyboard.press(name.charAt(0).toLowerCase());
    },
  };
  for (const [way, choose] of Object.entries(ways)) {
    it(`rejects, corrects and accepts by ${way}`, async () => {
      const file = await scene.file("one\n").open();
      const answer = async (name: "Accept" | "Reject" | "Correct") => {
        const result = propose(file, { explanation: "[Two](command:x) is better" });
        await review.shown();
        await window.page.getByText("[Two](command:x) is better").waitFor();
        await choose(name);
        if (name === "Correct") await review.answerCorrection("use three");
        await review.closed();
        return result;
      };
      fails(await answer("Reject"), "USER_REJECTED");
      assert.equal(fails(await answer("Correct"), "USER_CORRECTED").feedback, "use three");
      assert.equal(await file.text(), "one\n");
      succeeds(await answer("Accept"), { user_approved: true, user_edits: undefined });
      assert.equal(file.onDisk(), "two\n");
    });
  }

  it("shows several files in the multi-file diff, with the warning", async () => {
    const [first, build] = [await scene.file("one\n").open(), scene.file("one\n", "go.mod")];
    const files = [first.replacing("one", "two"), build.replacing("one", "three")];
    const result = agent.call("multi_edit_files", { files });
    await window.page.getByText("go.mod can run code").first().waitFor();
    await window.command("emend.review.show");
    await window.page.locator(".multiDiffEditor").getByText("three").first().waitFor();
    await review.button("Accept").click();
    succeeds(await result);
    assert.deepEqual([first.onDisk(), build.onDisk()], ["two\n", "three\n"]);
  });

  it("takes no key from someone who is typing, and none answers it", async () => {
    const [file, other] = [await scene.file("one\n").type("a"), scene.file("one\n")];
    const files = [file.replacing("one", "two"), other.replacing("one", "two")];
    const result = agent.call("multi_edit_files", { files, require_confirmation: true });
    let typed = "a";
    for (let after = 0; after < 15; after += await review.tab().count()) {
      await window.page.keyboard.type("b", { delay: 40 });
      typed += "b";
    }
    for (const key of ["Control+k", "a", "Escape", "Control+s"]) await window.page.keyboard.press(key);
    await becomes(() => file.state(), [`one\n${typed}`, `one\n${typed}`, false]);
    assert.equal(await window.run((vscode) => vscode.window.tabGroups.activeTabGroup.activeTab?.label), file.name);
    await review.accept();
    succeeds(await result, { user_edits: undefined });
    assert.equal(await file.text(), `two\n${typed}`);
  });

  it("leaves the keyboard in a terminal, which it has marked as this window's", async () => {
    const file = await scene.file("one\n").open();
    await window.run((vscode) => vscode.window.createTerminal().show());
    await window.page.locator(".terminal.xterm.focus").waitFor();
    const files = [file, scene.file("one\n")].map((each) => each.replacing("one", "two"));
    const result = agent.call("multi_edit_files", { files, require_confirmation: true });
    await review.shown();
    const output = scene.file("", "output", window.outside);
    await window.page.keyboard.type(`echo $EMEND_EDITOR > ${output.path}\n`);
    await eventually(() => assert.match(output.onDisk(), /^[\w-]{36}\n$/));
    await window.page.keyboard.type("exit\n");
    await review.accept();
    succeeds(await result, { user_edits: undefined });
  });

  it("waits for an answer about files that are only new, and opens them", async () => {
    const anchor = scene.file("");
    const [first, second] = [anchor.sibling("first.txt"), anchor.sibling("second.txt")];
    const operations = [adding(first, "1"), adding(second, "2")];
    const result = agent.call("apply_patch", patchOf(operations, { require_confirmation: true }));
    await review.showAll();
    await review.noteButton("Accept").click();
    succeeds(await result);
    await becomes(() => window.tabs(), ["first.txt", "second.txt"]);
  });

  it("waits for an answer about files that are only deleted", async () => {
    const files = [scene.file("1\n"), scene.file("2\n")];
    const result = agent.call("apply_patch", patchOf(files.map(deleting)));
    await review.showAll();
    await review.noteButton("Accept").click();
    succeeds(await result);
    assert.ok(!files.some(({ path }) => existsSync(path)));
  });

  it("rejects when its tab is closed, but not when it is moved", async () => {
    const file = await scene.file("one\n").open();
    const closed = propose(file);
    await review.tab().click({ button: "middle" });
    fails(await closed, "USER_REJECTED");

    const moved = propose(file);
    await review.tab().click();
    await window.command("workbench.action.moveEditorToFirstGroup");
    await becomes(() => window.run((vscode) => vscode.window.tabGroups.all.length), 1);
    // This waits its turn behind the look at the closed tab.
    await window.command("emend.review.show");
    await review.accept();
    succeeds(await moved);
  });

  it("queues reviews, and closes a cancelled one", async () => {
    const [first, second] = [scene.file("one\n", "first.txt"), scene.file("one\n", "second.txt")];
    const caller = new AbortController();
    const cancelled = assert.rejects(propose(first, {}, caller.signal));
    await review.shown();
    const result = propose(second);
    await becomes(() => window.status(), "Emend: 1 to review");
    caller.abort();
    await cancelled;
    await becomes(() => window.tabs(), ["Review: second.txt"]);
    await review.accept();
    succeeds(await result);
    assert.deepEqual([first.onDisk(), second.onDisk()], ["one\n", "two\n"]);
    await becomes(() => window.status(), "Emend");
  });
}
