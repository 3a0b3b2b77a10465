import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { fails, has, succeeds } from "./harness/callers";
import { becomes, eventually } from "./harness/eventually";
import type { Scene } from "./harness/scene";

export function lifecycle(scene: Scene): void {
  const { window, review, agent, extension } = scene;
  const servers = () => window.servers();
  const setInWorkspace = (settings: object) => {
    mkdirSync(join(window.folder, ".vscode"), { recursive: true });
    writeFileSync(join(window.folder, ".vscode", "settings.json"), JSON.stringify(settings));
  };

  it("restarts a crashed server, which sees the unsaved text, and logs it", async () => {
    const file = await scene.file("one\n").type("typed");
    const [server] = servers();
    assert.deepEqual(servers(), [server]);
    process.kill(Number(server), "SIGKILL");
    await eventually(async () => {
      assert.match(String(succeeds(await agent.call("read_file", { file_path: file.path })).page), /typed/);
    });
    await window.command("emend.showLog");
    await window.page.locator(".output-view").getByText("restart").first().waitFor();
    await window.command("workbench.action.closePanel");
  });

  it("takes policy from the user's settings and never from the workspace", async () => {
    const file = scene.file("one\n", ".env");
    const read = () => extension("read_file", { file_path: file.path });
    setInWorkspace({ "emend.allow": ["**"] });
    await window.command("emend.restart");
    fails(await read(), "PROTECTED_PATH");
    await window.configure("emend.allow", ["**/.env"]);
    await eventually(async () => succeeds(await read()));
    await window.configure("emend.allow", null);
    await eventually(async () => fails(await read(), "PROTECTED_PATH"));
  });

  it("keeps its server when a workspace's settings change", async () => {
    const before = servers();
    setInWorkspace({ "emend.protect": ["*.txt"], "editor.tabSize": 7 });
    const tabSize = () =>
      window.run(
        (vscode, path) => vscode.workspace.getConfiguration("editor", vscode.Uri.file(path)).get("tabSize"),
        window.folder,
      );
    await becomes(tabSize, 7);
    succeeds(await extension("status", {}));
    assert.deepEqual(servers(), before);
  });

  it("cancels a review when the server restarts, and keeps the user's edits to it", async () => {
    const result = agent.call(
      "multi_edit",
      scene.file("one\n").replacing("one", "two", { require_confirmation: true }),
    );
    await review.type("mine");
    await window.command("emend.restart");
    has(await result, { error_code: "CANCELLED", retryable: true });
    assert.equal(await review.recover(/server stopped/), "two\nmine");
  });

  it("cancels a review at a reload, keeps the user's edits to it, and leaves no orphan", async () => {
    const file = await scene.file("one\n").open();
    const result = agent.call("multi_edit", file.replacing("one", "two", { require_confirmation: true }));
    await review.type("mine");
    await window.reload();
    has(await result, { error_code: "CANCELLED", retryable: true });
    await becomes(() => window.tabs(), [file.name]);
    assert.equal(await review.recover(/ended with its window/), "two\nmine");
    await eventually(() => assert.equal(servers().length, 1));
    assert.equal(file.onDisk(), "one\n");
  });
}
