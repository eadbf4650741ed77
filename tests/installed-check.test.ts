// `check` follows what people write against an installed package, and agrees with `validate_usage` and with a snapshot.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { linkReactTypes, writeTempDirectory } from "./support/fixtures.ts";
import { runCommand } from "./support/index.ts";
import { startSuiteServer } from "./support/suite.ts";

/** Code, and a pattern for its one finding. Without a pattern, the code has no finding. */
type Case = [code: string, finding?: RegExp];

const KIT = "node_modules/@acme/kit";
const REACT_IMPORT = 'import type * as React from "react";';
const directory = writeTempDirectory({
  "package.json": "{}",
  [`${KIT}/package.json`]: JSON.stringify({
    name: "@acme/kit",
    peerDependencies: { react: "*" },
    exports: { ".": "./index.d.ts", "./Badge": "./Badge/index.d.ts", "./legacy": "./legacy.d.ts", "./umd": "./umd.d.ts", "./untyped": "./untyped.js", "./*": "./*/index.d.ts" },
  }),
  [`${KIT}/index.d.ts`]: `${REACT_IMPORT}
    export { default as Chip } from "./Chip";
    export { FoldRoot, FoldItem } from "./fold/fold";
    export * as Fold from "./fold/namespace";
    export * from "./implicit";
    export { Dot } from "@acme/dot";
    export declare enum Tone { Calm = "calm", Loud = "loud" }
    export declare const SaveIcon: React.FC;
    export declare const Button: React.FC<{ icon?: React.FC; size?: "small" | "large" | number }>;
    type Responsive<Value> = Value | { narrow?: Value; wide?: Value };
    export declare const Row: React.FC<{ flow?: Responsive<"across" | "down"> }>;
    export declare const Table: React.FC<{ columns: { title: string; align?: "left" | "right" }[] }>;
    export declare const Text: <Tag extends React.ElementType = "span">(props: { as?: Tag } & React.ComponentProps<Tag>) => React.ReactNode;
    export declare const Prose: React.FC & { Heading: React.FC<{ rank?: 1 | 2 | 3 }> };`,
  [`${KIT}/implicit.d.ts`]: "declare function useFold(): void; export declare const version: string;",
  [`${KIT}/legacy.d.ts`]: `${REACT_IMPORT} export declare const Button: React.FC<{ size?: "tiny" | "huge" }>;`,
  [`${KIT}/umd.d.ts`]: "declare namespace Kit { const format: () => string } export = Kit;",
  [`${KIT}/untyped.js`]: "export const parse = () => {};",
  [`${KIT}/Chip/index.d.ts`]: `${REACT_IMPORT} declare const Chip: React.FC<{ tone?: "calm" | "loud" }>; export default Chip;`,
  [`${KIT}/Badge/index.d.ts`]: `${REACT_IMPORT} declare const Badge: React.FC<{ count?: number }>; export default Badge;`,
  [`${KIT}/fold/namespace.d.ts`]: 'export { FoldRoot as Root, FoldItem as Item } from "./fold";',
  [`${KIT}/fold/fold.d.ts`]: `${REACT_IMPORT} export declare const FoldRoot: React.FC; export declare const FoldItem: React.FC<{ itemKey: string }>;`,
  "node_modules/@acme/dot/package.json": JSON.stringify({ name: "@acme/dot", types: "index.d.ts" }),
  "node_modules/@acme/dot/index.d.ts": `${REACT_IMPORT} export declare const Dot: React.FC<{ fill?: "on" | "off" }>;`,
  "ui.ts": 'export { default as Tag } from "@acme/kit/Chip";',
});
linkReactTypes(directory);

