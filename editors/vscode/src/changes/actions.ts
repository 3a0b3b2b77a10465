// The commands on changes. The server does the keeping and reverting.

import * as vscode from "vscode";
import type { Server } from "../server";
import { counted } from "../words";
import { fileOf, openDiff, serveBases } from "./diff";
import type { Changes, Target } from "./list";

export function registerChangeActions(server: Server, changes: Changes): vscode.Disposable {
  /** The view and the lenses name a target. A key, the palette and a title button mean the active file. */
  const onTarget =
    (run: (target: Target) => unknown) =>
    (...args: unknown[]) => {
      const [first] = args;
      if (first instanceof Object && "file" in first) return run(first as Target);
      // A row that is clicked while the view is being redrawn arrives as nothing.
      if (args.length > 0 && !(first instanceof vscode.Uri)) return undefined;
      const document = vscode.window.activeTextEditor?.document;
      const file = changes.of(first instanceof vscode.Uri ? first : document && fileOf(document));
      return file
        ? run({ file })
        : void vscode.window.showInformationMessage("No agent's change is left in this file.");
    };
  const commands: Record<string, (...args: unknown[]) => unknown> = {
    show: () => vscode.commands.executeCommand("emend.changes.focus"),
    diff: onTarget(openDiff),
    next: () => goToChange(changes, 1),
    previous: () => goToChange(changes, -1),
    keepAll: () => server.callAsUser("keep", { all: true }),
    revertAll: async () => (await confirmRevertAll(changes)) && server.callAsUser("revert", { all: true }),
  };
  for (const action of ["keep", "revert"]) {
    commands[action] = onTarget(({ file, hunk }) =>
      server.callAsUser(action, hunk ? { hunk_id: hunk.id } : { file_path: file.file_path, ...selectedLines() }),
    );
    commands[`${action}File`] = onTarget(({ file }) => server.callAsUser(action, { file_path: file.file_path }));
  }
  return vscode.Disposable.from(
    serveBases(server, changes),
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(`emend.changes.${name}`, run)),
  );
}

function selectedLines(): { line: number; end_line: number } {
  const { start, end } = vscode.window.activeTextEditor?.selection ?? new vscode.Range(0, 0, 0, 0);
  return { line: start.line + 1, end_line: end.line + 1 };
}

async function confirmRevertAll({ count, files }: Changes): Promise<boolean> {
  const question = `Revert ${counted(count, "change")} in ${counted(files.length, "file")}?`;
  const detail = 'Your own edits stay. "Emend: Undo an Edit" brings the changes back.';
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, "Revert All")) !== undefined;
}

/** Goes to the next or previous change, into the other files and round the end. */
async function goToChange(changes: Changes, direction: 1 | -1): Promise<void> {
  const { files } = changes;
  const editor = vscode.window.activeTextEditor;
  const activeFile = editor && changes.of(fileOf(editor.document));
  const stops = files.flatMap((file, index) => {
    const lines = file.hunks.length > 0 && !file.deleted ? file.hunks.map(({ line }) => line - 1) : [0];
    // A removal at the end of a file is past its last line, where no cursor can go.
    const lastLine = file === activeFile ? (editor?.document.lineCount ?? 1) - 1 : Infinity;
    return lines.map((line) => ({ file, index, line: Math.min(line, lastLine) }));
  });
  if (direction < 0) stops.reverse();
  const here = { index: activeFile ? files.indexOf(activeFile) : NaN, line: editor?.selection.active.line ?? 0 };
  const isAhead = ({ index, line }: typeof here) =>
    direction * (index === here.index ? line - here.line : index - here.index) > 0;
  const stop = stops.find(isAhead) ?? stops[0];
  if (!stop) return void vscode.window.showInformationMessage("No agent's change is left.");
  if (stop.file.deleted) return openDiff(stop);
  const selection = new vscode.Range(stop.line, 0, stop.line, 0);
  if (editor && stop.file === activeFile) {
    // It may be a diff, which should stay one.
    editor.selection = new vscode.Selection(selection.start, selection.start);
    editor.revealRange(selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  } else {
    await vscode.window.showTextDocument(vscode.Uri.parse(stop.file.uri), { selection });
  }
}
