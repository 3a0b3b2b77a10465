// Making room for a review next to the user's work.

import * as vscode from "vscode";

/** A narrower diff shows under 60 characters of a line. */
const narrowestPixels = 700;
const [sideBySide, stacked] = [0, 1];

interface Group {
  size?: number;
  groups?: Group[];
}

interface Layout {
  orientation: number;
  groups: Group[];
}

/** Returns the column of an empty group: right of the user's if that is wide enough for a diff, else below them. */
export async function makeRoom(): Promise<vscode.ViewColumn> {
  const emptyColumn = () => vscode.window.tabGroups.all.findLast(({ tabs }) => tabs.length === 0)?.viewColumn;
  if (emptyColumn() === undefined) {
    const layout = await currentLayout();
    // The window's width is told only as the size of groups that stand side by side.
    await addGroup(layout, sideBySide);
    const width = (await currentLayout()).groups.at(-1)?.size ?? 0;
    if (width < narrowestPixels) await addGroup(layout, stacked);
  }
  return emptyColumn() ?? vscode.ViewColumn.Beside;
}

function currentLayout(): Thenable<Layout> {
  return vscode.commands.executeCommand<Layout>("vscode.getEditorLayout");
}

/** Unlike the commands that split, this one leaves the active group and the keyboard as they are. */
async function addGroup(layout: Layout, orientation: number): Promise<void> {
  const existing = layout.orientation === orientation ? layout.groups : [{ groups: layout.groups, size: 1 }];
  const average = existing.reduce((sum, { size = 1 }) => sum + size, 0) / existing.length;
  // The note takes several lines of a review's height.
  const size = orientation === stacked ? 1.5 * average : average;
  await vscode.commands.executeCommand("vscode.setEditorLayout", { orientation, groups: [...existing, { size }] });
}
