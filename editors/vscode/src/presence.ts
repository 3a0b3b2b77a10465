// Where the user is: in which window, so that reviews come to it, and in which file, so that "fix this" works.

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { isEditable, type Notify } from "./mirror";
import type { Active } from "./protocol";
import { tabsOf } from "./tabs";

const focusIntervalMs = 3000;
const longestSelection = 20_000;

/** Marks the window's terminals, and returns the mark. It stays the same across reloads, as terminals live on. */
export function markTerminals({ workspaceState, environmentVariableCollection }: vscode.ExtensionContext): string {
  const id = workspaceState.get<string>("terminalId") ?? randomUUID();
  void workspaceState.update("terminalId", id);
  environmentVariableCollection.description = "Sends the reviews of agents in this terminal to this window";
  environmentVariableCollection.replace("EMEND_EDITOR", id);
  return id;
}

export class Presence implements vscode.Disposable {
  private reportedAt = 0;
  /** A terminal among the editors leaves no text editor active, and this is the one before it. */
  private lastEditor: vscode.TextEditor | undefined;
  private readonly listeners = vscode.Disposable.from(
    vscode.window.onDidChangeWindowState(({ focused }) => this.report(focused)),
    vscode.window.onDidChangeActiveTextEditor((editor) => this.noteEditor(editor)),
    vscode.window.onDidChangeTextEditorSelection(({ kind }) => {
      const byUser = kind !== undefined && vscode.window.state.focused;
      if (byUser && Date.now() - this.reportedAt > focusIntervalMs) this.report(true);
    }),
  );

  constructor(private readonly notify: Notify) {
    this.noteEditor(vscode.window.activeTextEditor);
    if (vscode.window.state.focused) this.report(true);
  }

  dispose(): void {
    this.listeners.dispose();
  }

  active(): Active | null {
    if (!this.lastEditor || tabsOf(this.lastEditor.document.uri).length === 0) return null;
    const { document, selection } = this.lastEditor;
    const { start, end } = selection;
    // A selection of whole lines ends at the start of the next.
    const endLine = end.character === 0 && end.line > start.line ? end.line : end.line + 1;
    const text = document.getText(selection).slice(0, longestSelection);
    return { uri: document.uri.toString(), line: start.line + 1, endLine, selection: text };
  }

  private noteEditor(editor: vscode.TextEditor | undefined): void {
    if (editor && isEditable(editor.document.uri)) this.lastEditor = editor;
  }

  private report(focused: boolean): void {
    this.reportedAt = Date.now();
    void this.notify(focused ? "emend/didFocus" : "emend/didBlur", {});
  }
}
