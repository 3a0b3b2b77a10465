// npm's own MCP client, driven by the Go tests: a call a line in, its result a line out.
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const client = new Client({ name: "npm", version: "1" }, { capabilities: { elicitation: {} } });
client.setRequestHandler(ElicitRequestSchema, () => ({
  action: "accept",
  content: { choice: "Correct", feedback: "asked by elicitation" },
}));
// With no env given, the SDK passes on little more than HOME and PATH.
await client.connect(new StdioClientTransport({ command: "emend", args: ["mcp"] }));

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  const result = method === "tools/list" ? await client.listTools() : await client.callTool(params);
  console.log(JSON.stringify({ id, result }));
}
await client.close();
