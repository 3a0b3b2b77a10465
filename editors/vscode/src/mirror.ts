import { readFile } from "node:fs/promises";
import * as vscode from "vscode";
import type { Baselines } from "./baselines";
import { allTabs, editedBy, isDirty } from "./tabs";
import { decode, replacementCharacter, withLineEnding } from "./text";
import { roundTrip } from "./waiting";

/** The version of a file that is announced without its text. VS Code counts from 1. */
export const placeholderVersion = 0;

export type Notify = (method: string, params: object) => Promise<void>;

interface Held {
  document: vscode.TextDocument;
  openedVersion: number;
  /** Whether the text has ever had U+FFFD. Knowing this spares each edit a search of a large text. */
  hadReplacementCharacter: boolean;
  /** Set while the last change looks like a reload. The first key in a clean document does too, for a moment. */
  reloading?: Promise<void>;
}

/**
 * Tells the server of every file that the window holds, and of each change to it.
 *
 * The language client's own synchronisation knows text documents only. A notebook, an oversized
 * file and a tab that is not loaded yet have none, and the server would write behind their backs;
 * here they are announced as placeholders with no text.
 */
export class Mirror implements vscode.Disposable {
  private readonly held = new Map<string, Held>();
  private readonly placeholders = new Set<string>();
  private readonly listeners: vscode.Disposable[];
  private lastSent = Promise.resolve();
  private lastSave = Promise.resolve();

  constructor(
    private readonly notify: Notify,
    private readonly baselines: Baselines,
  ) {
    this.listeners = [
      vscode.workspace.onDidOpenTextDocument((document) => this.hold(document)),
      vscode.workspace.onDidChangeTextDocument((event) => this.changed(event)),
      vscode.workspace.onDidSaveTextDocument((document) => this.saved(document)),
      vscode.workspace.onDidCloseTextDocument((document) => this.closed(document)),
      vscode.workspace.onDidOpenNotebookDocument(() => this.updatePlaceholders()),
      vscode.workspace.onDidCloseNotebookDocument(() => this.updatePlaceholders()),
      vscode.window.tabGroups.onDidChangeTabs(({ opened, closed }) => {
        if (opened.length + closed.length > 0) this.updatePlaceholders();
      }),
    ];
    for (const document of vscode.workspace.textDocuments) this.hold(document);
    this.updatePlaceholders();
  }

  dispose(): void {
    for (const listener of this.listeners) listener.dispose();
  }

  holds(uri: vscode.Uri): boolean {
    return this.held.has(uri.toString()) || this.placeholders.has(uri.toString());
  }

  document(uri: vscode.Uri): vscode.TextDocument | undefined {
    return this.held.get(uri.toString())?.document;
  }

  mayBeUndecoded({ uri }: vscode.TextDocument): boolean {
    return this.held.get(uri.toString())?.hadReplacementCharacter === true;
  }

  /** Resolves when all that has happened to these documents is on its way, ahead of any answer that follows. */
  async flush(uris: vscode.Uri[]): Promise<void> {
    await Promise.all(uris.flatMap((uri) => this.baselines.saves.inProgress(uri) ?? []));
    await Promise.all(uris.flatMap((uri) => this.held.get(uri.toString())?.reloading ?? []));
    await this.lastSave;
    await this.lastSent;
  }

  /** Announces a document, if the server does not have it yet. */
  hold(document: vscode.TextDocument): void {
    if (this.document(document.uri) !== document && isEditable(document.uri)) this.open(document);
  }

  resend(uri: vscode.Uri): void {
    const document = this.document(uri);
    this.send("didChange", {
      textDocument: { uri: uri.toString(), version: document?.version ?? placeholderVersion },
      contentChanges: [{ text: document?.getText() ?? "" }],
    });
  }

  /** Reports that the document's text is what its file was loaded as. */
  loaded({ uri }: vscode.TextDocument): void {
    const held = this.held.get(uri.toString());
    if (held) held.reloading = undefined;
    this.baselines.agreed(uri);
    this.send("didSave", { textDocument: { uri: uri.toString() }, emend: { loaded: true } });
  }

