// code-server with a private profile, the built package and the driver.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { createVSIX } from "@vscode/vsce";
import { buildSync } from "esbuild";
import { hostTarget, packagePath } from "../../scripts/layout";
import { findProgram } from "./programs";

const settings = {
  "chat.disableAIFeatures": true,
  "editor.quickSuggestions": { other: "off" },
  "files.autoSave": "off",
  "git.enabled": false,
  "json.schemaDownload.enable": false,
  "typescript.disableAutomaticTypeAcquisition": true,
  "workbench.editor.enablePreview": true,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

export interface CodeServer {
  url: string;
  /** Where the package was unpacked. */
  installed: string;
  stop(): void;
}

export async function startCodeServer(root: string, environment: Record<string, string>): Promise<CodeServer> {
  const program = findProgram("CODE_SERVER", "code-server");
  const [data, extensions] = [join(root, "data"), join(root, "extensions")];
  mkdirSync(join(data, "User"), { recursive: true });
  writeFileSync(join(data, "User", "settings.json"), JSON.stringify(settings));
  const env = {
    HOME: root,
    PATH: process.env.PATH,
    EXTENSIONS_GALLERY: "{}",
    ...environment,
  };
  const profile = [
    ...["--user-data-dir", data, "--extensions-dir", extensions],
    ...["--disable-telemetry", "--disable-update-check"],
  ];
  const packages = [packagePath(hostTarget), await packageDriver(join(root, "driver"))];
  const install = packages.flatMap((path) => ["--install-extension", path]);
  await promisify(execFile)(program, [...profile, ...install], { env });
  const installed = readdirSync(extensions).find((name) => name.startsWith("emend.emend-"));
  if (!installed) throw new Error("code-server did not install the package");

  const serve = [
    "--bind-addr",
    "127.0.0.1:0",
    "--auth",
    "none",
    "--disable-workspace-trust",
    "--disable-proxy",
    "--enable-proposed-api=tests.driver",
  ];
  // Its children outlive it, so it gets a process group of its own.
  const child = spawn(program, [...profile, ...serve], {
    env,
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  await once(child, "spawn");
  const stop = () => {
    process.off("exit", stop);
    process.kill(-Number(child.pid), "SIGKILL");
  };
  process.on("exit", stop);
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
  for await (const line of createInterface(child.stdout)) {
    const url = /HTTP server listening on (http:\S+)/.exec(line)?.[1];
    if (!url) continue;
    setImmediate(() => child.stdout.resume());
    return { url, installed: join(extensions, installed), stop };
  }
  throw new Error("code-server ended before it listened");
}

async function packageDriver(stage: string): Promise<string> {
  buildSync({
    entryPoints: [join(__dirname, "driver.ts")],
    outdir: stage,
    bundle: true,
    platform: "node",
    external: ["vscode"],
  });
  const manifest = {
    name: "driver",
    publisher: "tests",
    version: "0.0.1",
    engines: { vscode: "^1.99.0" },
    main: "driver.js",
    activationEvents: ["onStartupFinished"],
    files: ["driver.js"],
    // These let it stand in for the chat extension, which needs an account.
    enabledApiProposals: ["defaultChatParticipant", "chatProvider"],
    contributes: {
      chatParticipants: [{ id: "tests.chat", name: "tests", isDefault: true, modes: ["ask"] }],
      languageModelChatProviders: [{ vendor: "tests", displayName: "Tests" }],
    },
  };
  writeFileSync(join(stage, "package.json"), JSON.stringify(manifest));
  const packagePath = `${stage}.vsix`;
  await createVSIX({
    cwd: stage,
    packagePath,
    dependencies: false,
    allowMissingRepository: true,
    skipLicense: true,
  });
  return packagePath;
}
