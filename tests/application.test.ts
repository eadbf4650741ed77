// Discovery in an application with no flags, the config's `from`, MCP roots, and examples without stories.
import assert from "node:assert/strict";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { Client as ModernClient } from "@modelcontextprotocol/client";
import { StdioClientTransport as ModernTransport } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { buildLaunchCommand } from "./support/command.ts";
import { buildReactChunk, writeBuild, writeTempDirectory } from "./support/fixtures.ts";
import { ROOT, runCommand, serveDirectory } from "./support/index.ts";
import { assertHas, collapseWhitespace, startTestServer } from "./support/suite.ts";

const TSCONFIG = JSON.stringify({ compilerOptions: { paths: { "@/*": ["./src/*"] } } });
const KIT_TYPES = `import type * as React from "react";
  export declare const Chip: React.FC<{ tone?: "calm" | "loud"; children?: React.ReactNode }>;
  export declare const Meter: React.FC<{ value: number; size?: "sm" | "lg"; className?: string }>;
  export declare const KitProvider: React.FC<{ children: React.ReactNode }>;`;

function buildPackage(directory: string, name: string, types: string): Record<string, string> {
  const manifest = { name, version: "1.0.0", types: "index.d.ts", peerDependencies: { react: "*" } };
  return { [`${directory}/package.json`]: JSON.stringify(manifest), [`${directory}/index.d.ts`]: types };
}

const buildManifest = (name: string): string => JSON.stringify({ name, dependencies: { react: "19", "@acme/kit": "1", "other-kit": "1" } });

function writeApplication(files: Record<string, string> = {}): string {
  return writeTempDirectory({
    ".git/HEAD": "",
    "package.json": buildManifest("shop"),
    "tsconfig.json": TSCONFIG,
    ...buildPackage("node_modules/@acme/kit", "@acme/kit", KIT_TYPES),
    ...buildPackage("node_modules/other-kit", "other-kit", `export declare function Chip(props: { tone?: "warm" }): null;`),
    "src/pages/orders.tsx": `import { Chip } from "@acme/kit"; export const page = <Chip tone="loud">Overdue</Chip>;`,
    ...files,
  });
}

async function show(cwd: string, name: string, ...flags: string[]): Promise<string> {
  const { status, stdout, stderr } = await runCommand(["show", name, ...flags], { cwd });
  assert.equal(status, 0, stderr);
  return stdout;
}

/** Returns each finding as `file rule`. */
async function listFindings(cwd: string, path: string): Promise<string[]> {
  const { stdout, stderr } = await runCommand(["check", path, "--format", "json"], { cwd });
  assert.ok(stdout, stderr);
  return JSON.parse(stdout).findings.map(({ file, rule }) => `${file} ${rule}`);
}

const buildApplication = (name: string, size: string) => ({
  [`apps/${name}/package.json`]: buildManifest(name),
  [`apps/${name}/tsconfig.json`]: TSCONFIG,
  [`apps/${name}/src/components/card.tsx`]: `export function Card(props: { size?: "${size}" }) { return <div />; }`,
  [`apps/${name}/src/page.tsx`]: `import { Card } from "@/components/card"; import { Chip } from "@acme/kit";
    export const page = <><Card size="sm" /><Chip tone="calm" /></>;`,
});

const buildModule = (name: string) => `declare function ${name}(props: {}): null; export default ${name};`;

