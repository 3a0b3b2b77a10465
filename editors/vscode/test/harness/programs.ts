import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";

/** The program that a variable names, by default one on PATH. */
export function findProgram(variable: string, name: string): string {
  const wanted = process.env[variable] ?? name;
  const folders = wanted.includes("/") ? ["."] : (process.env.PATH ?? "").split(delimiter);
  const path = folders.map((folder) => resolve(folder, wanted)).find(existsSync);
  if (!path) throw new Error(`${wanted} is missing: run "make test", or set ${variable} to its path`);
  return path;
}
