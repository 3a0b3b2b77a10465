// A file of a test, as the user and the disk see it.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { becomes } from "./eventually";
import type { Window } from "./window";

export class File {
  constructor(
    private readonly window: Window,
    readonly path: string,
  ) {}

  get folder(): string {
    return dirname(this.path);
  }

  get name(): string {
    return basename(this.path);
  }

  write(content: string | Buffer): this {
    mkdirSync(dirname(this.path), { recursive: true });
    writeFileSync(this.path, content);
    return this;
  }

  onDisk(encoding: BufferEncoding = "utf8"): string {
    return readFileSync(this.path, encoding);
  }

  /** Opens the file in the first group, with the keyboard, at the end of its text. */
  async open(): Promise<this> {
    await this.window.run(async (vscode, path) => {
      const document = await vscode.workspace.openTextDocument(path);
      const end = document.lineAt(document.lineCount - 1).range.end;
      const selection = new vscode.Range(end, end);
      await vscode.window.showTextDocument(document, {
        preview: false,
        viewColumn: vscode.ViewColumn.One,
        selection,
      });
    }, this.path);
    return this;
  }

  /** Types at the end of the file with real keys, and leaves it unsaved. */
  async type(keys: string): Promise<this> {
    await this.open();
    const before = await this.text();
    await this.window.page.keyboard.type(keys);
    await becomes(() => this.text(), before + keys);
    return this;
  }

  async text(): Promise<string> {
    return (await this.document()).text;
  }

  async isDirty(): Promise<boolean> {
    return (await this.document()).dirty;
  }

  /** Saves with Ctrl+S, and waits until that has succeeded. */
  async save(): Promise<void> {
    await this.open();
    await this.window.page.keyboard.press("Control+s");
    await becomes(() => this.isDirty(), false);
  }

  /** The text in the document, the text on disk, and whether the document is dirty. */
  async state(): Promise<[string, string, boolean]> {
    const { text, dirty } = await this.document();
    return [text, this.onDisk(), dirty];
  }

  /** Another file of the same folder. */
  sibling(name: string): File {
    return new File(this.window, join(dirname(this.path), name));
  }

  /** The arguments of multi_edit for one replacement. */
  replacing(old_string: string, new_string: string, options: object = {}): object {
    return { file_path: this.path, edits: [{ old_string, new_string }], ...options };
  }

  private document(): Promise<{ text: string; dirty: boolean }> {
    return this.window.run((vscode, path) => {
      const document = vscode.workspace.textDocuments.find(({ uri }) => uri.scheme === "file" && uri.fsPath === path);
      if (!document) throw new Error(`${path} is not open`);
      return { text: document.getText(), dirty: document.isDirty };
    }, this.path);
  }
}
