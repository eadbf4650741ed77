import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test, type TestContext } from "node:test";
import { ROOT, runCommand, serveDirectory } from "../../support/index.ts";
import { assertHas, indexByName } from "../../support/suite.ts";
import { runNode, PACKAGE } from "../support.ts";
import { BASE_PATH, PRIVATE_STRINGS, SNAPSHOT_FILE, type BuiltExample } from "./example.ts";

const HOSTS: Record<string, (args: string[]) => Promise<string>> = {
  "the binary": async (args) => (await runCommand(args)).stdout,
  "the npm package": (args) => runNode([join(PACKAGE, "dist/cli.cjs"), ...args]),
};

export function defineSnapshotTests(example: BuiltExample): void {
  const readSnapshot = (): string => readFileSync(join(example.directory, SNAPSHOT_FILE), "utf8");

  /** Serves the build. A string `snapshot` replaces the generated snapshot, and null makes it a 404. */
  async function serveBuild(t: TestContext, snapshot?: string | null): Promise<string> {
    const site = await serveDirectory(example.directory, {
      base: BASE_PATH,
      intercept({ file }, response) {
        if (file === SNAPSHOT_FILE && snapshot !== undefined) response.writeHead(snapshot === null ? 404 : 200).end(snapshot ?? "");
      },
    });
    t.after(() => site.close());
    return site.url;
  }

  test("contains no local path", () => {
    for (const path of [basename(example.project.directory), ROOT, "node_modules"]) assert.ok(!readSnapshot().includes(path), path);
  });

  test("contains only exported components and published stories", async () => {
    const { stdout: fullExport } = await runCommand(["export", "--from", example.project.directory]);
    assert.deepEqual(PRIVATE_STRINGS.filter((privateString) => fullExport.includes(privateString)), PRIVATE_STRINGS.slice(1), "a plain export contains all but the first string");
    assert.deepEqual(PRIVATE_STRINGS.filter((privateString) => readSnapshot().includes(privateString)), []);
  });

  for (const [host, runHost] of Object.entries(HOSTS)) {
    const getButtonProps = async (from: string): Promise<Record<string, any>> =>
      indexByName(JSON.parse(await runHost(["call", "get_component_config", `{"component":"Button"}`, "--from", from])).argTypes);

    test(`${host} reads source-only metadata from the deployed snapshot`, async (t) => {
      assertHas(await getButtonProps(await serveBuild(t)), { variant: { defaultSummary: `"primary"` }, block: { deprecated: /fullWidth/ } });
      assertHas(await getButtonProps(await serveBuild(t, null)), { variant: { defaultSummary: undefined }, block: { deprecated: undefined } });
    });

    test(`${host} falls back to the build when the snapshot is invalid or newer`, async (t) => {
      const propsWithoutSnapshot = await getButtonProps(await serveBuild(t, null));
      const newerSnapshot = JSON.stringify({ ...JSON.parse(readSnapshot()), version: 999 });
      for (const snapshot of [readSnapshot().slice(0, 5000), newerSnapshot, "<!doctype html><title>Any path gives this page</title>"]) {
        assert.deepEqual(await getButtonProps(await serveBuild(t, snapshot)), propsWithoutSnapshot);
      }
    });
  }

  test("doctor reports why a snapshot was ignored", async (t) => {
    const { stdout } = await runCommand(["doctor", "--from", await serveBuild(t, readSnapshot().slice(0, 5000))]);
    assert.match(stdout, /mcp-storybook\.snapshot\.json is a damaged snapshot/);
  });
}
