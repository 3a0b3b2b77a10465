// Written by `emend setup`. It passes opencode's events to `emend hook opencode`, and adds emend's MCP server.
import { spawn, spawnSync } from "node:child_process";

const binary = "emend";
const hook = ["hook", "opencode"];
const timeout = 10_000;
const writesNothing = /^(read|glob|grep|list|lsp|skill|task|question|todo.*|plan_.*|web.*|codesearch|invalid)$/;

/** Runs the hook and resolves to its answer, which is empty if anything goes wrong. */
function send(event) {
  return new Promise((resolve) => {
    const child = spawn(binary, hook, { stdio: ["pipe", "pipe", "ignore"], timeout, killSignal: "SIGKILL" });
    let output = "";
    child.stdout.setEncoding("utf8").on("data", (text) => (output += text));
    child.on("error", () => resolve("")).on("close", () => resolve(output));
    child.stdin.on("error", () => {}).end(JSON.stringify(event));
  }).then(JSON.parse).catch(() => ({}));
}

/** An error in a handler would fail the user's prompt or the tool. */
const guarded = (handler) => (...args) => handler(...args).catch(() => {});

export const Emend = async ({ client, directory, worktree }) => {
  const agents = new Map(); // session id → the name of its agent
  const parents = new Map(); // a subagent's session id → its parent's
  const running = new Map(); // the id of a tool call that has had its first event → its arguments

  /** A subagent's work belongs to the turn that started it. */
  const topSession = (id) => (parents.has(id) ? topSession(parents.get(id)) : id);
  const event = (name, id, fields) => ({
    hook_event_name: name,
    session_id: topSession(id),
    cwd: directory,
    ...fields,
  });

  async function permissions(id) {
    const [all, session] = await Promise.all([client.app.agents(), client.session.get({ path: { id } })]);
    if (session.data?.parentID) parents.set(id, session.data.parentID);
    const agent = all.data?.find(({ name }) => name === agents.get(id));
    const rules = [agent?.permission ?? [], session.data?.permission ?? []].flat();
    return { worktree, permissions: rules, permission_mode: agents.get(topSession(id)) };
  }

  async function toolEnded(sessionID, tool, callID) {
    const fields = { tool_name: tool, tool_use_id: callID, tool_input: running.get(callID) };
    if (running.delete(callID)) await send(event("PostToolUse", sessionID, fields));
  }

  return {
    config: guarded(async (config) => {
      config.mcp = { emend: { type: "local", command: [binary, "mcp"] }, ...config.mcp };
    }),

    "chat.message": guarded(async ({ sessionID }, { message, parts }) => {
      agents.set(sessionID, message.agent);
      const fields = { prompt: parts.find((part) => part.type === "text")?.text, ...(await permissions(sessionID)) };
      if (parents.has(sessionID)) return;
      const answer = await send(event("UserPromptSubmit", sessionID, fields));
      const text = answer.hookSpecificOutput?.additionalContext;
      // Parts are ordered by their ids.
      const id = `${parts.at(-1).id}emend`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
      const body = { message: answer.systemMessage, variant: "info" };
      if (body.message) await client.tui.showToast({ body });
    }),

    // Leaving the plan agent starts another one without a prompt.
    "chat.params": guarded(async ({ sessionID, message }) => void agents.set(sessionID, message.agent)),

    "tool.execute.before": guarded(async ({ tool, sessionID, callID }, { args }) => {
      if (writesNothing.test(tool)) return;
      const fields = { tool_name: tool, tool_use_id: callID, tool_input: args };
      if (tool.startsWith("emend_")) Object.assign(fields, await permissions(sessionID));
      else running.set(callID, args);
      await send(event("PreToolUse", sessionID, fields));
    }),

    "tool.execute.after": guarded(({ tool, sessionID, callID }) => toolEnded(sessionID, tool, callID)),

    event: guarded(async ({ event: { type, properties } }) => {
      const { part, sessionID } = properties;
      if (part?.state?.status === "error") await toolEnded(part.sessionID, part.tool, part.callID);
      // `opencode run` exits without waiting for this handler, so it must not yield.
      if (type === "session.idle" && !parents.has(sessionID)) {
        spawnSync(binary, hook, { input: JSON.stringify(event("Stop", sessionID)), timeout, killSignal: "SIGKILL" });
      }
    }),
  };
};