describe("discovery", () => {
  test("checks each application of a monorepo against its own version of a library", async () => {
    const cwd = writeApplication({
      "package.json": JSON.stringify({ name: "root", workspaces: ["apps/*"] }),
      ...buildApplication("admin", "sm"),
      ...buildApplication("web", "sm"),
      "apps/web/node_modules/@acme/kit/package.json": JSON.stringify({ name: "@acme/kit", version: "2.0.0", types: "index.d.ts" }),
      "apps/web/node_modules/@acme/kit/index.d.ts": `export declare function Chip(props: { tone?: "quiet" }): null;`,
      "apps/web/src/new.tsx": `import { Chip } from "@acme/kit"; export const page = <Chip tone="quiet" />;`,
    });
    assert.deepEqual(await listFindings(cwd, "apps"), ["apps/web/src/page.tsx invalid_value"]);
    assert.match(await show(cwd, "Chip"), /"quiet"/);
    assert.match((await runCommand(["doctor"], { cwd })).stdout, /@acme\/kit 1\.0\.0: not listed\. The files in \.\/apps\/admin/);
  });

  test("reads the imported library from a subdirectory, and explains it", async () => {
    const cwd = join(writeApplication(), "src/pages");
    assert.match(await show(cwd, "Chip"), /import \{ Chip \} from "@acme\/kit"/);
    const { stdout } = await runCommand(["doctor"], { cwd });
    assert.match(stdout, /Discovered\n[^]*@acme\/kit 1\.0\.0: components, 1 element in 1 file/);
    assert.match(stdout, /Skipped\n {2}other-kit: no import statement names it/);
  });

  test("follows pnpm's symlinks from a monorepo's root, and keeps two applications' aliases apart", async () => {
    const store = "node_modules/.pnpm/@acme+kit@1.0.0/node_modules/@acme/kit";
    const root = writeTempDirectory({
      "package.json": "{}",
      "pnpm-workspace.yaml": "packages:\n  - apps/*\n",
      ...buildPackage(store, "@acme/kit", KIT_TYPES),
      ...buildApplication("admin", "lg"),
      ...buildApplication("web", "sm"),
    });
    for (const link of ["admin", "web"].map((name) => join(root, `apps/${name}/node_modules/@acme/kit`))) {
      mkdirSync(dirname(link), { recursive: true });
      symlinkSync(join(root, store), link, "junction");
    }
    assert.deepEqual(await listFindings(root, "apps"), ["apps/admin/src/page.tsx invalid_value"]);
    assert.match(await show(root, "Meter", "--from", "@acme/kit"), /"sm" \\\| "lg"/);
  });

  test("a name gives the component that the application renders most, and mentions the other", async () => {
    const cwd = writeApplication({
      "src/pages/users.tsx": `import { Chip } from "other-kit"; export const page = <><Chip tone="warm" /><Chip tone="loud" /></>;`,
    });
    assert.match(await show(cwd, "Chip"), /^import \{ Chip \} from "other-kit";[^]*Another Chip is "Exports\/@acme\/kit\/Chip"/m);
    assert.deepEqual(await listFindings(cwd, "src"), ["src/pages/users.tsx invalid_value"]);
    assert.match((await runCommand(["usage"], { cwd })).stdout, /^Chip \(other-kit\) +2 .*\nChip \(@acme\/kit\) +1 /m);
  });

  test("a team's wrapper ranks above the library's component, and each import is checked against its own", async () => {
    const cwd = writeApplication({
      "src/components/chip.tsx": `import { Chip as Base } from "@acme/kit";
        export function Chip({ status, ...rest }: { status: "new" | "old" }) { return <Base {...rest} />; }`,
      "src/pages/relative.tsx": `import { Chip } from "../components/chip"; export const page = <Chip status="new" tone="loud" />;`,
      "src/pages/private/chip.tsx": `export function Chip(props: { mine: true }) { return null; }`,
      "src/pages/private/page.tsx": `import { Chip } from "./chip"; export const page = <Chip mine />;`,
    });
    assert.match(await show(cwd, "Chip"), /^import \{ Chip \} from "@\/components\/chip";[^]*status/m);
    assert.match(await show(cwd, "Exports/Chip"), /wraps Chip in Application\/Chip/);
    assert.deepEqual(await listFindings(cwd, "src"), ["src/pages/relative.tsx unknown_prop"]);
  });

  test("an application's Storybook is read together with its libraries", async () => {
    const cwd = writeApplication({
      ".storybook/main.ts": `export default { stories: ["../src/**/*.stories.tsx"], framework: "@storybook/react-vite" };`,
      "src/components/price.tsx": `export function Price(props: { currency: "EUR" | "USD" }) { return <span />; }`,
      "src/components/price.stories.tsx": `import { Price } from "./price"; export default { title: "Shop/Price", component: Price };
        export const Euro = { args: { currency: "EUR" } };`,
      "src/chip.stories.tsx": `import { Chip } from "@acme/kit"; export default { title: "Kit/Chip", component: Chip };
        export const Calm = { args: { tone: "calm" } };`,
      "src/pages/cart.tsx": `import { Meter } from "@acme/kit"; import { Price } from "@/components/price"; <><Price currency="GBP" /><Meter /></>;`,
    });
    assert.match(await show(cwd, "Price"), /from "@\/components\/price"[^]*### Euro/);
    assert.match(await show(cwd, "Chip"), /^import \{ Chip \} from "@acme\/kit";[^]*### Calm/m);
    assert.deepEqual(await listFindings(cwd, "src/pages"), ["src/pages/cart.tsx invalid_value", "src/pages/cart.tsx missing_required_prop"]);
    assert.doesNotMatch((await runCommand(["export"], { cwd })).stdout, /Meter/);
  });

  test("the import line follows the application's style, and ignores a namesake under another subpath", async () => {
    const cwd = writeApplication({
      "node_modules/@acme/kit/Chip.d.ts": buildModule("Chip"),
      "node_modules/@acme/kit/KitProvider.d.ts": buildModule("KitProvider"),
      "node_modules/@acme/kit/Meter.d.ts": buildModule("Meter"),
      "node_modules/@acme/kit/labs.d.ts": "export declare function Meter(props: {}): null;",
      "src/pages/orders.tsx": `import Chip from "@acme/kit/Chip"; import KitProvider from "@acme/kit/KitProvider";
        import { Meter } from "@acme/kit/labs"; <KitProvider><Chip /><Meter /></KitProvider>;`,
    });
    assert.match(await show(cwd, "Chip"), /^import Chip from "@acme\/kit\/Chip";/m);
    assert.match(await show(cwd, "Meter"), /^import Meter from "@acme\/kit\/Meter";/m);
  });

  test("a package behind the shadcn components is checked, and not listed", async () => {
    const cwd = writeApplication({
      "components.json": JSON.stringify({ aliases: { ui: "@/ui" } }),
      "src/ui/tag.tsx": `import { Chip } from "other-kit"; export function Tag(props: {}) { return <Chip tone="cold" />; }`,
    });
    assert.deepEqual(await listFindings(cwd, "src"), ["src/ui/tag.tsx invalid_value"]);
    assert.doesNotMatch(await show(cwd, "Chip"), /other-kit/);
  });

  test("a library that is not installed fails the check, and its elements are unchecked", async () => {
    const cwd = writeApplication({
      "package.json": JSON.stringify({ name: "shop", dependencies: { react: "19", "absent-kit": "1" } }),
      "src/page.tsx": `import { Tag } from "absent-kit"; export const page = <Tag />;`,
    });
    assertHas(await runCommand(["check", "src", "--format", "json"], { cwd }), { status: 2, stdout: /absent-kit: the package is not installed/ });
  });

  test("a tag of a library that is not installed is not checked against the team's namesake", async () => {
    const cwd = writeApplication({
      "package.json": JSON.stringify({ name: "shop", dependencies: { react: "19", charts: "1" } }),
      "src/components/label.tsx": `export function Label(props: { text?: string }) { return <label />; }`,
      "src/page.tsx": `import { Label } from "charts"; export const page = <Label position="center" />;`,
    });
    assert.deepEqual(await listFindings(cwd, "src/page.tsx"), []);
  });

  test("a variable that a script builds from a prefix and a key is unchecked, and a typo is reported", async () => {
    const cwd = writeApplication({
      "src/theme.css": ":root { --color-card: #fff; }",
      "src/chart.tsx": "export const toCss = (key, color) => `--color-${key}: ${color};`; export const config = { carbs: 'red' };",
      "src/page.css": "a { fill: var(--color-carbs) }",
      "src/typo.css": "a { fill: var(--color-crad) }",
    });
    assert.deepEqual(await listFindings(cwd, "src"), ["src/typo.css unknown_token"]);
    assert.match((await runCommand(["check", "src/page.css"], { cwd })).stdout, /not checked, because a script may build .*--color-carbs/);
  });

  test("a library's Sass file with a missing import does not fail the check", async () => {
    const cwd = writeApplication({ "node_modules/@acme/kit/icons.scss": '@use "./absent.scss"; :root { --kit-gap: 4px; }', "src/page.css": "a { top: 0 }" });
    assertHas(await runCommand(["check"], { cwd }), { status: 0 });
  });

  test("a path alias below another alias is not a missing module", async () => {
    const cwd = writeApplication({
      "tsconfig.json": JSON.stringify({ compilerOptions: { paths: { "@core": ["./src/core"], "@core/*": ["./src/core/*"] } } }),
      "src/core/index.ts": 'export * from "./auth"; export * from "./badge";',
      "src/core/auth.ts": "export class AuthService {}",
      "src/core/badge.tsx": "export function Badge(props: {}) { return <span />; }",
      "src/page.tsx": 'import { AuthService } from "@core/auth"; export const service = new AuthService();',
    });
    assert.deepEqual(await listFindings(cwd, "src"), []);
  });

  test("a running server sees a library that the application starts to import", async (t) => {
    const cwd = writeApplication();
    const { call } = await startTestServer(t, { cwd, args: ["--tools", "lean"] });
    assert.doesNotMatch((await call("get_component", { name: "Chip" })).text, /other-kit/);
    writeFileSync(join(cwd, "src/new.tsx"), `import { Chip } from "other-kit"; export const page = <Chip />;`);
    assert.match((await call("get_component", { name: "Chip" })).text, /other-kit/);
  });

  for (const [path, text] of [
    ["src/theme.config.ts", "export const DEFAULT_THEME: ThemeName = 'zen';"],
    ["index.html", '<html lang="en" data-theme="zen"><p data-theme="ink"></p></html>'],
  ]) {
    test(`a token that only themes define has the value of the theme that ${path} selects`, async () => {
      const themes = ["ink", "zen"].map((name, index) => `[data-theme="${name}"] { --accent: #00000${index}; } [data-theme="${name}"].dark { --accent: #fffff${index}; }`);
      const cwd = writeApplication({ "src/themes.css": themes.join("\n"), [path]: text, "src/page.css": "a { color: #000001 } .dark a { color: #fffff1 }" });
      const { stdout } = await runCommand(["check", "src/page.css", "--format", "json"], { cwd });
      const messages = JSON.parse(stdout).findings.map(({ message }) => message);
      assert.deepEqual(messages, ["#000001", "#fffff1"].map((color) => `Hard-coded value ${color} matches token --accent`));
    });
  }

  test("`check` without a path checks the working directory", async () => {
    const cwd = writeApplication({ "src/new.tsx": `import { Chip } from "@acme/kit"; <Chip tone="pink" />;` });
    assertHas(await runCommand(["check"], { cwd }), { status: 1, stdout: /src\/new\.tsx/ });
  });

  test("the example application has the findings that the demo shows", async () => {
    const findings = await listFindings(join(ROOT, "examples/application"), "src");
    const rules = ["invalid_value", "hardcoded_value", "missing_required_prop", "invalid_value"];
    assert.deepEqual(findings, rules.map((rule) => `src/pages/Settings.tsx ${rule}`));
  });
});

describe("examples and set-up", () => {
  test("the example is the typical call site that passes the check, and stands alone", async () => {
    const cwd = writeApplication({
      "src/pages/a.tsx": `import { Meter } from "@acme/kit"; export const A = ({ n }) => <><Meter value={n} size="huge" /><Meter value={n} size="huge" /></>;`,
      "src/pages/b.tsx": `import { Meter } from "@acme/kit"; export const B = ({ row }) => <Meter key={row.id} className="wide" value={row.used} size="sm" />;`,
    });
    const { stdout } = await runCommand(["call", "get_component_usage", `{"componentName":"Meter"}`], { cwd });
    const expected = `import type { ComponentProps } from "react"; import { Meter } from "@acme/kit";
      export function Example(props: Pick<ComponentProps<typeof Meter>, "value">) { return (<Meter value={props.value} size="sm" />); }`;
    assert.equal(collapseWhitespace(JSON.parse(stdout).fullExample), collapseWhitespace(expected));
  });

  test("the example has content if most call sites have", async () => {
    const cwd = writeApplication({
      "src/pages/a.tsx": `import { Chip } from "@acme/kit"; export const A = ({ row }) => <><Chip tone="loud" /><Chip tone="loud">{row.status}</Chip></>;`,
      "src/pages/orders.tsx": `import { Chip } from "@acme/kit"; export const B = ({ row }) => <Chip tone="loud">{row.status}</Chip>;`,
    });
    assert.match(await show(cwd, "Chip"), /<Chip tone="loud">\s*Status\s*<\/Chip>/);
  });

  test("a compound example keeps its parts, and omits what only its file can supply", async () => {
    const cwd = writeApplication({
      "src/components/menu.tsx": `export function Menu(props: { children?: unknown }) { return null; }
        export function MenuItem(props: { id: string; children?: unknown; onSelect?: () => void }) { return null; }`,
      "src/pages/a.tsx": `import { Menu, MenuItem } from "../components/menu"; import { Hint } from "./hint";
        export const A = ({ user, open }) => <Menu><div className="row">
          {user.isAdmin && <MenuItem id="edit" onSelect={open}>{user.name}</MenuItem>}
          <MenuItem id={user.id}>Computed</MenuItem><Hint /><MenuItem id="copy">Copy</MenuItem><MenuItem id="cut">Cut</MenuItem>
        </div></Menu>;`,
    });
    const expected = `import { Menu, MenuItem } from "@/components/menu"; export function Example() { return (
      <Menu><MenuItem id="edit">Name</MenuItem><MenuItem id="copy">Copy</MenuItem></Menu>); }`;
    const { stdout } = await runCommand(["call", "get_component_usage", `{"componentName":"Menu"}`], { cwd });
    assert.equal(collapseWhitespace(JSON.parse(stdout).fullExample), collapseWhitespace(expected));
  });

  test("a table's example keeps its cells, and no container gets text", async () => {
    const declarations = ["Table", "Tbody", "Tr", "Td"].map((name) => `export declare function ${name}(props: { label?: string; children?: unknown }): null;`);
    const cwd = writeApplication({
      "node_modules/@acme/kit/index.d.ts": declarations.join("\n"),
      "src/pages/orders.tsx": `import { Table, Tbody, Td, Tr } from "@acme/kit";
        export const A = ({ row }) => <Table><Tbody><Tr><Td label={row.id}>{row.name}</Td></Tr><Tr><Td {...row} /></Tr></Tbody></Table>;`,
    });
    assert.match(collapseWhitespace(await show(cwd, "Table")), /<Tbody>\s*<Tr>\s*<Td>Name<\/Td>\s*<\/Tr>\s*<\/Tbody>/);
  });

  test("the package's page precedes a call site, except for an example that fails the check", async () => {
    const page = ["# Chip", "```tsx", `<Chip tone="pink">Old</Chip>`, "```", "```tsx", `<Chip tone="calm">Paid</Chip>`, "```"].join("\n");
    const cwd = writeApplication({ "node_modules/@acme/kit/docs/react-chip.md": page });
    assert.match(await show(cwd, "Chip"), /from @acme\/kit\/docs\/react-chip\n[^]*<Chip tone="calm">Paid<\/Chip>/);
  });

  test("the guidelines have the application's set-up and the package's skill", async () => {
    const cwd = writeApplication({
      "src/main.tsx": `import { KitProvider } from "@acme/kit"; import "@acme/kit/kit.css"; export const root = <KitProvider>a</KitProvider>;`,
      "node_modules/@acme/kit/skills/forms/SKILL.md": "---\nname: forms\n---\n# Forms\n\nLabel every field.",
    });
    const { stdout } = await runCommand(["--tools", "lean", "call", "get_guidelines"], { cwd });
    assert.match(stdout, /`KitProvider` of @acme\/kit is rendered in src\/main\.tsx[^]*`@acme\/kit\/kit\.css` is imported[^]*Label every field/);
  });
});

describe("a deployed Storybook with its package", () => {
  const docgen = { props: { tone: { type: { name: "string" }, description: "How urgent it is." }, glow: { type: { name: "boolean" } } } };
  const writeStorybook = () => writeBuild({ chunks: [buildReactChunk("Data/Chip", docgen, { Urgent: { tone: "loud" } })] });

  test("has the installed types, and the Storybook's stories and descriptions", async () => {
    const [cwd, flags] = [writeApplication(), ["--from", writeStorybook(), "--from", "@acme/kit"]];
    const page = await show(cwd, "Chip", ...flags);
    assert.match(page, /from "@acme\/kit"[^]*"calm" \\\| "loud".*How urgent it is[^]*### Urgent/);
    assert.doesNotMatch(page, /glow/);
    const { stdout } = await runCommand([...flags, "call", "list_components"], { cwd });
    assert.deepEqual(JSON.parse(stdout).components.map(({ path }) => path), ["Data/Chip", "Exports/KitProvider", "Exports/Meter"]);
    const stdin = `import { Chip } from "@acme/kit"; <Chip glow tone="pink" />`;
    assertHas(await runCommand([...flags, "check", "-"], { cwd, stdin }), { status: 1, stdout: /unknown_prop[^]*invalid_value/ });
  });

  test("a URL in the config gets credentials only under STORYBOOK_BASE_URL", async (t) => {
    const site = await serveDirectory(writeStorybook());
    t.after(() => site.close());
    const cwd = join(writeApplication({ "mcp-storybook.json": JSON.stringify({ from: [site.url, "."] }) }), "src");
    const env = { STORYBOOK_AUTH_TYPE: "bearer", STORYBOOK_ACCESS_TOKEN: "secret", STORYBOOK_HEADERS: `{"X-Key":"secret"}` };
    const hasSentSecret = () => site.requests.some(({ headers }) => JSON.stringify(headers).includes("secret"));
    assert.match((await runCommand(["show", "Chip"], { cwd, env })).stdout, /"calm"[^]*### Urgent/);
    assert.equal(hasSentSecret(), false);
    await runCommand(["show", "Chip"], { cwd, env: { ...env, STORYBOOK_BASE_URL: site.url } });
    assert.equal(hasSentSecret(), true);
  });
});

test("`from` in a parent's config takes a package name, and an invalid one is rejected", async () => {
  assert.match(await show(join(writeApplication({ "mcp-storybook.json": `{ "from": "other-kit" }` }), "src"), "Chip"), /warm/);
  const result = await runCommand(["doctor"], { cwd: writeApplication({ "mcp-storybook.json": `{ "from": 1 }` }) });
  assertHas(result, { status: 1, stderr: /^Invalid configuration: .*`from` must be a string/ });
});

const CLIENT_INFO = { name: "roots-test", version: "0.0.0" };
const buildLaunch = () => ({ ...buildLaunchCommand(["--tools", "lean"], { cwd: writeTempDirectory({}) }), stderr: "ignore" as const });
const toRoots = (directories: string[]) => ({ roots: directories.map((directory) => ({ uri: pathToFileURL(directory).href })) });

async function connectWithRoots(isStateless: boolean, listDirectories: () => string[]): Promise<Client | ModernClient> {
  if (isStateless) {
    const client = new ModernClient(CLIENT_INFO, { capabilities: { roots: {} }, versionNegotiation: { mode: { pin: "2026-07-28" } } });
    client.setRequestHandler("roots/list", () => toRoots(listDirectories()));
    await client.connect(new ModernTransport(buildLaunch()));
    return client;
  }
  const client = new Client(CLIENT_INFO, { capabilities: { roots: {} } });
  client.setRequestHandler(ListRootsRequestSchema, () => toRoots(listDirectories()));
  await client.connect(new StdioClientTransport(buildLaunch()));
  return client;
}

describe("a server that is started outside a project", () => {
  for (const isStateless of [false, true]) {
    test(`follows the roots of a ${isStateless ? "stateless" : "stateful"} client`, async (t) => {
      let directories = [writeTempDirectory({}), writeApplication()];
      const client = await connectWithRoots(isStateless, () => directories);
      t.after(() => client.close());
      const getChip = async () => JSON.stringify(await client.callTool({ name: "get_component", arguments: { name: "Chip" } }));
      assert.match(await getChip(), /loud/);
      directories = [writeApplication({ "mcp-storybook.json": `{ "from": "other-kit" }` })];
      assert.match(await getChip(), /warm/);
    });
  }

  test("tells a client without roots what to set", async (t) => {
    const { call } = await startTestServer(t, { cwd: writeTempDirectory({}) });
    assertHas(await call("list_components"), { isError: true, text: /^CONFIGURATION_ERROR: .*--from/ });
  });
});
