// Applications that Yarn installs with Plug'n'Play, which has no node_modules.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { writeTempDirectory } from "./support/fixtures.ts";
import { runCommand } from "./support/index.ts";

const YARN = join(import.meta.dirname, "node_modules/@yarnpkg/cli-dist/bin/yarn.js");

const buildPackage = (name: string, types: string, fields = {}) => ({
  [`vendor/${name}/package.json`]: JSON.stringify({ name, version: "1.0.0", types: "lib/index.d.ts", ...fields }),
  [`vendor/${name}/lib/index.d.ts`]: types,
});

/** Returns the application's directory. The peer dependency gives `kit` a virtual path, and `palette` is an alias. */
async function installApplication(settings: string): Promise<string> {
  const dependencies = { react: "file:../vendor/react", kit: "file:../vendor/kit" };
  const root = writeTempDirectory({
    ...buildPackage("react", "export {};"),
    ...buildPackage("tones", `export type Tone = "calm" | "loud"; // ${"compressible ".repeat(50)}`),
    "shop/.git/HEAD": "",
    "shop/yarn.lock": "",
    "shop/package.json": JSON.stringify({ name: "shop", dependencies }),
    "shop/.yarnrc.yml": `enableTelemetry: false\nenableNetwork: false\nenableImmutableInstalls: false\nglobalFolder: ../global\n${settings}`,
    "shop/src/page.tsx": `import { Chip } from "kit"; export const page = <><Chip tone="calm" /><Chip tone="lout" /></>;`,
    ...buildPackage("kit", `import type { Tone } from "palette"; export declare function Chip(props: { tone?: Tone }): null;`),
  });
  const manifest = { name: "kit", version: "1.0.0", types: "lib/index.d.ts", peerDependencies: { react: "*" } };
  writeFileSync(join(root, "vendor/kit/package.json"), JSON.stringify({ ...manifest, dependencies: { palette: `file:${root}/vendor/tones` } }));
  await promisify(execFile)(process.execPath, [YARN, "install"], { cwd: join(root, "shop") });
  return join(root, "shop");
}

for (const settings of ["", "compressionLevel: 9\nenableGlobalCache: false\npnpEnableInlining: false"]) {
  test(`reads the packages of an install with ${JSON.stringify(settings)}`, async () => {
    const cwd = await installApplication(settings);
    assert.ok(!readdirSync(cwd).includes("node_modules"));
    for (const flags of [[], ["--from", "kit"]]) {
      const { stdout, stderr } = await runCommand(["check", "src", "--format", "json", ...flags], { cwd });
      assert.ok(stdout, stderr);
      const { findings, checked } = JSON.parse(stdout);
      assert.deepEqual([findings.map(({ rule }) => rule), checked.elements], [["invalid_value"], 2]);
      assert.match((await runCommand(["show", "Chip", ...flags], { cwd })).stdout, /from "kit"[^]*"calm".*"loud"/);
    }
  });
}

test("names a corrupt manifest", async () => {
  const cwd = await installApplication("");
  writeFileSync(join(cwd, ".pnp.cjs"), "<<<<<<< HEAD");
  const { status, stdout, stderr } = await runCommand(["check", "src"], { cwd });
  assert.equal(status, 2);
  assert.match(stdout + stderr, /\.pnp\.cjs has no manifest/);
});
