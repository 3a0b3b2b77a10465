import assert from "node:assert/strict";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { fails, succeeds } from "./harness/callers";
import { becomes, eventually } from "./harness/eventually";
import type { Scene } from "./harness/scene";

export function lifecycle(scene: Scene): void {
  const { window, review, agent, extension } = scene;
  /** The process ids of this window's servers, which name their sockets. */
  const servers = () =>
    readdirSync(join(window.home, "editors"))
      .filter((name) => name.endsWith(".sock"))
      .map((name) => parseInt(name));

  it("restarts a crashed server, which sees the unsaved text, and logs it", async () => {
    const file = await scene.file("one\n").type("typed");
    const [server] = servers();
    assert.deepEqual(servers(), [server]);
    process.kill(Number(server), "SIGKILL");
    await eventually(async () => {
      succeeds(await agent.call("read_file", { file_path: file.path }), { content: "one\ntyped" });
    });
    await window.command("emend.showLog");
    await window.page.locator(".output-view").getByText("restart").first().waitFor();
    await window.command("workbench.action.closePanel");
  });

  it("takes policy from the user's settings and never from the workspace", async () => {
    const file = scene.file("one\n", ".env");
    const read = () => extension("read_file", { file_path: file.path });
    mkdirSync(join(window.folder, ".vscode"));
    writeFileSync(join(window.folder, ".vscode", "settings.json"), '{"emend.allow": ["**"]}');
    await window.command("emend.restart");
    fails(await read(), "PROTECTED_PATH");
    await window.configure("emend.allow", ["**/.env"]);
    await eventually(async () => succeeds(await read()));
    await window.configure("emend.allow", null);
    await eventually(async () => fails(await read(), "PROTECTED_PATH"));
  });

  it("keeps its server when the settings that it gets stay the same", async () => {
    const before = servers();
    await window.configure("editor.cursorBlinking", "solid");
    succeeds(await extension("status", {}));
    assert.deepEqual(servers(), before);
  });

  it("leaves no orphan after a reload in mid-review", async () => {
    const file = await scene.file("one\n").open();
    const result = agent.call("multi_edit", file.replacing("one", "two", { require_confirmation: true }));
    await review.shown();
    await window.reload();
    assert.equal((await result).success, false);
    await becomes(() => window.tabs(), [file.name]);
    await eventually(() => assert.equal(servers().length, 1));
    assert.equal(file.onDisk(), "one\n");
  });
}