const STORED_CASES: Case[] = [
  ['import { Prose } from "@acme/kit"; const { Heading } = Prose; <Heading rank={2} />'],
  ['import { Prose } from "@acme/kit"; const { Heading } = Prose; <Heading rank={7} />', /7 is not a value of "rank" on Heading/],
  ['import { Prose } from "@acme/kit"; const Title = Prose.Heading; <Title rank={7} />', /7 is not a value of "rank" on Title/],
  ['import { Prose } from "@acme/kit"; <Prose.Haeding />', /Prose has no part Haeding.*Prose\.Heading/],
  ['import Counter from "@acme/kit/Badge"; <Counter count="1" />', /It takes a number/],
  ['import { Button } from "@acme/kit"; <Button size={24} />'],
  ['import { Button } from "@acme/kit"; <Button size="huge" />', /It takes "small", "large", or a number/],
  ['import { Fold } from "@acme/kit"; <Fold.Item />', /needs the prop "itemKey"/],
  ['import { FoldItem } from "@acme/kit"; <FoldItem />', /needs the prop "itemKey"/],
  ['import { Button, SaveIcon } from "@acme/kit"; <Button icon={SaveIcon} aria-label="Save" />'],
  ['import { Button, SavedIcon } from "@acme/kit"; <Button icon={SavedIcon} aria-label="Save" />', /does not export SavedIcon.*SaveIcon/],
  ['import { Tone } from "@acme/kit"; use(Tone.Calm)'],
  ['import { Tone } from "@acme/kit"; use(Tone.Quiet)', /Tone has no member Quiet\. It has Calm, Loud/],
  // These modules export names that no `export` keyword lists.
  ['import { useFold } from "@acme/kit"; import { format } from "@acme/kit/umd"; import { parse } from "@acme/kit/untyped";'],
];
/** These need the package's files, because a stored contract does not describe them. */
const SOURCE_CASES: Case[] = [
  ['import { Row } from "@acme/kit"; <Row flow={{ narrow: "down", wide: dense ? "across" : "down" }} />'],
  ['import { Row } from "@acme/kit"; <Row flow={{ narrow: "dawn" }} />', /"dawn" is not a value of "flow\.narrow" on Row.*Use "down"/],
  ['import { Row } from "@acme/kit"; <Row flow={{ narow: "down" }} />', /"narow" is not a key of "flow" on Row.*Did you mean narrow/],
  ['import { Table } from "@acme/kit"; <Table columns={[{ title: "a" }, { title: "b", align: "middle" }]} />', /"columns\[1\]\.align"/],
  ['import { Table } from "@acme/kit"; <Table columns={[{ align: "left" }]} />', /"columns\[0\]" on Table needs the key "title"/],
  ['import { Table } from "@acme/kit"; <Table columns={[...more, { ...base, align: "left" }]} />'],
  ['import { Table } from "@acme/kit"; const columns = [{ title: "a", note: 1 }]; <Table columns={columns} />'],
  ['import { Table } from "@acme/kit"; const columns = [{ title: 1 }]; <><Table columns={columns} /><Table columns={columns} /></>', /It takes string/],
  ['import { Text } from "@acme/kit"; <Text as="a" href="/" />'],
  ['import { Text } from "@acme/kit"; <Text<"a"> href="/" />'],
  ['import { Text } from "@acme/kit"; <Text as="p" href="/" />', /"href" is not a prop of Text/],
  ['import KitChip from "@acme/kit/Chip"; <KitChip tone="loud" />'],
  ['import KitChip from "@acme/kit/Chip"; <KitChip tone="pink" />', /"pink" is not a value of "tone" on KitChip/],
  ['import KitChip from "@acme/kit/Chips"; use(KitChip)', /@acme\/kit\/Chips does not export KitChip/],
  ['import { Chips } from "@acme/kit/Chip"; use(Chips)', /@acme\/kit\/Chip does not export Chips/],
  ['import { Tag } from "./ui"; <Tag tone="pink" />', /"pink" is not a value of "tone" on Tag/],
  ['import { Button } from "@acme/kit/legacy"; <Button size="huge" />'],
  ['import { Button } from "@acme/kit/legacy"; <Button size="large" />', /It takes "tiny", "huge"/],
  ['import { Dot } from "@acme/dot"; <Dot fill="half" />', /It takes "on", "off"/],
];

function assertFindings(findings: { message: string; suggestion?: string }[], [code, pattern]: Case): void {
  const texts = findings.map(({ message, suggestion }) => `${message} ${suggestion}`);
  assert.equal(texts.length, pattern ? 1 : 0, `${code}\n${texts.join("\n")}`);
  if (pattern) assert.match(texts[0], pattern);
}

async function assertCheckFindings(from: string, cases: Case[]): Promise<void> {
  const files = cases.map((_, index) => `case${index}.tsx`);
  for (const [index, [code]] of cases.entries()) writeFileSync(join(directory, files[index]), code);
  const { stdout, stderr } = await runCommand(["check", ...files, "--from", from, "--format", "json"], { cwd: directory });
  assert.ok(stdout, stderr);
  const { findings, errors } = JSON.parse(stdout);
  assert.deepEqual(errors, []);
  for (const [index, testCase] of cases.entries()) assertFindings(findings.filter(({ file }: any) => file === files[index]), testCase);
}

describe("an installed package", () => {
  const server = startSuiteServer(() => KIT, [], { cwd: directory });

  test("with check", () => assertCheckFindings(KIT, [...STORED_CASES, ...SOURCE_CASES]));

  test("with validate_usage", async () => {
    for (const testCase of [...STORED_CASES, ...SOURCE_CASES]) assertFindings((await server.json("validate_usage", { code: testCase[0] })).issues, testCase);
  });

  test("as a snapshot", async () => {
    const exported = await runCommand(["export", "--from", KIT], { cwd: directory });
    writeFileSync(join(directory, "snapshot.json"), exported.stdout);
    await assertCheckFindings("snapshot.json", STORED_CASES);
    for (const tag of ["Fold.Root", "FoldRoot", "Fold.Item", "FoldItem"]) {
      const { stdout } = await runCommand(["--from", "snapshot.json", "call", "get_component_config", JSON.stringify({ component: tag })], { cwd: directory });
      assert.equal(JSON.parse(stdout).exportName, tag);
    }
  });

  test("gives the usage of a part under the requested tag", async () => {
    const { component, importHint, primary } = await server.json("get_component_usage", { componentName: "FoldItem" });
    assert.deepEqual([component, importHint], ["FoldItem", 'import { FoldItem } from "@acme/kit";']);
    assert.match(primary.code, /^<FoldItem/);
  });
});

