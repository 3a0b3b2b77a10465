import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { repository } from "../scripts/layout";
import { fails, has, inChat, succeeds } from "./harness/callers";
import { becomes } from "./harness/eventually";
import { deleting, moving, patchOf } from "./harness/patch";
import type { Scene } from "./harness/scene";

export function editing(scene: Scene): void {
  const { window, review, agent, extension } = scene;

  for (const [route, call] of Object.entries(scene.callers)) {
    it(`each command, from the ${route}, keeps unsaved text and is one Ctrl+Z`, async () => {
      const file = await scene.file("one\ntwo\n").type("typed");
      const [file_path, typed, edited] = [file.path, "one\ntwo\ntyped", "1\n2\ntyped"];
      const edits = [
        { old_string: "one", new_string: "1" },
        { old_string: "two", new_string: "2" },
      ];
      assert.match(JSON.stringify(succeeds(await call("status")).buffers), /file\.txt","dirty":true/);
      for (const [name, args] of Object.entries({
        multi_edit: { file_path, edits },
        multi_edit_files: { files: [{ file_path, edits }] },
        replace_file_contents: { file_path, new_content: edited, require_confirmation: false },
        apply_patch: { patch: `${file_path}\n<<<<<<< SEARCH\none\ntwo\n=======\n1\n2\n>>>>>>> REPLACE\n` },
        edit_file: { file_path, old_string: "one\ntwo", new_string: "1\n2" },
      })) {
        const read = succeeds(await call("read_file", { file_path }), { dirty: true, source: "buffer" });
        if (route === "extension") assert.equal(read.content, typed);
        else assert.match(String(read.page), /^ *1\sone\n *2\stwo\n *3\styped/);
        const result = call(name, { ...args, save: "never" });
        if (name === "edit_file") await review.accept();
        succeeds(await result);
        await review.closed();
        assert.deepEqual([await file.text(), await file.isDirty()], [edited, true]);
        await file.open();
        await window.page.keyboard.press("Control+z");
        await becomes(() => file.text(), typed);
      }
      succeeds(await call("multi_edit", { file_path, edits }));
      succeeds(await call("undo"));
      fails(await call("multi_edit", { file_path, edits: "none" }), "VALIDATION_FAILED", /edits/);
      assert.deepEqual([await file.text(), file.onDisk(), await window.prompts()], [typed, "one\ntwo\n", []]);
      await window.page.locator(".tab.dirty").waitFor();
    });

    it(`a clean document is saved for the ${route} only where a build comes next`, async () => {
      const file = await scene.file("one\n").open();
      const saved = route !== "extension";
      succeeds(await call("multi_edit", file.replacing("one", "two")), { saved });
      assert.equal(file.onDisk(), saved ? "two\n" : "one\n");
      succeeds(await call("multi_edit", file.replacing("two", "three", { save: "if_clean" })), {
        saved: true,
      });
      assert.deepEqual([file.onDisk(), await file.isDirty()], ["three\n", false]);
    });
  }

  it("runs the example in the docs", async () => {
    await scene.file("retries = 3\n").open();
    const example = /```js\n([^`]*)```/.exec(readFileSync(join(repository, "docs", "agents.md"), "utf8"))?.[1] ?? "";
    const text = await window.run(async (vscode, example) => {
      const document = vscode.window.activeTextEditor?.document;
      const run = (0, eval)(`async (vscode, document) => { ${example} }`) as (...args: unknown[]) => Promise<void>;
      await run(vscode, document);
      return document?.getText();
    }, example);
    assert.equal(text, "retries = 5\n");
  });

  it("declares exactly the server's commands as tools", async () => {
    const table = JSON.parse(execFileSync(window.binary, ["tools"], { encoding: "utf8" })) as Record<string, string>[];
    const tools = await window.run((vscode) =>
      vscode.lm.tools.filter(({ tags }) => tags.includes("emend")).map(({ name, inputSchema }) => [name, inputSchema]),
    );
    assert.deepEqual(
      tools,
      table.map(({ name = "", inputSchema }) => [`emend_${name}`, inputSchema]),
    );
  });

  it("reports the version after the formatter, and only the diagnostics that are new", async () => {
    await window.configure("files.trimTrailingWhitespace", true);
    const file = await scene.file('{\n  "a": 1,\n  "b": 2\n}\n', "data.json").open();
    const options = { include_content: true, include_diagnostics: true };
    const result = succeeds(await agent.call("multi_edit", file.replacing("1,", "1   ", options)), {
      final_content: '{\n  "a": 1\n  "b": 2\n}\n',
    });
    await window.configure("files.trimTrailingWhitespace", null);
    succeeds(await agent.call("read_file", { file_path: file.path }), { version: result.version });
    // The JSON server may still have been starting.
    await window.page.locator(".squiggly-error").waitFor();
    const next = succeeds(await agent.call("multi_edit", file.replacing('"b": 2', '"b": 2,', options)));
    assert.deepEqual(next.diagnostics, [{ line: 3, severity: "error", message: "Trailing comma", source: "json" }]);
  });

  it("serves every folder and untitled documents, and nothing outside", async () => {
    const second = await scene.file("1\n", "a.txt", window.secondFolder).open();
    succeeds(await extension("multi_edit", second.replacing("1", "2")), { applied_to: "buffer" });
    const outside = await scene.file("1\n", "a.txt", window.outside).open();
    fails(await extension("multi_edit", outside.replacing("1", "2")), "OUTSIDE_WORKSPACE");
    const file_path = await window.run(async (vscode) => {
      const document = await vscode.workspace.openTextDocument({ content: "draft" });
      await vscode.window.showTextDocument(document);
      return document.uri.toString();
    });
    succeeds(await extension("multi_edit", { file_path, edits: [{ old_string: "draft", new_string: "final" }] }));
    assert.equal(await window.run((vscode) => vscode.window.activeTextEditor?.document.getText()), "final");
  });

  it("opens a closed file for a rewrite, and takes it back", async () => {
    const file = scene.file("old\n");
    const args = { file_path: file.path, new_content: "new\n", require_confirmation: false };
    succeeds(await agent.call("replace_file_contents", args), { applied_to: "buffer", saved: true });
    assert.equal(file.onDisk(), "new\n");
    succeeds(await agent.call("undo"));
    assert.equal(file.onDisk(), "old\n");
  });

  it("moves and closes tabs with their files, and a renamed tab keeps its place", async () => {
    const [moved, gone] = [await scene.file("2\n", "old.txt").open(), await scene.file("1\n", "gone.txt").open()];
    await scene.file("", "middle.txt").open();
    const active = await scene.file("a\nb\nc", "active.txt").open();
    const operations = [
      deleting(gone),
      moving(moved, moved.sibling("new.txt")),
      moving(active, active.sibling("z.txt")),
    ];
    succeeds(await agent.call("apply_patch", patchOf(operations, { require_confirmation: false })));
    await becomes(() => window.tabs(), ["new.txt", "middle.txt", "z.txt"]);
    await becomes(() => window.cursor(), "z.txt:3");
    assert.equal(existsSync(gone.path), false);
    succeeds(await agent.call("undo"));
    assert.deepEqual([gone.onDisk(), moved.onDisk()], ["1\n", "2\n"]);
    await becomes(() => window.tabs(), ["old.txt", "middle.txt", "active.txt"]);
  });

  it("gives a language model a long file in pages", async () => {
    const file_path = scene.file("a line of some thirty characters\n".repeat(2000)).path;
    const first = succeeds(await scene.callers.tool("read_file", { file_path }), { content: undefined });
    assert.ok(String(first.page).length <= 30_000);
    const second = succeeds(await scene.callers.tool("read_file", { file_path, offset: first.next_offset }));
    assert.equal(parseInt(String(second.page)), first.next_offset);
  });

  it("tells chats apart, so that one does not undo another's edit", () =>
    window.withSetting("chat.disableAIFeatures", false, async () => {
      await window.command("tests.provideModel");
      const [chat, file] = [inChat(window), scene.file("a\n\n\nb\n")];
      succeeds(await chat("multi_edit", file.replacing("a", "A")));
      await window.command("workbench.action.chat.newChat");
      succeeds(await chat("multi_edit", file.replacing("b", "B")));
      succeeds(await chat("undo"));
      has(await chat("undo"), { success: false });
      assert.equal(file.onDisk(), "A\n\n\nb\n");
      await window.command("workbench.action.closeAuxiliaryBar");
    }));

  it("lets no chat that has no name discard typing on the strength of another's read", async () => {
    const file = await scene.file("one\n").type("typed");
    succeeds(await scene.callers.tool("read_file", { file_path: file.path }));
    const args = { file_path: file.path, new_content: "two\n", require_confirmation: false };
    const result = scene.callers.tool("replace_file_contents", args);
    await review.noteButton("Reject").click();
    fails(await result, "USER_REJECTED");
    assert.equal(await file.text(), "one\ntyped");
  });

  it("passes over an edit that Ctrl+Z has taken back, and does not claim to have undone it", async () => {
    const file = await scene.file("a\n\n\nb\n").open();
    const first = succeeds(await extension("multi_edit", file.replacing("a", "A")));
    const second = succeeds(await extension("multi_edit", file.replacing("b", "B")));
    await window.page.keyboard.press("Control+z");
    await becomes(() => file.text(), "A\n\n\nb\n");
    succeeds(await extension("undo"), { undone: first.transaction_id, passed_over: [second.transaction_id] });
    assert.equal(await file.text(), "a\n\n\nb\n");
  });

  it("tells the active file and selection, also from a terminal among the editors", async () => {
    const file = await scene.file("one\ntwo\nthree\n").open();
    await window.page.keyboard.press("Shift+ArrowUp");
    await window.page.keyboard.press("Shift+ArrowUp");
    const expected = { file_path: file.path, line: 2, end_line: 3, selection: "two\nthree\n" };
    await becomes(async () => (await agent.call("status")).active, expected);
    await window.run((vscode) => vscode.window.createTerminal({ location: vscode.TerminalLocation.Editor }).show());
    await becomes(() => window.cursor(), ":0");
    succeeds(await agent.call("status"), { active: expected });
    await window.run((vscode) => vscode.window.activeTerminal?.dispose());
  });

  it("tells a file that has no diagnostics from one that nothing checks", async () => {
    const [checked, unchecked] = [await scene.file("[1]\n", "a.json").open(), await scene.file("[1]\n").open()];
    const options = { include_diagnostics: true };
    succeeds(await agent.call("multi_edit", checked.replacing("1", "2", options)), { diagnostics: [] });
    succeeds(await agent.call("multi_edit", unchecked.replacing("1", "2", options)), { diagnostics: undefined });
  });
}
