// The `usage` command, and the config of `restyled_component`.
import assert from "node:assert/strict";
import { test } from "node:test";
import { writeTempDirectory } from "./support/fixtures.ts";
import { runCommand } from "./support/index.ts";

const DESIGN_SYSTEM = writeTempDirectory({
  "package.json": JSON.stringify({ name: "@acme/ui", exports: { ".": "./index.tsx", "./tokens.css": "./tokens.css" } }),
  "index.tsx": `export const Button = (props: { size?: "sm" | "lg" | "<b>&"; title?: string; className?: string;
      /** @deprecated */
      quiet?: boolean }) => <button />;
    export const Card = (props: { className?: string }) => <div />;
    export const Chip = () => <span />;
    export const SaveIcon = () => <svg />;`,
  "tokens.css": ":root { --color-accent: #2563eb; }",
});
const APPLICATION = writeTempDirectory({
  "a.tsx": `import { Button as Action, Chip } from "@acme/ui";
    const Row = styled(Chip)\`\`;
    <div><Action size={isDense ? "sm" : "lg"} title="Save" /><Action size="sm" quiet /><Row /></div>; // mcp-storybook-ignore`,
  "b.tsx": 'import { Button } from "@acme/ui"; <Button size="<b>&" />;',
  "c.css": "a { color: var(--color-accent); background: #123456; border-color: #654321 }",
  "broken.tsx": "<div",
});

const runUsage = (...args: string[]) => runCommand(["usage", "--from", DESIGN_SYSTEM, ...args], { cwd: APPLICATION });

test("the JSON counts components, prop values, shares and deprecated uses", async () => {
  const { status, stdout, stderr } = await runUsage("--format", "json");
  assert.equal(status, 0, stderr);
  const { unchecked, ...counts } = JSON.parse(stdout);
  const props = { quiet: { count: 1, values: { true: 1 } }, size: { count: 3, values: { "<b>&": 1, lg: 1, sm: 2 } }, title: { count: 1, values: {} } };
  assert.deepEqual(counts, {
    files: 4,
    elements: { designSystem: 3, html: 1, other: 1, share: 0.6 },
    styleValues: { tokens: 1, literals: 2, share: 0.333 },
    components: [{ name: "Button", count: 3, files: 2, props }],
    unusedComponents: ["Card"],
    deprecatedUses: [{ kind: "prop", name: "Action quiet", count: 1 }],
    errors: [],
  });
  assert.deepEqual(unchecked.map(({ reason }: { reason: string }) => reason), ["syntax_error", "indirect_use"]);
});

test("the table covers only the given paths, and a missing path is an error", async () => {
  const { stdout } = await runUsage("a.tsx");
  assert.match(stdout, /^Button +2 +1 +size: sm 2, lg 1; quiet: true 1$/m);
  assert.match(stdout, /^Style values from tokens: n\/a/m);
  assert.equal((await runUsage("missing")).status, 2);
});

test("the page escapes values and loads nothing", async () => {
  const { stdout } = await runUsage("--format", "html");
  assert.match(stdout, /<strong>60%<\/strong>/);
  assert.match(stdout, /&lt;b&gt;&amp;/);
  assert.doesNotMatch(stdout, /<script|<link|src=|url\(/);
});

test("the strict preset enables restyled_component, and `components` adjusts it", async () => {
  const page = `import { Button, Card } from "@acme/ui";
    <Card className="p-4 text-lg font-bold shadow transition"><Button className="hover:rounded-full h-12 mt-2 transition" /></Card>;`;
  const listFindings = async (config: object): Promise<string[]> => {
    const cwd = writeTempDirectory({ "page.tsx": page, "mcp-storybook.json": JSON.stringify(config) });
    const { stdout, stderr } = await runCommand(["check", ".", "--from", DESIGN_SYSTEM, "--format", "json"], { cwd });
    assert.ok(stdout, stderr);
    return JSON.parse(stdout).findings.map(({ message, suggestion }: Record<string, string>) => `${message.split('"')[1]} ${suggestion ?? ""}`.trim());
  };
  assert.deepEqual(await listFindings({}), []);
  assert.equal((await listFindings({ preset: "strict" })).length, 7);
  assert.deepEqual(await listFindings({ preset: "strict", rules: { restyled_component: "off" } }), []);
  const components = {
    "*": { allow: ["motion"] },
    "Card*": { allow: ["spacing", "typography"], deny: ["font-weight"] },
    Button: { allow: ["rounded-full"], deny: ["height", "motion"], message: "Ask design" },
  };
  assert.deepEqual(await listFindings({ rules: { restyled_component: "error" }, components }), ["font-bold", "shadow", "h-12 Ask design", "transition Ask design"]);
});