  private open(document: vscode.TextDocument): void {
    const { languageId, version } = document;
    const [uri, text, dirty] = [document.uri.toString(), document.getText(), document.isDirty];
    if (!dirty) this.baselines.agreed(document.uri);
    else if (!this.baselines.has(document.uri)) this.baselines.restored(document);
    this.placeholders.delete(uri);
    this.held.set(uri, {
      document,
      openedVersion: version,
      hadReplacementCharacter: text.includes(replacementCharacter),
    });
    this.send("didOpen", {
      textDocument: { uri, languageId, version, text },
      emend: dirty ? { dirty, changedOnDisk: this.baselines.changedOnDisk(document.uri) } : undefined,
    });
  }

  private changed({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    const held = this.held.get(document.uri.toString());
    if (held?.document !== document) return;
    if (contentChanges.length > 0) {
      // No dirty flag has followed the change before this one.
      if (held.reloading) this.loaded(document);
      held.hadReplacementCharacter ||= contentChanges.some(({ text }) => text.includes(replacementCharacter));
      this.send("didChange", {
        textDocument: { uri: document.uri.toString(), version: document.version },
        contentChanges: contentChanges.map(({ range: { start, end }, text }) => ({
          range: { start: plain(start), end: plain(end) },
          text,
        })),
      });
    }
    if (document.isDirty) this.becameDirty(held);
    else this.awaitDirtyFlag(held);
  }

  private becameDirty(held: Held): void {
    const { document } = held;
    held.reloading = undefined;
    this.baselines.store();
    if (document.version !== held.openedVersion) return;
    // It is dirty with no change, so the text that it opened with was a backup of unsaved work.
    this.baselines.restored(document);
    this.open(document);
  }

  // No event tells of a reload or a revert. They are the changes after which a document stays clean.
  private awaitDirtyFlag(held: Held): void {
    const reloading = roundTrip().then(() => {
      if (held.reloading === reloading) this.loaded(held.document);
    });
    held.reloading = reloading;
  }

  private saved(document: vscode.TextDocument): void {
    const { uri } = document;
    const held = this.held.get(uri.toString());
    if (!held) return;
    held.reloading = undefined;
    this.baselines.agreed(uri);
    const send = (text?: string) => this.send("didSave", { textDocument: { uri: uri.toString() }, text });
    // If the user typed during the save, only the file has the text that was saved.
    if (isDirty(uri, document)) this.lastSave = savedText(document).then(send, () => undefined);
    else send();
  }

  private closed(document: vscode.TextDocument): void {
    // A change of language is reported as a close, but the document lives on.
    const held = this.held.get(document.uri.toString());
    if (!document.isClosed || !held) return;
    held.reloading = undefined;
    this.held.delete(document.uri.toString());
    this.baselines.forget(document.uri);
    this.send("didClose", { textDocument: { uri: document.uri.toString() } });
    this.updatePlaceholders();
  }

  private updatePlaceholders(): void {
    const shown = [...allTabs().map(editedBy), ...vscode.workspace.notebookDocuments.map(({ uri }) => uri)];
    const wanted = new Set(shown.filter((uri) => uri && isEditable(uri)).map(String));
    for (const uri of this.placeholders) {
      if (wanted.has(uri)) continue;
      this.placeholders.delete(uri);
      this.send("didClose", { textDocument: { uri } });
    }
    for (const uri of wanted) {
      if (this.held.has(uri) || this.placeholders.has(uri)) continue;
      this.placeholders.add(uri);
      this.send("didOpen", { textDocument: { uri, languageId: "plaintext", version: placeholderVersion, text: "" } });
    }
  }

  private send(event: string, params: object): void {
    this.lastSent = this.notify(`textDocument/${event}`, params);
  }
}

export function isEditable({ scheme }: vscode.Uri): boolean {
  return scheme === "file" || scheme === "untitled";
}

async function savedText({ uri, encoding, eol }: vscode.TextDocument): Promise<string> {
  return withLineEnding(await decode(await readFile(uri.fsPath), encoding), eol);
}

function plain({ line, character }: vscode.Position): { line: number; character: number } {
  return { line, character };
}
