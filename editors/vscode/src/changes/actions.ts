// The commands on changes. The server does the keeping and reverting.

import * as vscode from "vscode";
import type { Server } from "../server";
import { counted } from "../words";
import { fileOf, openDiff, serveBases } from "./diff";
import type { Changes, Target } from "./list";

export function registerChangeActions(server: Server, changes: Changes): vscode.Disposable {
  /** The view and the lenses name a target. A key, the palette and a title button mean the active file. */
  const targetOf = (argument: unknown): Target | undefined => {
    if (argument instanceof Object && "file" in argument) return argument as Target;
    const document = vscode.window.activeTextEditor?.document;
    const file = document && changes.of(fileOf(document));
    return file && { file };
  };
  const commands: Record<string, (argument: unknown) => unknown> = {
    show: () => vscode.commands.executeCommand("emend.changes.focus"),
    diff: (argument) => ifAny(targetOf(argument), openDiff),
    next: () => goToChange(changes, 1),
    previous: () => goToChange(changes, -1),
    keepAll: () => server.callAsUser("keep", { all: true }),
    revertAll: async () => (await confirmRevertAll(changes)) && server.callAsUser("revert", { all: true }),
  };
  for (const action of ["keep", "revert"]) {
    commands[action] = (argument) =>
      ifAny(targetOf(argument), ({ file, hunk }) =>
        server.callAsUser(action, hunk ? { hunk_id: hunk.id } : { file_path: file.file_path, ...selectedLines() }),
      );
    commands[`${action}File`] = (argument) =>
      ifAny(targetOf(argument), ({ file }) => server.callAsUser(action, { file_path: file.file_path }));
  }
  return vscode.Disposable.from(
    serveBases(server, changes),
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(`emend.changes.${name}`, run)),
  );
}

function ifAny(target: Target | undefined, run: (target: Target) => unknown): unknown {
  return target ? run(target) : void vscode.window.showInformationMessage("No agent's change is left in this file.");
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
