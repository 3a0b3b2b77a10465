// emend/diagnostics: what the window's other language servers say of a document.

import * as vscode from "vscode";
import type { DiagnosticsRequest, DocumentDiagnostics } from "./protocol";
import { untilEvent } from "./waiting";

/** Servers publish in rounds, syntax before types; this much silence ends them. */
const settleMs = 400;
const severities = ["error", "warning", "info", "hint"] as const;

export class Diagnostics implements vscode.Disposable {
  /** Documents that have changed since their diagnostics were published. */
  private readonly outdated = new Set<string>();
  private readonly listeners = vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.length > 0) this.outdated.add(document.uri.toString());
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => this.outdated.delete(uri.toString())),
    vscode.languages.onDidChangeDiagnostics(({ uris }) => {
      for (const uri of uris) this.outdated.delete(uri.toString());
    }),
  );

  dispose(): void {
    this.listeners.dispose();
  }

  async report({ uris, waitMs }: DiagnosticsRequest): Promise<DocumentDiagnostics[]> {
    if (waitMs > 0) await this.settled(new Set(uris.map((uri) => vscode.Uri.parse(uri).toString())), waitMs);
    return uris.map((uri) => ({
      uri,
      diagnostics: vscode.languages
        .getDiagnostics(vscode.Uri.parse(uri))
        .map(({ range, severity, message, source }) => ({
          line: range.start.line + 1,
          severity: severities[severity],
          message,
          source,
        })),
    }));
  }

  private async settled(uris: Set<string>, waitMs: number): Promise<void> {
    const deadline = Date.now() + waitMs;
    const published: vscode.Event<unknown> = (listener) =>
      vscode.languages.onDidChangeDiagnostics((event) => {
        if (event.uris.some((uri) => uris.has(uri.toString()))) listener(event);
      });
    await untilEvent(published, () => ![...uris].some((uri) => this.outdated.has(uri)), waitMs);
    for (let noisy = true; noisy && Date.now() < deadline;) {
      noisy = await nextEvent(published, Math.min(settleMs, deadline - Date.now()));
    }
  }
}

function nextEvent(event: vscode.Event<unknown>, timeoutMs: number): Promise<boolean> {
  let checks = 0;
  return untilEvent(event, () => checks++ > 0, timeoutMs);
}
