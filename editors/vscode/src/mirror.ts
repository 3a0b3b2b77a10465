import * as vscode from "vscode";
import { allTabs, editedBy } from "./tabs";

/** The version of a file that is announced without its text. VS Code counts from 1. */
export const placeholderVersion = 0;

type Notify = (method: string, params: object) => Promise<void>;

/**
 * Tells the server of every file that the window holds, and of each change to it.
 *
 * The language client's own synchronisation knows text documents only. A notebook, an oversized
 * file and a tab that is not loaded yet have none, and the server would write behind their backs;
 * here they are announced as placeholders with no text.
 */
export class Mirror implements vscode.Disposable {
  private readonly held = new Map<string, vscode.TextDocument | "placeholder">();
  private readonly released = new Set<string>();
  private readonly listeners: vscode.Disposable[];
  private lastSent = Promise.resolve();

  constructor(private readonly notify: Notify) {
    this.listeners = [
      vscode.workspace.onDidOpenTextDocument((document) => this.hold(document)),
      vscode.workspace.onDidChangeTextDocument((event) => this.changed(event)),
      vscode.workspace.onDidSaveTextDocument((document) => this.saved(document)),
      vscode.workspace.onDidCloseTextDocument((document) => this.closed(document)),
      vscode.workspace.onDidOpenNotebookDocument(() => this.updatePlaceholders()),
      vscode.workspace.onDidCloseNotebookDocument(() => this.updatePlaceholders()),
      vscode.window.tabGroups.onDidChangeTabs((event) => this.tabsChanged(event)),
    ];
    for (const document of vscode.workspace.textDocuments) this.hold(document);
    this.updatePlaceholders();
  }

  dispose(): void {
    for (const listener of this.listeners) listener.dispose();
  }

  holds(uri: vscode.Uri): boolean {
    return this.held.has(uri.toString());
  }

  document(uri: vscode.Uri): vscode.TextDocument | undefined {
    const held = this.held.get(uri.toString());
    return held === "placeholder" ? undefined : held;
  }

  /** Resolves when every change so far is on its way, ahead of any answer that follows. */
  flush(): Promise<void> {
    return this.lastSent;
  }

  /** Announces a document, if the server does not have it yet. */
  hold(document: vscode.TextDocument): void {
    const uri = document.uri.toString();
    const held = this.held.get(uri);
    if (held === document || !isEditable(document.uri)) return;
    this.held.set(uri, document);
    this.released.delete(uri);
    if (held) this.resend(document.uri);
    else this.open(uri, document.languageId, document.version, document.getText());
  }

  /** Reports a file as closed until it is used again: VS Code keeps documents for minutes after their files. */
  release(uri: vscode.Uri): void {
    this.released.add(uri.toString());
    this.close(uri.toString());
  }

  resend(uri: vscode.Uri): void {
    const document = this.document(uri);
    this.send("didChange", {
      textDocument: { uri: uri.toString(), version: document?.version ?? placeholderVersion },
      contentChanges: [{ text: document?.getText() ?? "" }],
    });
  }

  private changed({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    if (contentChanges.length === 0) return;
    if (this.document(document.uri) !== document) {
      this.hold(document);
      return;
    }
    this.send("didChange", {
      textDocument: { uri: document.uri.toString(), version: document.version },
      contentChanges: contentChanges.map(({ range: { start, end }, text }) => ({
        range: { start: plain(start), end: plain(end) },
        text,
      })),
    });
  }

  private saved({ uri }: vscode.TextDocument): void {
    if (this.document(uri)) this.send("didSave", { textDocument: { uri: uri.toString() } });
  }

  private closed(document: vscode.TextDocument): void {
    // A change of language is reported as a close, but the document lives on.
    if (!document.isClosed || !isEditable(document.uri)) return;
    this.released.delete(document.uri.toString());
    this.close(document.uri.toString());
    this.updatePlaceholders();
  }

  private tabsChanged({ opened, closed }: vscode.TabChangeEvent): void {
    for (const tab of opened) {
      const uri = editedBy(tab);
      if (uri) this.released.delete(uri.toString());
    }
    if (opened.length + closed.length > 0) this.updatePlaceholders();
  }

  private updatePlaceholders(): void {
    const shown = [...allTabs().map(editedBy), ...vscode.workspace.notebookDocuments.map(({ uri }) => uri)];
    const wanted = new Set(shown.filter((uri) => uri && isEditable(uri)).map(String));
    for (const [uri, held] of this.held) {
      if (held === "placeholder" && !wanted.has(uri)) this.close(uri);
    }
    for (const uri of wanted) {
      if (this.held.has(uri) || this.released.has(uri)) continue;
      this.held.set(uri, "placeholder");
      this.open(uri, "plaintext", placeholderVersion, "");
    }
  }

  private open(uri: string, languageId: string, version: number, text: string): void {
    this.send("didOpen", { textDocument: { uri, languageId, version, text } });
  }

  private close(uri: string): void {
    if (this.held.delete(uri)) this.send("didClose", { textDocument: { uri } });
  }

  private send(event: string, params: object): void {
    // A send fails only when the server has gone, and the next one gets a new mirror.
    this.lastSent = this.notify(`textDocument/${event}`, params).catch(() => undefined);
  }
}

function isEditable({ scheme }: vscode.Uri): boolean {
  return scheme === "file" || scheme === "untitled";
}

function plain({ line, character }: vscode.Position): { line: number; character: number } {
  return { line, character };
}
