// The ways in which an agent reaches the window.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { patienceMs } from "./eventually";
import type { Window } from "./window";

export interface Result {
  success: boolean;
  error_code?: string;
  message?: string;
  [field: string]: unknown;
}

export type Call = (name: string, args?: object) => Promise<Result>;

export function asExtension(window: Window): Call {
  return (name, args = {}) => window.command<Result>(`emend.${name}`, args);
}

/** The JSON fields come first. The numbered text of read_file is a second part, here called `page`. */
function resultOf([fields = "", page]: string[]): Result {
  return { ...(JSON.parse(fields) as Result), page };
}

export function onCommandLine(window: Window): Call {
  return async (name, args = {}) => {
    const running = promisify(execFile)(window.binary, ["call", name, "-"], {
      cwd: window.folder,
      timeout: 2 * patienceMs,
      env: { EMEND_HOME: window.home },
    });
    running.child.stdin?.end(JSON.stringify(args));
    const { stdout } = await running.catch((refusal: unknown) => refusal as { stdout: string });
    return resultOf([stdout]);
  };
}

export function asLanguageModel(window: Window): Call {
  return async (name, input = {}) => {
    const parts = await window.run(
      async (vscode, tool, input) => {
        const { content } = await vscode.lm.invokeTool(tool, { input, toolInvocationToken: undefined });
        return content.map((part) => (part as { value: string }).value);
      },
      `emend_${name}`,
      input,
    );
    return resultOf(parts);
  };
}

/** A request in the chat view's current chat, to a participant that calls the tool. */
export function inChat(window: Window): Call {
  return async (name, input = {}) => {
    const text = await window.run(
      async (vscode, tool, input) => {
        const answered = new Promise<string>((resolve) => {
          const participant = vscode.chat.createChatParticipant("tests.chat", async (request) => {
            const { toolInvocationToken } = request as { toolInvocationToken: undefined }; // Its type is opaque.
            const { content } = await vscode.lm.invokeTool(tool, { input, toolInvocationToken });
            setTimeout(() => {
              participant.dispose();
              resolve((content[0] as { value: string }).value);
            });
          });
        });
        await vscode.commands.executeCommand("workbench.action.chat.open", { query: "go", mode: "ask" });
        return answered;
      },
      `emend_${name}`,
      input,
    );
    return resultOf([text]);
  };
}

/** A terminal agent: the reference MCP client on the packaged server's bridge. */
export class Agent {
  private readonly client = new Client({ name: "agent", version: "1" });

  connect({ binary, folder, home }: Window, environment = {}): Promise<void> {
    return this.client.connect(
      new StdioClientTransport({
        command: binary,
        args: ["mcp", "--root", folder],
        env: { EMEND_HOME: home, ...environment },
      }),
    );
  }

  close(): Promise<void> {
    return this.client.close();
  }

  readonly call = async (name: string, args: object = {}, signal?: AbortSignal): Promise<Result> => {
    const { content } = await this.client.callTool({ name, arguments: { ...args } }, undefined, {
      signal,
      timeout: 2 * patienceMs,
    });
    return resultOf((content as { text: string }[]).map(({ text }) => text));
  };
}

/** Asserts some fields of a result, and shows all of it if they differ. */
export function has(result: Result, fields: Partial<Result>): Result {
  for (const [name, value] of Object.entries(fields)) {
    assert.deepEqual(result[name], value, `${name} is not ${JSON.stringify(value)} in ${JSON.stringify(result)}`);
  }
  return result;
}

export function succeeds(result: Result, fields: Partial<Result> = {}): Result {
  return has(result, { success: true, ...fields });
}

export function fails(result: Result, error_code: string, cause = /./): Result {
  has(result, { success: false, error_code });
  assert.match(result.message ?? "", cause);
  return result;
}