test("check reads only the declarations that the page uses", async () => {
  const cwd = writeTempDirectory({
    [`${KIT}/package.json`]: JSON.stringify({ name: "@acme/kit", types: "index.d.ts", peerDependencies: { react: "*" } }),
    [`${KIT}/index.d.ts`]: 'export { Chip } from "./chip"; export { Broken } from "./broken";',
    [`${KIT}/chip.d.ts`]: "export declare function Chip(props: { dense?: boolean }): null;",
    [`${KIT}/broken.d.ts`]: "export declare function Broken(props: {",
    "chip.tsx": 'import { Chip } from "@acme/kit"; <Chip dense />;',
    "broken.tsx": 'import { Broken } from "@acme/kit"; <Broken dense />;',
  });
  const [chip, broken] = await Promise.all(["chip.tsx", "broken.tsx"].map((file) => runCommand(["check", file, "--from", KIT], { cwd })));
  assert.deepEqual([chip.status, broken.status], [0, 2], chip.stdout + broken.stdout);
  assert.match(broken.stdout + broken.stderr, /broken\.d\.ts/);
});

const declareIcon = (name: string) => `export declare function ${name}(props: { size?: number }): null;`;

test("an invented icon is reported in an application whose libraries are discovered", async () => {
  const cwd = writeTempDirectory({
    "package.json": JSON.stringify({ name: "shop", private: true, dependencies: { react: "*", "@acme/icons": "*" } }),
    "node_modules/@acme/icons/package.json": JSON.stringify({ name: "@acme/icons", types: "index.d.ts", peerDependencies: { react: "*" } }),
    "node_modules/@acme/icons/index.d.ts": ["SaveIcon", "TrashIcon", "PrintIcon"].map(declareIcon).join("\n"),
    "node_modules/@acme/icons/Untyped.js": "export default () => null;",
    "src/valid.tsx": `import { SaveIcon, TrashIcon, PrintIcon } from "@acme/icons"; import Untyped from "@acme/icons/Untyped";
      export const page = <><SaveIcon /><TrashIcon /><Untyped /><Menu icon={PrintIcon} /></>;`,
    "src/invalid.tsx": `import { SavedIcon, PrinterIcon } from "@acme/icons"; import Rocket from "@acme/icons/Rocket";
      export const page = <><SavedIcon /><Rocket /><Menu icon={PrinterIcon} /></>;`,
  });
  const { stdout, stderr } = await runCommand(["check", "src", "--format", "json"], { cwd });
  assert.ok(stdout, stderr);
  assert.deepEqual(JSON.parse(stdout).findings.map(({ file, message, suggestion }: any) => [file, message, suggestion]), [
    ["src/invalid.tsx", "@acme/icons does not export PrinterIcon", "Did you mean PrintIcon?"],
    ["src/invalid.tsx", "@acme/icons has no component SavedIcon", "Did you mean SaveIcon?"],
    ["src/invalid.tsx", "@acme/icons/Rocket has no component Rocket", undefined],
  ]);
});

test("a response lists the component's own props, and then its style props in one line", async () => {
  const styleNames = ["margin", "padding", "color", "display", ...Array.from({ length: 150 }, (_, index) => `gridArea${index}`)];
  const cwd = writeTempDirectory({
    [`${KIT}/package.json`]: JSON.stringify({ name: "@acme/kit", types: "index.d.ts" }),
    [`${KIT}/index.d.ts`]: `interface SystemStyleProps { ${styleNames.map((name) => `${name}?: string;`).join(" ")} }
      export declare function Box(props: SystemStyleProps & { tone?: "calm" | "loud" }): null;`,
  });
  const callTool = async (...args: string[]) => (await runCommand(["--from", KIT, ...args], { cwd })).stdout;
  const { argTypes, styleProps } = JSON.parse(await callTool("call", "get_component_config", '{"component":"Box"}'));
  assert.deepEqual([argTypes.map(({ name }: any) => name), styleProps?.length], [["tone"], 1]);
  assert.match(await callTool("--tools", "lean", "call", "get_component", '{"name":"Box"}'), /^- `tone\?.*\nStyle props of SystemStyleProps: margin, .* and 114 more\.$/m);
});
