// The view of the changed files, each with its hunks.

import { posix } from "node:path";
import * as vscode from "vscode";
import type { ChangedFile, Hunk } from "../protocol";
import { setContext } from "../waiting";
import { counted, lineCounts, oneLine } from "../words";
import { authorOf, type Changes, type Target } from "./list";

export function showTree(changes: Changes): vscode.Disposable {
  const view = vscode.window.createTreeView<Target>("emend.changes", {
    treeDataProvider: {
      onDidChangeTreeData: changes.onDidChange,
      getChildren: (parent) =>
        parent
          ? parent.file.hunks.map((hunk) => ({ file: parent.file, hunk }))
          : changes.files.map((file) => ({ file })),
      getTreeItem(target) {
        const item = target.hunk ? hunkItem(target.file, target.hunk) : fileItem(target.file);
        item.command = { command: "emend.changes.diff", title: "Open Diff", arguments: [target] };
        return item;
      },
    },
  });
  const updateCount = () => {
    const { count } = changes;
    view.badge = { value: count, tooltip: counted(count, "change") };
    void setContext("hasChanges", count > 0);
  };
  return vscode.Disposable.from(view, changes.onDidChange(updateCount));
}

function fileItem(file: ChangedFile): vscode.TreeItem {
  const folder = posix.dirname(file.label);
  const { Collapsed, None } = vscode.TreeItemCollapsibleState;
  const counts = [kindOf(file), lineCounts(file)].filter(Boolean).join(" ");
  return Object.assign(new vscode.TreeItem(posix.basename(file.label)), {
    id: file.uri,
    description: folder === "." ? counts : `${counts} · ${folder}`,
    tooltip: file.moved_from
      ? `${file.label}, moved from ${vscode.workspace.asRelativePath(file.moved_from)}`
      : file.label,
    resourceUri: vscode.Uri.parse(file.uri),
    iconPath: vscode.ThemeIcon.File,
    contextValue: "file",
    collapsibleState: file.hunks.length > 0 && !file.deleted ? Collapsed : None,
  });
}

function kindOf({ created, deleted, moved_from }: ChangedFile): string {
  if (moved_from) return "moved";
  if (deleted) return "deleted";
  return created ? "new" : "";
}

function hunkItem(file: ChangedFile, hunk: Hunk): vscode.TreeItem {
  const [firstLine = ""] = (hunk.new || hunk.old).trim().split("\n", 1);
  return Object.assign(new vscode.TreeItem(`${hunk.line}: ${oneLine(firstLine)}`), {
    id: `${file.uri} ${hunk.id}`,
    description: authorOf(hunk),
    tooltip: [hunk.caller, hunk.explanation].filter(Boolean).join("\n"),
    iconPath: new vscode.ThemeIcon(iconOf(hunk)),
    contextValue: "hunk",
  });
}

function iconOf(hunk: Hunk): string {
  if (hunk.new === "") return "diff-removed";
  return hunk.old === "" ? "diff-added" : "diff-modified";
}
