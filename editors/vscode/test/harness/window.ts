// One VS Code window in Chromium, with the extension host at the other end of a socket.

import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type Server, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Browser, chromium, type Page } from "playwright-core";
import type * as vscode from "vscode";
import { createMessageConnection, type MessageConnection } from "vscode-jsonrpc/node";
import { patienceMs } from "./eventually";
import { findProgram } from "./programs";
import { type CodeServer, startCodeServer } from "./server";

export type Api = typeof vscode;

const startMs = 4 * patienceMs;

export class Window {
  private readonly root = realpathSync(mkdtempSync(join(tmpdir(), "emend-code-")));
  /** Its name needs escaping in a URI. */
  readonly folder = join(this.root, "my café");
  readonly secondFolder = join(this.root, "second");
  readonly outside = join(this.root, "outside");
  readonly home = join(this.root, "emend");
  readonly logs = join(this.root, "data", "logs");
  page!: Page;
  private readonly drivers: Server = createServer();
  private driver!: MessageConnection;
  private server?: CodeServer;
  private browser?: Browser;

  get installed(): string {
    return this.server?.installed ?? "";
  }

  /** The server inside the installed package. */
  get binary(): string {
    return join(this.installed, "bin", "emend");
  }

  async open(): Promise<void> {
    const folders = [this.folder, this.secondFolder];
    for (const folder of [...folders, this.outside]) mkdirSync(folder);
    const workspace = join(this.root, "project.code-workspace");
    writeFileSync(workspace, JSON.stringify({ folders: folders.map((path) => ({ path })) }));
    const socket = join(this.root, "driver.sock");
    this.drivers.listen(socket);
    this.server = await startCodeServer(this.root, { EMEND_HOME: this.home, DRIVER_SOCKET: socket });

    this.browser = await chromium.launch({
      executablePath: findProgram("CHROMIUM", "chromium"),
      // Nothing but loopback is reachable. Routing requests through Playwright would turn off the cache.
      args: ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    });
    this.page = await this.browser.newPage({ viewport: { width: 1400, height: 800 } });
    this.page.setDefaultTimeout(patienceMs);
    this.page.on("dialog", (dialog) => void dialog.accept());
    const url = `${this.server.url}?workspace=${encodeURIComponent(workspace)}`;
    await this.load(() => this.page.goto(url, { timeout: startMs }));
  }

  /** By the command, which stores the open tabs first; the browser's own reload may lose the newest. */
  reload(): Promise<void> {
    return this.load(() =>
      this.run(
        (vscode) =>
          void setTimeout(() => void vscode.commands.executeCommand("workbench.action.reloadWindow"), 100),
      ),
    );
  }

  async close(): Promise<void> {
    await this.browser?.close();
    this.server?.stop();
    this.drivers.close();
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }

  /** Runs a function in the extension host. It travels as text, so it sees its arguments only. */
  async run<Args extends unknown[], Value>(
    work: (vscode: Api, ...args: Args) => Value | Thenable<Value>,
    ...args: Args
  ): Promise<Value> {
    return (await this.driver.sendRequest<{ value: Value }>("run", { source: work.toString(), args })).value;
  }

  command<Value>(id: string, ...args: unknown[]): Promise<Value> {
    return this.run((vscode, id, args) => vscode.commands.executeCommand<Value>(id, ...args), id, args);
  }

  /** Changes a user setting, or with null removes it. */
  configure(name: string, value: unknown): Promise<void> {
    return this.run(
      (vscode, name, value) => vscode.workspace.getConfiguration().update(name, value ?? undefined, true),
      name,
      value,
    );
  }

  /** The labels of all tabs. */
  tabs(): Promise<string[]> {
    return this.run((vscode) =>
      vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.map(({ label }) => label)),
    );
  }

  /** The notifications and dialogs on show. */
  prompts(): Promise<string[]> {
    return this.page.locator(".notification-list-item-message, .monaco-dialog-box").allInnerTexts();
  }

  status(): Promise<string> {
    return this.page
      .locator('[id="emend.emend.status"]')
      .innerText()
      .then((text) => text.trim());
  }

  private async load(navigate: () => Promise<unknown>): Promise<void> {
    const [connected] = await Promise.all([
      once(this.drivers, "connection", { signal: AbortSignal.timeout(startMs) }),
      navigate(),
    ]);
    const socket = (connected as [Socket])[0].unref();
    const driver = createMessageConnection(socket, socket);
    driver.onClose(() => driver.dispose());
    driver.listen();
    this.driver = driver;
    await this.command("emend.status", {});
  }
}
