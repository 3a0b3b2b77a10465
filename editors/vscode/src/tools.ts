// The server's commands, for other extensions and for language models.

import * as vscode from "vscode";
import type { Server } from "./server";

/** An entry of the manifest's languageModelTools, which packaging generates from the server's table. */
export interface Tool {
  name: string;
  displayName: string;
  inputSchema: { properties?: Record<string, unknown> };
}

/** Makes each command `emend.NAME` for extensions and `emend_NAME` for language models. */
export function registerTools(server: Server, tools: Tool[]): vscode.Disposable[] {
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
    async invoke({ input, toolInvocationToken }, token) {
      const chat = chatOf(toolInvocationToken);
      const caller = { caller: `chat ${chat ?? ""}`, agent: "VS Code chat", shared: chat === undefined, page: true };
      // VS Code does not hold the input to its schema; the server does.
      const { page, ...result } = await server.call(command, [{ ...defaults, ...input }, caller], token);
      // A model has no use for a WorkspaceEdit, and would pay for each token of it.
      const fields = JSON.stringify({ ...result, applied_edit: undefined, workspace_edit: undefined });
      const parts = page ? [fields, page] : [fields];
      return new vscode.LanguageModelToolResult(parts.map((text) => new vscode.LanguageModelTextPart(text)));
    },
  };
}

/** The token is opaque in the API, but names its chat in one of two ways. Without either, chats count as one. */
function chatOf(token: unknown): string | undefined {
  const { sessionResource, sessionId } = (token ?? {}) as { sessionResource?: unknown; sessionId?: unknown };
  if (sessionResource instanceof vscode.Uri) return sessionResource.toString();
  return typeof sessionId === "string" ? sessionId : undefined;
}
