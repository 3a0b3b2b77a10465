// emend/diagnostics: what the window's other language servers say of a document.

import * as vscode from "vscode";
import type { Mirror, Notify } from "./mirror";
import type { DiagnosticsRequest, DocumentDiagnostics } from "./protocol";
import { tabsOf } from "./tabs";

const severities = ["error", "warning", "info", "hint"] as const;

/** VS Code checks these by itself, in documents that have a tab. */
const builtInLanguages = /^(jsonc?|(java|type)script(react)?|s?css|less)$/;

export class Diagnostics implements vscode.Disposable {
  /** No API says what checks a language, so these are the ones that have been seen to get diagnostics. */
  private readonly checkedLanguages = new Set<string>();
  private watching = false;
  private readonly listener = vscode.languages.onDidChangeDiagnostics(({ uris }) => this.published(uris));

  constructor(
    private readonly mirror: Mirror,
    private readonly notify: Notify,
  ) {
    this.published(vscode.languages.getDiagnostics().map(([uri]) => uri));
  }

  dispose(): void {
    this.listener.dispose();
  }

  report({ uris, watch }: DiagnosticsRequest): DocumentDiagnostics[] {
    this.watching = watch === true;
    return uris.map((uri) => ({
      uri,
      checked: this.isChecked(vscode.Uri.parse(uri)),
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

  private isChecked(uri: vscode.Uri): boolean {
    const language = this.mirror.document(uri)?.languageId ?? "";
    return builtInLanguages.test(language) ? tabsOf(uri).length > 0 : this.checkedLanguages.has(language);
  }

  private published(uris: readonly vscode.Uri[]): void {
    for (const uri of uris) {
      const language = this.mirror.document(uri)?.languageId;
      if (language && vscode.languages.getDiagnostics(uri).length > 0) this.checkedLanguages.add(language);
    }
    if (this.watching) void this.notify("emend/didChangeDiagnostics", { uris: uris.map(String) });
  }
}
