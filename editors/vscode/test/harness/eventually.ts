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

/** Fails where a promise would never settle, so that one test cannot hold up the rest. */
export function inTime<T>(promise: Promise<T>, what: string): Promise<T> {
  const late = sleep(2 * patienceMs, undefined, { ref: false }).then(() => assert.fail(`no answer to ${what}`));
  return Promise.race([promise, late]);
}

export function becomes<T>(read: () => T | Promise<T>, expected: T): Promise<void> {
  return eventually(async () => assert.deepEqual(await read(), expected));
}
