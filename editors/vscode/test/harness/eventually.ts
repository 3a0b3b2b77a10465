import { setTimeout as sleep } from "node:timers/promises";
import assert from "node:assert/strict";

/** Long enough for a machine that is busy with other work; a test that passes never waits for it. */
export const patienceMs = 30_000;

/** Repeats a check until it stops throwing, and returns its value. */
export async function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(40);
    }
  }
}

export function becomes<T>(read: () => T | Promise<T>, expected: T): Promise<void> {
  return eventually(async () => assert.deepEqual(await read(), expected));
}
