// The Storybook addon. Its suites share this process, so that each Storybook is built once.
import { after, before, describe } from "node:test";
import type { Browser } from "playwright-core";
import { launchBrowser, serveDirectory } from "../support/index.ts";
import type { TestScope } from "../support/project.ts";
import { defineDevServerTests } from "./addon/dev-server.ts";
import { BASE_PATH, createFlawedExample, type BuiltExample } from "./addon/example.ts";
import { defineSetupTests } from "./addon/setups.ts";
import { defineSnapshotTests } from "./addon/snapshot.ts";
import { defineStateTests } from "./addon/states.ts";
import { defineViewTests } from "./addon/views.ts";

let browser: Browser;
const example = {} as BuiltExample;

before(async () => {
  example.project = createFlawedExample();
  [example.directory, browser] = await Promise.all([example.project.build(), launchBrowser()]);
});
after(() => browser?.close());

async function serveBuild(scope: TestScope): Promise<string> {
  const site = await serveDirectory(example.directory, { base: BASE_PATH });
  scope.after(() => site.close());
  return site.url;
}

describe("the snapshot beside a build", () => defineSnapshotTests(example));
describe("the views, in a Storybook 11 build under a base path", () => void defineViewTests(serveBuild, () => browser));
describe("the views, under `storybook dev` on 11", () => defineDevServerTests(() => browser));
describe("the panel's states", () => defineStateTests(example, () => browser));
describe("other Storybook setups", () => defineSetupTests(() => browser));
