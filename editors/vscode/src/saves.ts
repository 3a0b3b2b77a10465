// Keeps the user's saves and emend's writes of the same file apart. With auto save they often meet.

import * as vscode from "vscode";
import { untilEvent } from "./waiting";

/** No event tells of a failed save. */
const savePatienceMs = 2000;
/** VS Code lets an extension hold a save up for 1.5 s. */
const writePatienceMs = 1000;

export class Saves implements vscode.Disposable {
  private readonly running = new Map<string, Promise<unknown>>();
  private readonly expectedWrites = new Map<string, Promise<unknown>>();
  private readonly written = new vscode.EventEmitter<string>();
  private readonly listener = vscode.workspace.onWillSaveTextDocument((event) => this.willSave(event));

  /** The callback runs at the last moment before VS Code writes a file. */
  constructor(private readonly beforeWrite: (uri: vscode.Uri) => void) {}

  dispose(): void {
    this.listener.dispose();
  }

  /** Until a save has ended, the server would take it for a write by another program. */
  inProgress(uri: vscode.Uri): Promise<unknown> | undefined {
    return this.running.get(uri.toString());
  }

  /** The server writes a dirty document's file just after it has edited the document. A save waits for that. */
  expectWrite(uri: vscode.Uri): void {
    const key = uri.toString();
    track(
      this.expectedWrites,
      key,
      untilEvent(this.written.event, (fired) => fired === key, writePatienceMs),
    );
  }

  /** The expected write has happened, or will not. */
  release(uri: vscode.Uri): void {
    this.written.fire(uri.toString());
  }

  private willSave(event: vscode.TextDocumentWillSaveEvent): void {
    const { document } = event;
    const key = document.uri.toString();
    track(
      this.running,
      key,
      untilEvent(vscode.workspace.onDidSaveTextDocument, (saved) => saved === document, savePatienceMs),
    );
    event.waitUntil(Promise.resolve(this.expectedWrites.get(key)).then(() => this.beforeWrite(document.uri)));
  }
}

/** Keeps a promise in a map until it settles. */
function track(promises: Map<string, Promise<unknown>>, key: string, promise: Promise<unknown>): void {
  promises.set(key, promise);
  void promise.then(() => promises.get(key) === promise && promises.delete(key));
}
