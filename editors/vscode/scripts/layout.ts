import { join } from "node:path";

export const extensionFolder = join(__dirname, "..");
export const repository = join(extensionFolder, "..", "..");
export const hostTarget = `${process.platform}-${process.arch}`;

export function packagePath(target: string): string {
  return join(repository, "dist", `emend-${target}.vsix`);
}
