// "Undo an Edit": says what each recent transaction changed, and takes back the one that the user picks.

import * as vscode from "vscode";
import type { Transaction } from "./protocol";
import type { Server } from "./server";
import { lineCounts, oneLine } from "./words";

const confirmationMs = 5000;

export async function undoEdit(server: Server): Promise<void> {
  const history = await server.callAsUser("history", { limit: 50 });
  if (!history.success) return;
  // An undo is left out: to take it back is a redo, and Enter would then go back and forth.
  const undoable = (history.transactions ?? []).filter(({ state, undoes }) => !state && !undoes);
  if (undoable.length === 0) {
    void vscode.window.showInformationMessage("Emend has no edit to undo here.");
    return;
  }
  const picked = await vscode.window.showQuickPick(undoable.map(itemOf), {
    title: "Undo an edit, in all its files",
    placeHolder: "The latest is first. Your own later work stays.",
    matchOnDescription: true,
    matchOnDetail: true,
  });
  if (!picked) return;
  const { success } = await server.callAsUser("undo", { transaction_id: picked.id });
  if (success) vscode.window.setStatusBarMessage(`Emend undid: ${picked.label}`, confirmationMs);
}

function itemOf({ id, time, command, agent, explanation, files }: Transaction): vscode.QuickPickItem & { id: string } {
  const changed = files.map((file) => `${vscode.workspace.asRelativePath(file.file_path)} ${lineCounts(file)}`);
  return {
    id,
    label: oneLine(explanation?.trim() ? explanation : command),
    description: oneLine([agent, new Date(time).toLocaleString()].filter(Boolean).join(", ")),
    detail: oneLine(changed.join(", "), 200),
  };
}
