// Seeing, keeping and reverting what agents have changed.

import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { it } from "node:test";
import { promisify } from "node:util";
import { repository } from "../scripts/layout";
import { succeeds } from "./harness/callers";
import { becomes } from "./harness/eventually";
import type { File } from "./harness/file";
import { adding, deleting, moving, patchOf } from "./harness/patch";
import type { Scene } from "./harness/scene";

export function changes(scene: Scene): void {
  const { window, agent } = scene;
  const text = "a\n\n\n\nb\n\n\n\nc\n\n\n\nd\n\n\n\ne\n\n\n\n";
  const row = (name: string | RegExp) => window.page.locator(".pane .monaco-list-row", { hasText: name });
  const rows = async () => {
    await window.command("emend.changes.show");
    const texts = await window.page.locator(".pane .monaco-list-row .custom-view-tree-node-item").allInnerTexts();
    return texts.map((each) =>
      each
        .replace(/ ·.*/s, "")
        .replace(/\.txt\s*/, ".txt ")
        .trim(),
    );
  };
  const clickInRow = async (name: string | RegExp, action: string) => {
    await row(name).hover();
    await row(name).locator(`a[aria-label^="${action}"]`).click();
  };
  const lens = (title: string) => window.page.locator(".codelens-decoration a", { hasText: title });
  const marks = () => window.page.locator('.glyph-margin-widgets [class*="TextEditorDecorationType"]').count();
  const capitalize = async (file: File, letters: string, options = {}) => {
    for (const letter of letters) {
      succeeds(await agent.call("multi_edit", file.replacing(`${letter}\n`, `${letter.toUpperCase()}\n`, options)));
    }
  };
  const git = (file: File, ...args: string[]) =>
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], {
      cwd: file.folder,
      env: { PATH: process.env.PATH },
      stdio: "pipe",
    });
  const commitAll = (file: File) => {
    for (const args of [["init"], ["add", "."], ["commit", "-m", "start"]]) git(file, ...args);
  };

  it("marks the agent's hunks and not the typing, with Keep and Revert on each", async () => {
    const file = await scene.file(text).type("typed");
    await capitalize(file, "abc", { explanation: "Use $(zap) capitals" });
    await window.page.keyboard.press("Control+Home");
    await becomes(marks, 3);
    await lens("capitals").first().waitFor();
    assert.equal(await window.page.locator(".codelens-decoration .codicon-zap").count(), 0);
    await lens("Keep").first().click();
    await becomes(() => lens("Revert").count(), 2);
    await lens("Revert").first().click();
    await becomes(() => window.status(), "Emend: 1 change");
    await becomes(marks, 1);
    const left = text.replace("a", "A").replace("c", "C");
    assert.deepEqual(await file.state(), [`${left}typed`, left, true]);
  });

  it("lists files with their counts, opens the diff, and keeps or reverts a hunk, a file or all", async () => {
    const first = scene.file(text, "first.txt");
    const [second, third] = [first.sibling("second.txt").write(text), first.sibling("third.txt").write(text)];
    for (const file of [first, second, third]) await capitalize(file, "ab");
    await becomes(rows, ["first.txt +2 −2", "second.txt +2 −2", "third.txt +2 −2"]);
    await row("first.txt").click();
    await window.page.locator(".monaco-diff-editor .line-insert").nth(1).waitFor();
    await row("first.txt").locator(".monaco-tl-twistie").click();
    await clickInRow("1: A", "Keep Change");
    await becomes(() => window.page.locator(".monaco-diff-editor .view-overlays .line-insert").count(), 1);
    await clickInRow("first.txt", "Revert Changes in File");
    await becomes(rows, ["second.txt +2 −2", "third.txt +2 −2"]);
    await clickInRow("second.txt", "Keep Changes in File");
    await becomes(rows, ["third.txt +2 −2"]);
    await window.page.getByRole("button", { name: "Revert All Changes" }).click();
    await window.page.locator(".monaco-dialog-box").getByRole("button", { name: "Revert All" }).click();
    await becomes(rows, []);
    const expected = [text.replace("a", "A"), text.replace("a", "A").replace("b", "B"), text];
    assert.deepEqual([first.onDisk(), second.onDisk(), third.onDisk()], expected);

    await capitalize(third, "c");
    await window.page.getByRole("button", { name: "Keep All Changes" }).click();
    await becomes(() => window.status(), "Emend");
    assert.equal(third.onDisk(), text.replace("c", "C"));
  });

  it("goes to the next and previous change across files, and reverts the one under the cursor", async () => {
    const first = scene.file(text, "first.txt");
    await capitalize(first, "bc");
    await capitalize(first.sibling("second.txt").write(text), "d");
    await becomes(() => window.status(), "Emend: 3 changes");
    for (const [key, place] of [
      ["]", "first.txt:5"],
      ["]", "first.txt:9"],
      ["]", "second.txt:13"],
      ["]", "first.txt:5"],
      ["[", "second.txt:13"],
      ["[", "first.txt:9"],
    ] as const) {
      await window.page.keyboard.press("Control+k");
      await window.page.keyboard.press(key);
      await becomes(() => window.cursor(), place);
    }
    await window.command("emend.changes.revert");
    assert.equal(first.onDisk(), text.replace("b", "B"));
  });

  it("asks before a revert that would take typing with it", async () => {
    const file = await scene.file("a\n\n\nb").open();
    succeeds(await agent.call("multi_edit", file.replacing("b", "B")));
    await file.type("typed");
    await lens("Revert").waitFor();
    const reverted = window.command("emend.changes.revert");
    await scene.review.noteButton("Reject").click();
    await reverted;
    assert.equal(await file.text(), "a\n\n\nBtyped");
  });

  it("says when Ctrl+Z leaves the closed files of a call changed", async () => {
    const files = [await scene.file(text).open(), scene.file(text, "closed.txt")];
    succeeds(await agent.call("multi_edit_files", { files: files.map((file) => file.replacing("a", "A")) }));
    await window.page.keyboard.press("Control+z");
    await window.notification(/closed\.txt.*Undo an Edit/);
  });

  it("says what an undo will take back, and offers the earlier edits", async () => {
    const file = scene.file(text, "notes.txt");
    await capitalize(file, "a", { explanation: "The earlier edit" });
    await capitalize(file, "b", { explanation: "The later edit" });
    const undone = window.command("emend.undoLastEdit");
    const offered = window.page.locator(".quick-input-list .monaco-list-row");
    await offered.first().waitFor();
    assert.match(await offered.first().innerText(), /The later edit[^]*notes\.txt \+1 −1/);
    await offered.getByText("The earlier edit").click();
    await undone;
    assert.equal(file.onDisk(), text.replace("b", "B"));
  });

  it("lists exactly 30 edits amid typing, through a revert and a reload, until they are committed", async () => {
    const first = scene.file(text, "file1.txt");
    const files = [first, ...[2, 3, 4, 5, 6].map((i) => first.sibling(`file${i}.txt`).write(text))];
    const [old, gone] = [first.sibling("old.txt").write("moves\n"), first.sibling("gone.txt").write("goes\n")];
    commitAll(first);
    const open = files.slice(0, 3);
    for (const letter of "abcde") {
      for (const file of files) await capitalize(file, letter);
      for (const file of open) await file.type("x");
    }
    const operations = [adding(first.sibling("made.txt"), "new"), moving(old, old.sibling("new.txt")), deleting(gone)];
    succeeds(await agent.call("apply_patch", patchOf(operations, { require_confirmation: false })));
    const listed = (firstCounts: string) => [
      `file1.txt ${firstCounts}`,
      ...files.slice(1).map(({ name }) => `${name} +5 −5`),
      "gone.txt deleted +0 −1",
      "made.txt new +1 −0",
      "new.txt moved +0 −0",
    ];
    await becomes(rows, listed("+5 −5"));

    await row("file1.txt").locator(".monaco-tl-twistie").click();
    await clickInRow("9: C", "Revert Change");
    await row("file1.txt").locator(".monaco-tl-twistie").click();
    const left = text.toUpperCase().replace("C", "c");
    await becomes(() => first.state(), [`${left}xxxxx`, left, true]);
    await becomes(() => window.status(), "Emend: 32 changes");

    await becomes(() => window.hasBackup(`${left}xxxxx`), true);
    await window.reload();
    await becomes(rows, listed("+4 −4"));
    // The window still knows that these files hold nothing that their restored documents lack.
    await becomes(() => first.text(), `${left}xxxxx`);
    succeeds(await agent.call("multi_edit", first.replacing("c\n", "C\n")), { on_disk: true });
    for (const file of open) await file.save();
    assert.deepEqual([first.onDisk(), await window.prompts()], [`${text.toUpperCase()}xxxxx`, []]);

    git(first, "add", "made.txt", "new.txt");
    git(first, "commit", "-a", "-m", "all");
    await becomes(rows, []);
    assert.equal(existsSync(gone.path), false);
  });

  it("follows a real agent that uses its own tools beside unsaved typing", async () => {
    const clean = await scene.file(text, "clean.txt").open();
    const dirty = clean.sibling("dirty.txt").write(text);
    commitAll(dirty);
    await dirty.type("my own words");
    const flags = ["-emend", window.binary, "-home", window.home, "-root", dirty.folder];
    const running = promisify(execFile)("go", ["run", "./e2e/agents/drive", ...flags], { cwd: repository });
    const steps = [
      { Read: dirty.name },
      { Edit: dirty.name, Old: "b", New: "Bee" },
      { Shell: "sed -i s/d/Dee/ clean.txt" },
    ];
    running.child.stdin?.end(JSON.stringify({ Agent: "claude", Steps: steps }));
    const { Prompt } = JSON.parse((await running).stdout) as { Prompt: string };
    assert.match(Prompt, /my own words/);
    const edited = text.replace("b", "Bee");
    assert.deepEqual(await dirty.state(), [`${edited}my own words`, edited, true]);
    await becomes(() => clean.text(), text.replace("d", "Dee"));
    await becomes(rows, ["clean.txt +1 −1", "dirty.txt +1 −1"]);
    await window.notification("Show Changes");
    await window.command("notifications.clearAll");
    await dirty.save();
    assert.deepEqual([dirty.onDisk(), await window.prompts()], [`${edited}my own words`, []]);
  });
}
