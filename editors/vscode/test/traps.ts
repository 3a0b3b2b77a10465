// Where VS Code reports success for an edit that it misplaced, cannot save, or never made.

import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { it } from "node:test";
import { fails, succeeds } from "./harness/callers";
import { becomes, eventually } from "./harness/eventually";
import { File } from "./harness/file";
import type { Scene } from "./harness/scene";

export function traps(scene: Scene): void {
  const { window, agent, extension } = scene;

  it("misplaces none of 200 edits against fast typing", async (test) => {
    const file = await scene.file("\nbelow <0>").open();
    await window.page.keyboard.press("Control+Home");
    const state = { typed: "", landed: 0, typing: true };
    const typing = (async () => {
      while (state.typing) {
        const key = "abcdefghi\n".charAt(state.typed.length % 10);
        await window.page.keyboard.type(key, { delay: 30 });
        state.typed += key;
      }
    })();
    try {
      for (let i = 0; i < 200; i++) {
        const args = file.replacing(`<${state.landed}>`, `<${state.landed + 1}>`, { save: "never" });
        const result = await agent.call("multi_edit", args);
        if (result.success) state.landed++;
        else fails(result, "CONFLICT");
      }
    } finally {
      state.typing = false;
      await typing;
    }
    test.diagnostic(`${state.landed} of 200 landed, against ${state.typed.length} keys`);
    await becomes(() => file.text(), `${state.typed}\nbelow <${state.landed}>`);
    assert.ok(state.landed >= 190);
  });

  it("changes 😀 to 😁, and keeps CRLF and the byte order mark", async () => {
    const file = await scene.file("\uFEFFa 😀\r\nb\r\n").open();
    succeeds(await agent.call("multi_edit", file.replacing("😀\nb", "😁\nnew\nb")), { saved: true });
    assert.equal(file.onDisk(), "\uFEFFa 😁\r\nnew\r\nb\r\n");
  });

  it("keeps the cursor through more than a thousand changes", async () => {
    const lines = Array.from({ length: 4000 }, (_, i) => (i % 2 ? "old" : `line ${i}`));
    const text = [...lines, ...Array<string>(50).fill("quiet"), ...lines].join("\n");
    const file = await scene.file(text).open();
    await window.run((vscode) => {
      const editor = vscode.window.activeTextEditor;
      if (editor) editor.selection = new vscode.Selection(4025, 2, 4025, 2);
    });
    const edits = [{ old_string: "old", new_string: "new", replace_all: true }];
    succeeds(await extension("multi_edit", { file_path: file.path, edits }));
    assert.equal(await file.text(), text.replaceAll("old", "new"));
    assert.equal(await window.run((vscode) => vscode.window.activeTextEditor?.selection.active.line), 4025);
  });

  it("refuses a read-only document, and changes no other", async () => {
    await window.configure("files.readonlyInclude", { "**/locked.txt": true });
    const locked = await scene.file("1\n", "locked.txt").open();
    const forSession = await scene.file("1\n").open();
    await window.command("workbench.action.files.setActiveEditorReadonlyInSession");
    const other = await scene.file("1\n").open();
    for (const file of [locked, forSession]) {
      const files = [other.replacing("1", "2"), file.replacing("1", "2")];
      fails(await extension("multi_edit_files", { files }), "PERMISSION_DENIED", /read-only/);
      assert.deepEqual([await other.text(), await file.text()], ["1\n", "1\n"]);
    }
  });

  it("refuses an undecodable document, whose save would destroy it", async () => {
    const file = await scene.file(Buffer.from("café = 1\n", "latin1")).open();
    fails(
      await agent.call("multi_edit", file.replacing("1", "2")),
      "INVALID_ENCODING",
      /Reopen with Encoding/,
    );
    assert.equal(file.onDisk("latin1"), "café = 1\n");
  });

  it("refuses an oversized document and an open notebook", async () => {
    const notebook = scene.file(
      '{"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 2}',
      "a.ipynb",
    );
    const huge = scene.file(`${"x".repeat(1023)}\n`.repeat(52 * 1024) + "end");
    for (const { path } of [notebook, huge]) {
      await window.run(
        (vscode, path) =>
          vscode.commands.executeCommand("vscode.open", vscode.Uri.file(path), { preview: false }),
        path,
      );
    }
    await eventually(async () => {
      fails(
        await agent.call("multi_edit", notebook.replacing("2", "3", { dry_run: true })),
        "EDITOR_REFUSED",
        /notebook/,
      );
    });
    fails(await agent.call("multi_edit", huge.replacing("end", "x")), "LIMIT_EXCEEDED", /50 MB/);
  });

  it("edits the buffer with the unsaved text, of a link and its target", async () => {
    const target = await scene.file("1\n").open();
    symlinkSync(target.path, `${target.path}.link`);
    const link = await new File(window, `${target.path}.link`).type("typed");
    succeeds(await agent.call("multi_edit", target.replacing("1", "2")), { saved: false });
    assert.deepEqual([await link.text(), await target.text()], ["2\ntyped", "1\n"]);
  });

  it("reads a clean document anew when its file has changed, with or without a tab", async () => {
    const [shown, tabless] = [await scene.file("old\n").open(), scene.file("old\n")];
    await window.run(
      (vscode, path) => vscode.workspace.openTextDocument(path).then(() => undefined),
      tabless.path,
    );
    for (const file of [shown, tabless]) {
      file.write("newer\n");
      succeeds(await agent.call("multi_edit", file.replacing("newer", "newest")), { saved: true });
      assert.equal(file.onDisk(), "newest\n");
    }
    assert.deepEqual(await window.prompts(), []);
  });
}
