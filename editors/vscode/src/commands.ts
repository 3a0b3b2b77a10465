// The server's commands, for other extensions, for language models and for the user.

import * as vscode from "vscode";
import type { Result } from "./protocol";
import type { Server } from "./server";

/** An entry of the manifest's languageModelTools, which packaging generates from the server's table. */
export interface Tool {
  name: string;
  displayName: string;
  inputSchema: { properties?: Record<string, unknown> };
}

/** Makes each command `emend.NAME` for extensions and `emend_NAME` for language models. */
export function registerCommands(server: Server, tools: Tool[]): vscode.Disposable[] {
  return tools.flatMap((tool) => {
    const command = tool.name.replace("_", ".");
    return [
      vscode.commands.registerCommand(command, (...args: unknown[]) => server.call(command, args)),
      vscode.lm.registerTool(tool.name, languageModelTool(server, command, tool)),
    ];
  });
}

function languageModelTool(server: Server, command: string, tool: Tool): vscode.LanguageModelTool<object> {
  // An agent's next step is a build, which reads the disk.
  const defaults = tool.inputSchema.properties?.save ? { save: "if_clean" } : {};
  return {
    // No confirmationMessages: where the user must be asked, the server's review asks.
    prepareInvocation: () => ({ invocationMessage: tool.displayName }),
    async invoke({ input }, token) {
      // VS Code does not hold the input to its schema; the server does.
      const result = await server.call(
        command,
        [{ ...defaults, ...input }, { caller: "language-model" }],
        token,
      );
      // A model has no use for a WorkspaceEdit, and would pay for each token of it.
      const text = JSON.stringify({ ...result, applied_edit: undefined, workspace_edit: undefined });
      return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(text)]);
    },
  };
}

const confirmationMs = 5000;

export async function undoLastEdit(server: Server): Promise<void> {
  const result = await server.call("emend.undo", [{ save: "if_clean" }, { caller: "user" }]);
  if (result.success) {
    vscode.window.setStatusBarMessage(`Emend undid the last edit to ${subjectOf(result)}`, confirmationMs);
  } else if (result.error_code !== "USER_REJECTED" && result.error_code !== "USER_CORRECTED") {
    void vscode.window.showWarningMessage(`Emend undid nothing: ${withoutLinks(result.message ?? "")}`);
  }
}

function subjectOf({ file_path, files_edited }: Result): string {
  if (file_path) return vscode.workspace.asRelativePath(file_path).replaceAll("$(", "\\$(");
  return files_edited === 1 ? "1 file" : `${files_edited ?? 0} files`;
}

/** A notification turns [label](command:…) into a link, and messages quote agents' file names. */
function withoutLinks(text: string): string {
  return text.replaceAll("](", "] (");
}
