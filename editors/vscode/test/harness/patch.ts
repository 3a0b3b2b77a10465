// The arguments of apply_patch for whole files.

import type { File } from "./file";

export const adding = (file: File, line: string) => `*** Add File: ${file.path}\n+${line}`;
export const deleting = (file: File) => `*** Delete File: ${file.path}`;
export const moving = (from: File, to: File) => `*** Update File: ${from.path}\n*** Move to: ${to.path}`;

export function patchOf(operations: string[], options: object = {}): object {
  return { patch: ["*** Begin Patch", ...operations, "*** End Patch"].join("\n"), ...options };
}
