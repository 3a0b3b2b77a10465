// All tests share one window, which takes some seconds to start; each uses files of its own.

import { after, afterEach, before, describe } from "node:test";
import { changes } from "./changes";
import { dirtyDocuments } from "./dirty";
import { editing } from "./editing";
import { Scene } from "./harness/scene";
import { lifecycle } from "./lifecycle";
import { proposals } from "./proposals";
import { reviewing } from "./reviewing";
import { reviewLayout } from "./review-layout";
import { traps } from "./traps";
import { twoWindows } from "./windows";

describe("the packaged extension", () => {
  const scene = new Scene();
  before(() => scene.open());
  afterEach(() => scene.clear());
  after(() => scene.close());
  const suites = [editing, traps, dirtyDocuments, reviewing, reviewLayout, proposals, changes, twoWindows, lifecycle];
  for (const suite of suites) describe(suite.name, () => suite(scene));
});
