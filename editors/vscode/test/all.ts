// All tests share one window, which takes some seconds to start; each uses files of its own.

import { after, afterEach, before, describe } from "node:test";
import { editing } from "./editing";
import { Scene } from "./harness/scene";
import { lifecycle } from "./lifecycle";
import { reviewing } from "./reviewing";
import { traps } from "./traps";

describe("the packaged extension", () => {
  const scene = new Scene();
  before(() => scene.open());
  afterEach(() => scene.clear());
  after(() => scene.close());
  for (const suite of [editing, traps, reviewing, lifecycle]) describe(suite.name, () => suite(scene));
});
