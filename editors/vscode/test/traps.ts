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

  const heading = "The heading\n\n\n\n";
  const manyLines = heading + Array.from({ length: 10_000 }, (_, i) => (i % 2 ? "old" : `line ${i}`)).join("\n");
  const everyOld = (file: File, new_string = "new") => ({
    file_path: file.path,
    edits: [{ old_string: "old", new_string, replace_all: true }],
  });

  // In the longer text, changes that add lines are joined into a few large ones.
  for (const emptyLines of [0, 20_000]) {
    it(`makes 5,000 changes above ${emptyLines} empty lines as one undo step, with the cursor in place`, async () => {
      const text = manyLines + "\n".repeat(emptyLines);
      const file = await scene.file(text).open();
      await window.command("cursorMove", { to: "up", value: 4999 + emptyLines });
      await becomes(() => window.cursor(), "file.txt:5005");
      succeeds(await extension("multi_edit", everyOld(file, "new\nadded")));
      assert.equal(await file.text(), text.replaceAll("old", "new\nadded"));
      await becomes(() => window.cursor(), "file.txt:7505");
      await window.page.keyboard.press("Control+z");
      await becomes(() => file.text(), text);
    });
  }

  it("makes several changes on each of a thousand lines, and keeps the cursor between two of them", async () => {
    const text = "old, stays, old\n".repeat(1000);
    const file = await scene.file(text).open();

    await window.run((vscode) => {
      const editor = vscode.window.activeTextEditor;
      if (editor) editor.selection = new vscode.Selection(500, 7, 500, 7);
    });
    succeeds(await extension("multi_edit", everyOld(file, "newer")));
    assert.equal(await file.text(), text.replaceAll("old", "newer"));
    await becomes(() => window.run((vscode) => vscode.window.activeTextEditor?.selection.active.character), 9);
  });

  it("makes 5,000 changes to a document that is not on screen", async () => {
    const file = await scene.file(manyLines).open();
    await scene.file("").open();
    succeeds(await extension("multi_edit", everyOld(file)));
    assert.equal(await file.text(), manyLines.replaceAll("old", "new"));
  });

  for (const [place, offset, typed] of [
    ["away from", 0, `#${manyLines}`],
    ["inside one of", `${heading}line 0\no`.length, manyLines.replace("old", "o#ld")],
  ] as const) {
    it(`loses no key that comes amid 5,000 changes, ${place} them`, async () => {
      const file = await scene.file(manyLines).open();
      await window.run((vscode, offset) => {
        const editor = vscode.window.activeTextEditor;
        if (!editor) return;
        const position = editor.document.positionAt(offset);
        editor.selection = new vscode.Selection(position, position);
        const listener = vscode.workspace.onDidChangeTextDocument(({ document }) => {
          if (document !== editor.document) return;
          listener.dispose();
          void vscode.commands.executeCommand("default:type", { text: "#" });
        });
      }, offset);
      succeeds(await extension("multi_edit", everyOld(file)));
      assert.equal(await file.text(), typed.replaceAll("old", "new"));
    });
  }

  it("takes 5,000 changes back when another document of the call is read-only", async () => {
    const locked = await scene.file("1\n").open();
    await window.command("workbench.action.files.setActiveEditorReadonlyInSession");
    const file = await scene.file(manyLines).open();
    const files = [everyOld(file), locked.replacing("1", "2")];
    fails(await extension("multi_edit_files", { files }), "PERMISSION_DENIED", /read-only/);
    assert.deepEqual([await file.text(), await locked.text()], [manyLines, "1\n"]);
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
    fails(await agent.call("multi_edit", file.replacing("1", "2")), "INVALID_ENCODING", /Reopen with Encoding/);
    assert.equal(file.onDisk("latin1"), "café = 1\n");
  });

  it("refuses an oversized document and an open notebook", async () => {
    const notebook = scene.file('{"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 2}', "a.ipynb");
    const huge = scene.file(`${"x".repeat(1023)}\n`.repeat(52 * 1024) + "end");
    for (const { path } of [notebook, huge]) {
      await window.run(
        (vscode, path) => vscode.commands.executeCommand("vscode.open", vscode.Uri.file(path), { preview: false }),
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
    await window.run((vscode, path) => vscode.workspace.openTextDocument(path).then(() => undefined), tabless.path);
    for (const file of [shown, tabless]) {
      file.write("newer\n");
      succeeds(await agent.call("multi_edit", file.replacing("newer", "newest")), { saved: true });
      assert.equal(file.onDisk(), "newest\n");
    }
    assert.deepEqual(await window.prompts(), []);
  });
}
