// One VS Code window in Chromium, with the extension host at the other end of a socket.

import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type Server, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Browser, chromium, type Locator, type Page } from "playwright-core";
import type * as vscode from "vscode";
import { createMessageConnection, type MessageConnection } from "vscode-jsonrpc/node";
import { inTime, patienceMs } from "./eventually";
import { findProgram } from "./programs";
import { type CodeServer, startCodeServer } from "./server";

export type Api = typeof vscode;

const startMs = 4 * patienceMs;

export class Window {
  /** Its name needs escaping in a URI. */
  readonly folder: string;
  readonly secondFolder: string;
  readonly outside: string;
  readonly home: string;
  page!: Page;
  private driver!: MessageConnection;
  private server?: CodeServer;
  private browser?: Browser;

  constructor(
    private readonly root = realpathSync(mkdtempSync(join(tmpdir(), "emend-code-"))),
    private readonly drivers: Server = createServer(),
  ) {
    this.folder = join(root, "my café");
    this.secondFolder = join(root, "second");
    this.outside = join(root, "outside");
    this.home = join(root, "emend");
  }

  get installed(): string {
    return this.server?.installed ?? "";
  }

  /** The server inside the installed package. */
  get binary(): string {
    return join(this.installed, "bin", "emend");
  }

  /** The process ids of the servers that run, which name their sockets. */
  servers(): number[] {
    return readdirSync(join(this.home, "editors"))
      .filter((name) => name.endsWith(".sock"))
      .map((name) => parseInt(name));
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
    await this.show(`workspace=${encodeURIComponent(workspace)}`);
  }

  /** Opens a second window on the first folder. Closing its page closes it. */
  async openAnother(): Promise<Window> {
    const other = new Window(this.root, this.drivers);
    [other.server, other.browser] = [this.server, this.browser];
    await other.show(`folder=${encodeURIComponent(this.folder)}`);
    return other;
  }

  /** By the command, which stores the open tabs first; the browser's own reload may lose the newest. */
  reload(): Promise<void> {
    return this.load(() =>
      this.run(
        (vscode) => void setTimeout(() => void vscode.commands.executeCommand("workbench.action.reloadWindow"), 100),
      ),
    );
  }

  /** Whether VS Code has backed up this unsaved text, which it does a second after the last change. */
  hasBackup(text: string): boolean {
    return readdirSync(join(this.root, "data", "User", "Backups"), { recursive: true, withFileTypes: true }).some(
      (entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name), "utf8").endsWith(text),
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
    const answer = this.driver.sendRequest<{ value: Value }>("run", { source: work.toString(), args });
    return (await inTime(answer, JSON.stringify(args).slice(0, 200))).value;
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
    return this.run((vscode) => vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.map(({ label }) => label)));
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

  /** Runs with a user setting changed. */
  async withSetting(name: string, value: unknown, work: () => Promise<void>): Promise<void> {
    const before = await this.run(
      (vscode, name) => vscode.workspace.getConfiguration().inspect(name)?.globalValue,
      name,
    );
    await this.configure(name, value);
    await work().finally(() => this.configure(name, before ?? null));
  }

  /** Waits for a notification with these words, and returns it. */
  async notification(words: string | RegExp): Promise<Locator> {
    const notification = this.page.locator(".notification-list-item", { hasText: words }).first();
    await notification.waitFor();
    return notification;
  }

  /** The file name and the line, from 1, of the cursor. */
  cursor(): Promise<string> {
    return this.run((vscode) => {
      const { document, selection } = vscode.window.activeTextEditor ?? {};
      return `${document?.uri.path.split("/").at(-1) ?? ""}:${(selection?.active.line ?? -1) + 1}`;
    });
  }

  private async show(query: string): Promise<void> {
    if (!this.browser || !this.server) throw new Error("VS Code has not started");
    const url = `${this.server.url}?${query}`;
    this.page = await this.browser.newPage({ viewport: { width: 1400, height: 800 } });
    this.page.setDefaultTimeout(patienceMs);
    this.page.on("dialog", (dialog) => void dialog.accept());
    await this.load(() => this.page.goto(url, { timeout: startMs }));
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
