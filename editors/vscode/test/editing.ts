import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { repository } from "../scripts/layout";
import { fails, succeeds } from "./harness/callers";
import { becomes } from "./harness/eventually";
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
        succeeds(await call("read_file", { file_path }), { content: typed, dirty: true, source: "buffer" });
        const result = call(name, args);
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
    const example =
      /```js\n([^`]*)```/.exec(readFileSync(join(repository, "docs", "agents.md"), "utf8"))?.[1] ?? "";
    const text = await window.run(async (vscode, example) => {
      const document = vscode.window.activeTextEditor?.document;
      const run = (0, eval)(`async (vscode, document) => { ${example} }`) as (
        ...args: unknown[]
      ) => Promise<void>;
      await run(vscode, document);
      return document?.getText();
    }, example);
    assert.equal(text, "retries = 5\n");
  });

  it("declares exactly the server's commands as tools", async () => {
    const table = JSON.parse(execFileSync(window.binary, ["tools"], { encoding: "utf8" })) as Record<
      string,
      string
    >[];
    const tools = await window.run((vscode) =>
      vscode.lm.tools
        .filter(({ tags }) => tags.includes("emend"))
        .map(({ name, inputSchema }) => [name, inputSchema]),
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
    assert.deepEqual(next.diagnostics, [
      { line: 3, severity: "error", message: "Trailing comma", source: "json" },
    ]);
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
    succeeds(
      await extension("multi_edit", { file_path, edits: [{ old_string: "draft", new_string: "final" }] }),
    );
    assert.equal(await window.run((vscode) => vscode.window.activeTextEditor?.document.getText()), "final");
  });

  it("opens a closed file for a rewrite, and takes it back with Undo Last Edit", async () => {
    const file = scene.file("old\n");
    const args = { file_path: file.path, new_content: "new\n", require_confirmation: false };
    succeeds(await agent.call("replace_file_contents", args), { applied_to: "buffer", saved: true });
    assert.equal(file.onDisk(), "new\n");
    await window.command("emend.undoLastEdit");
    assert.equal(file.onDisk(), "old\n");
  });

  it("moves and closes tabs with their files", async () => {
    const gone = await scene.file("1\n", "gone.txt").open();
    const moved = await scene.file("2\n", "old.txt").open();
    const operations = `*** Delete File: ${gone.path}\n*** Update File: ${moved.path}\n*** Move to: ${moved.path}.new`;
    const patch = `*** Begin Patch\n${operations}\n*** End Patch`;
    succeeds(await agent.call("apply_patch", { patch, require_confirmation: false }));
    await becomes(() => window.tabs(), ["old.txt.new"]);
    assert.equal(existsSync(gone.path), false);
    succeeds(await agent.call("undo"));
    assert.deepEqual([gone.onDisk(), moved.onDisk()], ["1\n", "2\n"]);
  });
}
