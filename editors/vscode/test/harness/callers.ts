// The three ways in which an agent reaches the window.

import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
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

export function asLanguageModel(window: Window): Call {
  return async (name, input = {}) => {
    const text = await window.run(
      async (vscode, tool, input) => {
        const { content } = await vscode.lm.invokeTool(tool, { input, toolInvocationToken: undefined });
        return (content[0] as { value: string }).value;
      },
      `emend_${name}`,
      input,
    );
    return JSON.parse(text) as Result;
  };
}

/** A terminal agent: the reference MCP client on the packaged server's bridge. */
export class Agent {
  private readonly client = new Client({ name: "agent", version: "1" });

  connect({ binary, folder, home }: Window): Promise<void> {
    return this.client.connect(
      new StdioClientTransport({
        command: binary,
        args: ["mcp", "--root", folder],
        env: { EMEND_HOME: home },
      }),
    );
  }

  close(): Promise<void> {
    return this.client.close();
  }

  readonly call = async (name: string, args: object = {}, signal?: AbortSignal): Promise<Result> => {
    const { content } = await this.client.callTool({ name, arguments: { ...args } }, undefined, { signal });
    return JSON.parse((content as [{ text: string }])[0].text) as Result;
  };
}

/** Asserts some fields of a result, and shows all of it if they differ. */
export function has(result: Result, fields: Partial<Result>): Result {
  for (const [name, value] of Object.entries(fields)) {
    assert.deepEqual(
      result[name],
      value,
      `${name} is not ${JSON.stringify(value)} in ${JSON.stringify(result)}`,
    );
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
