import { access, constants, stat } from "node:fs/promises";
import * as vscode from "vscode";

const anyoneMayWrite = 0o222;

/** Whether the document could not be saved. VS Code would accept an edit to it all the same. */
export async function isReadOnly(document: vscode.TextDocument): Promise<boolean> {
  if (document.isUntitled) return false;
  if (matches(document, "readonlyInclude") && !matches(document, "readonlyExclude")) return true;
  try {
    const { fsPath } = document.uri;
    // The mode is asked too, because access lets root write anything.
    const [{ mode }] = await Promise.all([stat(fsPath), access(fsPath, constants.W_OK)]);
    return (mode & anyoneMayWrite) === 0;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ENOENT";
  }
}

// As VS Code does, try each glob on the path within the folder and on the absolute path.
function matches(document: vscode.TextDocument, setting: string): boolean {
  const globs = vscode.workspace.getConfiguration("files", document.uri).get<object>(setting, {});
  const folder = vscode.workspace.getWorkspaceFolder(document.uri);
  const filters = Object.entries(globs)
    .filter(([, enabled]) => enabled)
    .flatMap(([glob]) => (folder ? [glob, new vscode.RelativePattern(folder, glob)] : [glob]))
    .map((pattern) => ({ pattern }));
  return vscode.languages.match(filters, document) > 0;
}
