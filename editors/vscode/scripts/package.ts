// Builds dist/emend-TARGET.vsix, with the server inside, for each vsce target named, or for this machine.

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createVSIX } from "@vscode/vsce";
import { buildSync } from "esbuild";
import { extensionFolder, hostTarget, packagePath, repository } from "./layout";
import { type Command, packagedManifest, type Source } from "./manifest";

const goSystems: Record<string, string> = {
  linux: "linux",
  alpine: "linux",
  darwin: "darwin",
  win32: "windows",
};
const goArchitectures: Record<string, string> = { x64: "amd64", arm64: "arm64" };
const version = process.env.VERSION;

/** Leaves the target's server, and no other, in the stage's bin folder. */
function buildServer(stage: string, target: string): string {
  const [system = "", architecture = ""] = target.split("-");
  const [GOOS, GOARCH] = [goSystems[system], goArchitectures[architecture]];
  if (!GOOS || !GOARCH) throw new Error(`unknown target "${target}"; try linux-x64, darwin-arm64 or win32-x64`);
  const executable = join(stage, "bin", GOOS === "windows" ? "emend.exe" : "emend");
  rmSync(dirname(executable), { recursive: true, force: true });
  const flags = `-s -w${version ? ` -X main.version=${version}` : ""}`;
  execFileSync("go", ["build", "-trimpath", "-ldflags", flags, "-o", executable, "./cmd/emend"], {
    cwd: repository,
    env: { ...process.env, GOOS, GOARCH, CGO_ENABLED: "0" },
    stdio: "inherit",
  });
  return executable;
}

function stageExtension(stage: string): void {
  const read = (name: string) => readFileSync(join(extensionFolder, name), "utf8");
  const table = execFileSync(buildServer(stage, hostTarget), ["tools"], { encoding: "utf8" });
  const manifest = packagedManifest(
    JSON.parse(read("package.json")) as Source,
    JSON.parse(table) as Command[],
    version,
  );
  writeFileSync(join(stage, "package.json"), JSON.stringify(manifest, undefined, 2));
  // VS Code shows pictures from the web only.
  writeFileSync(join(stage, "README.md"), read("README.md").replace(/^!\[.*\n+/gm, ""));
  writeFileSync(join(stage, ".vscodeignore"), "");
  buildSync({
    entryPoints: [join(extensionFolder, "src", "extension.ts")],
    outfile: join(stage, "extension.js"),
    bundle: true,
    minify: true,
    keepNames: true,
    platform: "node",
    target: "node20",
    external: ["vscode"],
  });
}

async function main(targets: string[]): Promise<void> {
  const stage = mkdtempSync(join(tmpdir(), "emend-vsix-"));
  try {
    stageExtension(stage);
    for (const target of targets) {
      buildServer(stage, target);
      mkdirSync(dirname(packagePath(target)), { recursive: true });
      await createVSIX({
        cwd: stage,
        packagePath: packagePath(target),
        target,
        dependencies: false,
        allowMissingRepository: true,
        skipLicense: true,
      });
    }
  } finally {
    rmSync(stage, { recursive: true });
  }
}

const targets = process.argv.slice(2);
main(targets.length > 0 ? targets : [hostTarget]).catch((error: unknown) => {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
});
