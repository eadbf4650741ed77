import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test } from "node:test";
import { writeTempDirectory } from "./support/fixtures.ts";
import { runCommand } from "./support/index.ts";
import { startTestServer } from "./support/suite.ts";

type Files = Record<string, string>;

/** Writes the package `@acme/ui` to `directory` inside a temporary directory, and returns the package's path. */
function writePackage(directory: string, manifest: object, files: Files): string {
  const contents = { "package.json": JSON.stringify({ name: "@acme/ui", ...manifest }), ...files };
  const entries = Object.entries(contents).map(([path, text]) => [`${directory}/${path}`, text]);
  return join(writeTempDirectory(Object.fromEntries(entries)), directory);
}

const writeInstalledPackage = (manifest: object, files: Files): string =>
  writePackage("node_modules/@acme/ui", { types: "./index.d.ts", ...manifest }, files);

const writeSourcePackage = (manifest: object, files: Files): string => writePackage("ui", { exports: "./index.ts", ...manifest }, files);

describe("a package of another framework with no readable component", () => {
  const VUE_DECLARATIONS = `export declare const UiPlugin: import("vue").Plugin;`;

  const CASES: [description: string, framework: string, writeFixture: () => string][] = [
    ["installed, with a peer dependency on Vue", "Vue", () =>
      writeInstalledPackage({ peerDependencies: { vue: "^3" } }, { "index.d.ts": `export declare function UiResolver(options: { prefix: string }): object;` })],
    ["installed, with Vue only in its declarations", "Vue", () => writeInstalledPackage({}, { "index.d.ts": VUE_DECLARATIONS })],
    ["installed, with a `svelte` field", "Svelte", () =>
      writeInstalledPackage({ svelte: "./index.js" }, { "index.d.ts": `export declare const Button: any;` })],
    ["installed, with a peer dependency on Angular", "Angular", () =>
      writeInstalledPackage({ peerDependencies: { "@angular/core": "^21" } }, {
        "index.d.ts": `declare class BaseComponent {} export declare class ButtonComponent extends BaseComponent {}`,
      })],
    ["installed, with a dependency on Lit", "Lit", () =>
      writeInstalledPackage({ dependencies: { lit: "^3" } }, { "index.d.ts": `export declare function FocusMixin(base: object): object;` })],
    ["installed, compiled by Stencil, with an unused peer dependency on React", "Stencil", () =>
      writeInstalledPackage({ "collection:main": "./index.js", peerDependencies: { react: "*" } }, { "index.d.ts": `export declare class UiButton {}` })],
    ["source that re-exports a missing .vue file", "Vue", () =>
      writeSourcePackage({}, { "index.ts": `export { default as Button } from "./Button.vue"; export const UiPlugin = (app: object) => {};` })],
    ["source that re-exports a missing .svelte file", "Svelte", () =>
      writeSourcePackage({}, { "index.ts": `export { default as Button } from "./Button.svelte";` })],
    ["source that extends LitElement", "Lit", () =>
      writeSourcePackage({}, { "index.ts": `import { LitElement } from "lit"; export class UiButton extends LitElement {}` })],
    ["Stencil source with a functional component", "Stencil", () =>
      writeSourcePackage({ exports: "./index.tsx", dependencies: { "@stencil/core": "^4" } }, { "index.tsx": `export const Label = (props: { text: string }) => <i />;` })],
  ];

  for (const [description, framework, writeFixture] of CASES) {
    test(`${description}: lists no components and reports why`, async () => {
      const { status, stdout } = await runCommand(["--from", writeFixture(), "doctor"]);
      assert.match(stdout, /^ {2}0 components/m);
      assert.match(stdout, new RegExp(`the components of @acme/ui:\\s+no entry point exports a readable ${framework} component`));
      assert.equal(status, 1);
    });
  }

  const writeVuePackageWithTokens = (): string =>
    writeInstalledPackage({ exports: { ".": "./index.d.ts", "./tokens.css": "./tokens.css" } }, {
      "index.d.ts": VUE_DECLARATIONS,
      "tokens.css": ":root { --color-brand: #0055ff; }",
    });

  test("tools report the load error and still serve tokens", async (t) => {
    const server = await startTestServer(t, { args: ["--from", writeVuePackageWithTokens()] });
    const listing = await server.json("list_components");
    assert.deepEqual(listing.components, []);
    assert.match(JSON.stringify(listing), /exports a readable Vue component/);
    assert.match(JSON.stringify(await server.json("get_design_tokens")), /--color-brand/);
  });

  test("check reports the load error", async () => {
    const app = writeTempDirectory({ "main.ts": `import { UiPlugin } from "@acme/ui";` });
    const { stdout, stderr } = await runCommand(["--from", writeVuePackageWithTokens(), "check", app]);
    assert.match(stdout + stderr, /exports a readable Vue component/);
  });
});

describe("a React package", () => {
  const CASES: [description: string, writeFixture: () => string][] = [
    ["that wraps Lit elements", () =>
      writeInstalledPackage({ dependencies: { lit: "^3" }, peerDependencies: { react: "^19" } }, {
        "index.d.ts": `import { LitElement } from "lit"; export declare class UiButton extends LitElement {}
          export declare function Button(props: { tone?: string }): JSX.Element;`,
      })],
    ["that wraps Stencil elements, with React only in its declarations", () =>
      writeInstalledPackage({ dependencies: { "@stencil/core": "^4" } }, { "index.d.ts": `export declare const Button: import("react").FC<{ tone?: string }>;` })],
    ["that also exports a readable Vue plugin", () =>
      writeInstalledPackage({ peerDependencies: { react: "^19", vue: "^3" } }, {
        "index.d.ts": `export * from "./plugin"; export declare function Button(props: { tone?: string }): JSX.Element;`,
        "plugin.d.ts": `import type { Plugin } from "vue"; export declare const UiPlugin: Plugin;`,
      })],
    ["with Vue as a development dependency", () =>
      writeSourcePackage({ devDependencies: { vue: "^3" } }, { "index.ts": `export const Button = (props: { tone?: string }) => null;` })],
    ["with no dependencies, and a Lit element next to its JSX", () =>
      writeSourcePackage({ exports: "./index.tsx" }, {
        "index.tsx": `import { LitElement } from "lit"; export class UiButton extends LitElement {}
          export const Button = (props: { tone?: string }) => <ui-button />;`,
      })],
  ];

  for (const [description, writeFixture] of CASES) {
    test(`${description} is read`, async () => {
      const { status, stdout } = await runCommand(["--from", writeFixture(), "doctor"]);
      assert.match(stdout, /^ {2}1 components?, 1 with typed props/m);
      assert.equal(status, 0, stdout);
    });
  }
});
