// The disk is the document without the user's unsaved typing.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { it } from "node:test";
import { fails, has, type Result, succeeds } from "./harness/callers";
import { becomes, eventually } from "./harness/eventually";
import { moving, patchOf } from "./harness/patch";
import type { Scene } from "./harness/scene";

export function dirtyDocuments(scene: Scene): void {
  const { window, agent } = scene;
  const [before, after] = ["one\n\n\nend\n", "first\n\n\nend\n"];
  const onDisk = { saved: false, on_disk: true };
  const noPrompt = async () => assert.deepEqual(await window.prompts(), []);
  const editBesideTyping = async () => {
    const file = await scene.file(before).type("typed");
    succeeds(await agent.call("multi_edit", file.replacing("one", "first")), onDisk);
    return file;
  };

  const applyReviewed = async (operation: string) => {
    const result = agent.call("apply_patch", patchOf([operation]));
    await scene.review.shown();
    await window.command("emend.review.accept");
    succeeds(await result);
  };

  const callers = { MCP: agent.call, "command line": scene.commandLine, tool: scene.callers.tool };
  for (const [route, call] of Object.entries(callers)) {
    it(`a rename over eight files from the ${route} compiles at once, and the typing stays unsaved`, async () => {
      const source = "package p\n\nfunc Old() {}\n\n// End.\n";
      const file = await scene.file(source, "p.go").type("not Go yet");
      file.sibling("go.mod").write("module p\n");
      const users = [1, 2, 3, 4, 5, 6, 7].map((i) => file.sibling(`use${i}.go`).write(`package p\n\nvar _ = Old\n`));
      const files = [file, ...users].map((each) => each.replacing("Old", "Renamed"));
      succeeds(await call("multi_edit_files", { files }));
      execFileSync("go", ["build", "."], { cwd: file.folder });
      const renamed = source.replace("Old", "Renamed");
      assert.deepEqual(await file.state(), [`${renamed}not Go yet`, renamed, true]);

      await window.page.keyboard.press("Control+z");
      await becomes(() => file.text(), `${source}not Go yet`);
      await window.page.keyboard.press("Control+y");
      await becomes(() => file.text(), `${renamed}not Go yet`);
      await file.save();
      assert.equal(file.onDisk(), `${renamed}not Go yet`);
      await noPrompt();
    });
  }

  it("keeps the agent's edit through Revert File, and goes on from there", async () => {
    const file = await editBesideTyping();
    await window.command("workbench.action.files.revert");
    await becomes(() => file.state(), [after, after, false]);
    await file.type("again");
    succeeds(await agent.call("multi_edit", file.replacing("first", "1")), onDisk);
    assert.deepEqual(await file.state(), ["1\n\n\nend\nagain", "1\n\n\nend\n", true]);
  });

  it("undoes on the disk too", async () => {
    const file = await editBesideTyping();
    succeeds(await agent.call("multi_edit", file.replacing("first", "the second")), onDisk);
    succeeds(await agent.call("undo"), onDisk);
    assert.deepEqual(await file.state(), [`${after}typed`, after, true]);
    await file.save();
    await noPrompt();
  });

  it("takes the typing along to a file's new name, unsaved", async () => {
    const file = await scene.file(before, "old.txt").type("typed");
    const moved = file.sibling("new.txt");
    const operation = `${moving(file, moved)}\n@@\n-one\n+first`;
    await applyReviewed(operation);
    await becomes(() => window.tabs(), ["new.txt"]);
    assert.deepEqual([await moved.state(), existsSync(file.path)], [[`${after}typed`, after, true], false]);
    await window.page.keyboard.type("!");
    await becomes(() => moved.text(), `${after}typed!`);
    succeeds(await agent.call("multi_edit", moved.replacing("first", "1")), onDisk);
    await moved.save();
    assert.equal(moved.onDisk(), "1\n\n\nend\ntyped!");
    await noPrompt();
  });

  it("moves a dirty document in the background without disturbing the active one", async () => {
    const file = await scene.file(before, "old.txt").type("typed");
    const active = await scene.file("", "active.txt").open();
    const moved = file.sibling("new.txt");
    await applyReviewed(moving(file, moved));
    await becomes(() => window.tabs(), ["new.txt", "active.txt"]);
    await window.page.keyboard.type("here");
    await becomes(() => active.text(), "here");
    assert.deepEqual(await moved.state(), [`${before}typed`, before, true]);
  });

  for (const [name, encode] of Object.entries({
    CRLF: (text: string) => Buffer.from(text.replaceAll("\n", "\r\n")),
    "a byte order mark": (text: string) => Buffer.from(`\uFEFF${text}`),
    "UTF-16": (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le"),
  })) {
    it(`keeps ${name}`, async () => {
      const file = await scene.file(encode(before)).type("typed");
      succeeds(await agent.call("multi_edit", file.replacing("one", "café\nfirst")), onDisk);
      assert.deepEqual(readFileSync(file.path), encode(`café\n${after}`));
      await file.save();
      assert.deepEqual(readFileSync(file.path), encode(`café\n${after}typed`));
      await noPrompt();
    });
  }

  it("lets auto save write both without a prompt", () =>
    window.withSetting("files.autoSave", "onFocusChange", async () => {
      const file = await editBesideTyping();
      await scene.file("").open();
      await becomes(() => file.state(), [`${after}typed`, `${after}typed`, false]);
      await noPrompt();
    }));

  it("does not take the user's save for another program's write, while they go on typing", async () => {
    const file = await scene.file(before).type("typed");
    // The edit is sent at the start of the save, and a key follows at its end.
    const result = await window.run(
      async (vscode, args) => {
        const edited = new Promise<Result>((resolve) => {
          const listener = vscode.workspace.onWillSaveTextDocument(() => {
            listener.dispose();
            resolve(vscode.commands.executeCommand<Result>("emend.multi_edit", args));
            setImmediate(() => void vscode.commands.executeCommand("default:type", { text: "!" }));
          });
        });
        await vscode.window.activeTextEditor?.document.save();
        return edited;
      },
      file.replacing("one", "first", { save: "if_clean" }),
    );
    succeeds(result);
    await becomes(() => file.text(), `${after}typed!`);
    assert.match(file.onDisk(), /^first[^]*typed/);
    await file.save();
    await noPrompt();
  });

  it("asks nothing of a save that starts between the edit of the document and that of its file", async () => {
    const file = await scene.file(before).type("typed");
    await window.run((vscode) => {
      const listener = vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (!contentChanges.some(({ text }) => text === "first")) return;
        listener.dispose();
        void document.save();
      });
    });
    succeeds(await agent.call("multi_edit", file.replacing("one", "first")));
    await becomes(() => file.state(), [`${after}typed`, `${after}typed`, false]);
    await noPrompt();
  });

  it("lets format on save run without a prompt", () =>
    window.withSetting("editor.formatOnSave", true, async () => {
      const file = await scene.file("a {\n    top: 0;\n}\n\n\nb {}\n", "style.css").type("i>u{}");
      succeeds(await agent.call("multi_edit", file.replacing("top: 0", "left:100px")), onDisk);
      await window.page.locator(".squiggly-warning").first().waitFor(); // The CSS server has started.
      await file.save();
      assert.match(file.onDisk(), /left: 100px[^]*i>u \{\}/);
      await noPrompt();
    }));

  it("leaves the document alone when the disk cannot be written", async (test) => {
    const long = `${"x".repeat(200_000)}\n${before}`;
    const file = await scene.file(long).type("typed");
    const limitFileSize = (bytes: string) =>
      execFileSync("prlimit", ["--pid", String(window.servers()[0]), `--fsize=${bytes}:`]);
    limitFileSize("100000");
    test.after(() => limitFileSize("unlimited"));
    const { message } = has(await agent.call("multi_edit", file.replacing("one", "first")), { success: false });
    assert.match(String(message), /too large/);
    assert.deepEqual(await file.state(), [`${long}typed`, long, true]);
  });

  it("keeps a change that touches the typing off the disk, and tells both sides", async () => {
    const file = await scene.file(before).type("typed");
    const result = succeeds(await agent.call("multi_edit", file.replacing("typed", "typo")), { on_disk: false });
    assert.match(JSON.stringify(result), /save/);
    assert.deepEqual(await file.state(), [`${before}typo`, before, true]);
    await window.notification(file.name);
  });

  it("merges an outside write to other lines, as one undo step with the cursor in place", async () => {
    const file = await scene.file(before).type("typed");
    file.write(`new\n${after}`);
    succeeds(await agent.call("read_file", { file_path: file.path }));
    assert.deepEqual(await file.state(), [`new\n${after}typed`, `new\n${after}`, true]);
    await becomes(() => window.cursor(), "file.txt:6");
    await window.page.keyboard.press("Control+z");
    await becomes(() => file.text(), `${before}typed`);
    await window.page.keyboard.press("Control+y");
    await file.save();
    assert.equal(file.onDisk(), `new\n${after}typed`);
    await noPrompt();
  });

  it("merges no outside write to the same lines, tells both sides, and leaves VS Code's prompt", async () => {
    const file = await scene.file("one\n\n\nend").type(" typed");
    file.write("one\n\n\nthe other end");
    fails(await agent.call("multi_edit", file.replacing("one", "first")), "CONFLICT");
    await window.notification(file.name);
    await window.page.keyboard.press("Control+s");
    await window.notification("content of the file is newer");
    assert.deepEqual(await file.state(), ["one\n\n\nend typed", "one\n\n\nthe other end", true]);
  });

  it("leaves VS Code's prompt when the file has changed again since the merge", async () => {
    const file = await editBesideTyping();
    file.write(`more\n${after}`);
    await window.page.keyboard.press("Control+s");
    await window.notification("content of the file is newer");
    assert.equal(file.onDisk(), `more\n${after}`);
  });

  it("puts the file's time right when the save fails", async () => {
    const file = await editBesideTyping();
    const { mtimeMs } = statSync(file.path);
    // At the last moment, a file takes the place of the folder.
    await window.run((vscode, path) => {
      const [{ fs }, folder] = [vscode.workspace, vscode.Uri.file(path)];
      const listener = vscode.workspace.onWillSaveTextDocument((event) => {
        listener.dispose();
        event.waitUntil(
          fs.rename(folder, vscode.Uri.file(`${path}.away`)).then(() => fs.writeFile(folder, Buffer.of())),
        );
      });
    }, file.folder);
    await window.page.keyboard.press("Control+s");
    await window.notification("Failed to save");
    rmSync(file.folder);
    renameSync(`${file.folder}.away`, file.folder);
    await eventually(() => assert.ok(statSync(file.path).mtimeMs > mtimeMs - 2, "the file still looks old"));
    assert.deepEqual(await file.state(), [`${after}typed`, after, true]);
  });
}
