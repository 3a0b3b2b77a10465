// Changes in the text itself: marks in the gutter, and Keep and Revert above each hunk.

import * as vscode from "vscode";
import type { Hunk } from "../protocol";
import { setContext } from "../waiting";
import { authorOf, type Changes, linesOf } from "./list";

/** Each lens is a line of its own in the editor's layout, and thousands freeze it. */
const mostLenses = 200;

export function showMarks(changes: Changes): vscode.Disposable {
  // Violet, since git's marks for the user's own changes are green, blue and red.
  const color = new vscode.ThemeColor("emend.change");
  const lines = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("emend.changeBackground"),
    overviewRulerColor: color,
    overviewRulerLane: vscode.OverviewRulerLane.Center,
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
  });
  // An icon takes the place where a click sets a breakpoint, so only a hunk's first line has one.
  const [written, removed] = [gutterIcon("M8 3l5 5-5 5-5-5z"), gutterIcon("M3 0h10L8 7z")];

  const draw = (editors: readonly vscode.TextEditor[]) => {
    for (const editor of editors) {
      // The sides of a diff have no column, and colours of their own.
      if (editor.viewColumn === undefined) continue;
      const hunks = changes.of(editor.document.uri)?.hunks ?? [];
      const withText = hunks.filter((hunk) => hunk.new !== "");
      editor.setDecorations(
        lines,
        withText.map((hunk) => rangeOf(editor.document, hunk)),
      );
      editor.setDecorations(written, withText.map(startOf));
      editor.setDecorations(removed, hunks.filter((hunk) => hunk.new === "").map(startOf));
    }
  };
  const publishContext = () =>
    void setContext("activeFileChanged", changes.of(vscode.window.activeTextEditor?.document.uri) !== undefined);
  const lensesChanged = new vscode.EventEmitter<void>();

  return vscode.Disposable.from(
    lines,
    written,
    removed,
    changes.onDidChange(() => {
      draw(vscode.window.visibleTextEditors);
      lensesChanged.fire();
      publishContext();
    }),
    vscode.window.onDidChangeVisibleTextEditors(draw),
    vscode.window.onDidChangeActiveTextEditor(publishContext),
    vscode.window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => {
      if ((changes.of(textEditor.document.uri)?.hunks.length ?? 0) > mostLenses) lensesChanged.fire();
    }),
    vscode.languages.registerCodeLensProvider(
      { scheme: "file" },
      { onDidChangeCodeLenses: lensesChanged.event, provideCodeLenses: (document) => lensesOf(changes, document) },
    ),
  );
}

function lensesOf(changes: Changes, document: vscode.TextDocument): vscode.CodeLens[] {
  const file = changes.of(document.uri);
  if (!file) return [];
  const editor = vscode.window.visibleTextEditors.find((each) => each.document === document);
  const top = editor?.visibleRanges[0]?.start.line ?? 0;
  const above = file.hunks.filter(({ line }) => line < top).length;
  const start = Math.max(Math.min(above - mostLenses / 4, file.hunks.length - mostLenses), 0);
  return file.hunks.slice(start, start + mostLenses).flatMap((hunk) => {
    const range = document.validateRange(startOf(hunk));
    const lens = (title: string, action: string, tooltip: string) =>
      new vscode.CodeLens(range, { title, tooltip, command: `emend.changes.${action}`, arguments: [{ file, hunk }] });
    return [
      lens("Keep", "keep", "Keep this change"),
      lens("Revert", "revert", "Take this change back"),
      lens(authorOf(hunk) || "Diff", "diff", "Show what was here before"),
    ];
  });
}

function gutterIcon(path: string): vscode.TextEditorDecorationType {
  // An image cannot take a theme's colour. This one shows on both light and dark.
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><path d="${path}" fill="#a371f7"/></svg>`;
  return vscode.window.createTextEditorDecorationType({
    gutterIconPath: vscode.Uri.parse(`data:image/svg+xml;base64,${Buffer.from(svg).toString("base64")}`),
    gutterIconSize: "14px",
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
  });
}

function startOf({ line }: Hunk): vscode.Range {
  return new vscode.Range(line - 1, 0, line - 1, 0);
}

function rangeOf(document: vscode.TextDocument, hunk: Hunk): vscode.Range {
  const { first, last } = linesOf(hunk);
  return document.validateRange(new vscode.Range(first, 0, last, Number.MAX_SAFE_INTEGER));
}
