// A window with its callers.

import { join, resolve } from "node:path";
import { Agent, asExtension, asLanguageModel, onCommandLine } from "./callers";
import { becomes } from "./eventually";
import { File } from "./file";
import { Review } from "./review";
import { Window } from "./window";

export class Scene {
  readonly window = new Window();
  readonly review = new Review(this.window);
  readonly agent = new Agent();
  readonly extension = asExtension(this.window);
  readonly callers = { extension: this.extension, tool: asLanguageModel(this.window), MCP: this.agent.call };
  readonly commandLine = onCommandLine(this.window);
  private files = 0;

  async open(): Promise<void> {
    await this.window.open();
    await this.agent.connect(this.window);
  }

  async close(): Promise<void> {
    await this.agent.close();
    await this.window.close();
  }

  /** A new file in a folder of its own, since VS Code keeps a closed document for minutes. */
  file(content: string | Buffer, name = "file.txt", folder = this.window.folder): File {
    return new File(this.window, resolve(join(folder, String(++this.files)), name)).write(content);
  }

  /** Closes every editor without saving, and keeps every change. */
  async clear(): Promise<void> {
    await this.window.command("emend.review.reject");
    await this.window.page.keyboard.press("Escape");
    await becomes(async () => {
      if ((await this.window.tabs()).length > 0)
        await this.window.command("workbench.action.revertAndCloseActiveEditor");
      return this.window.tabs();
    }, []);
    await this.window.command("emend.changes.keepAll");
    await this.window.command("notifications.clearAll");
  }
}
