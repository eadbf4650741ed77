// The response format for props read from source. The catalog crate tests type evaluation.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { writeTempDirectory } from "./support/fixtures.ts";
import { assertHas, indexByName, startSuiteServer } from "./support/suite.ts";

const REQUIRED = { required: true };
const OPTIONAL = { required: undefined };
const expectOptions = (...options: string[]) => ({ options });

/** Renders `declarations`, then a component `X` whose props type is `props`. */
const renderComponent = (props: string, declarations = ""): string => `${declarations}\nexport function X(props: ${props}) { return <i />; }`;

/** Each module exports `X`. `props` lists all of its expected props. */
const CASES: [kind: string, code: string, props: Record<string, object>, expectedFields?: object][] = [
  ["a generic component, with the types that it refers to",
    `interface Column<Row> { key: keyof Row; header: string }
     export function X<Row>(props: { columns: Column<Row>[] }) { return <i />; }`,
    { columns: { typeSummary: "Column<Row>[]" } }, { types: [/^interface Column<Row> \{[^]*header: string/] }],
  ["an enum", renderComponent(`{ size: Size }`, `export enum Size { Small = "sm", Large = "lg" }`),
    { size: { write: ["Size.Small", "Size.Large"], typeSummary: "Size.Small | Size.Large" } }],
  ["a discriminated union", renderComponent(`{ label: string } & ({ kind: "link"; href: string } | { kind: "action"; onPress(): void; href?: never })`),
    { label: REQUIRED, kind: { ...expectOptions("link", "action"), ...REQUIRED }, href: OPTIONAL, onPress: OPTIONAL },
    { branches: [/"link".*href/, /"action".*onPress/] }],
  ["forwardRef", `import { forwardRef, type ButtonHTMLAttributes } from "react";
     interface P extends ButtonHTMLAttributes<HTMLButtonElement> { tone?: "a" | "b" }
     export const X = forwardRef<HTMLButtonElement, P>(({ tone = "a" }, ref) => <button ref={ref} />);`,
    { tone: { ...expectOptions("a", "b"), defaultSummary: '"a"' } }, { inherits: /button/ }],
  ["JSDoc", `/** Shows a thing.\n * @deprecated Use Y. */
     export function X(props: {\n/** How many.\n * @default 3 */\nn?: number;\n/** @deprecated Use n. */\ncount?: number }) { return <i />; }`,
    { n: { description: "How many.", defaultSummary: "3" }, count: { deprecated: /Use n\./ } }, { description: "Shows a thing.", deprecated: /Use Y\./ }],
  ["boolean and string literals with the same text", renderComponent(`{ current?: boolean | "true" | "false" | "page" }`), { current: expectOptions("true", "false", "page") }],
];

const FILES = {
  "package.json": JSON.stringify({ name: "@acme/ui", exports: "./src/index.ts" }),
  "src/index.ts": [
    ...CASES.map((_, index) => `export { X as Case${index}Of } from "./case${index}";`),
    ...["Open", "Closed", "Tabs"].map((name) => `export * from "./${name}";`),
  ].join("\n"),
  ...Object.fromEntries(CASES.map(([, code], index) => [`src/case${index}.tsx`, code])),
  "src/Open.tsx": `import type { Base } from "not-installed"; export const Open = (props: Base & { a?: "x" }) => <i />;`,
  "src/Closed.tsx": `export const Closed = (props: { a?: "x" }) => <i />;`,
  "src/Tabs.tsx": `const Trigger = (props: { value: string }) => <i />;
    export const Tabs = Object.assign((props: { initial?: string }) => <i />, { Trigger });`,
};

describe("props read from source", () => {
  const { json } = startSuiteServer(() => writeTempDirectory(FILES));
  const getConfig = (component: string) => json("get_component_config", { component });
  const validateUsage = (name: string, props: string) =>
    json("validate_usage", { code: `import { ${name} } from "@acme/ui"; export const page = <${name} ${props} />;` });

  async function assertProps(component: string, props: Record<string, object>, expectedFields: object = {}): Promise<void> {
    const response = await getConfig(component);
    const actualProps = indexByName(response.argTypes);
    assert.deepEqual(Object.keys(actualProps).toSorted(), Object.keys(props).toSorted());
    assertHas(actualProps, props);
    assertHas(response, expectedFields);
  }

  for (const [index, [kind, , props, expectedFields]] of CASES.entries()) test(kind, () => assertProps(`Case${index}Of`, props, expectedFields));

  test("compound parts have their own props", async () => {
    await assertProps("Tabs", { initial: OPTIONAL }, { parts: ["Tabs.Trigger"] });
    await assertProps("Tabs.Trigger", { value: REQUIRED });
  });

  test("an unresolved base type allows unknown props, and known props are still checked", async () => {
    assertHas(await validateUsage("Closed", `elevation="2"`), { valid: false });
    assertHas(await validateUsage("Open", `elevation="2"`), { valid: true });
    assertHas(await validateUsage("Open", `a="y"`), { valid: false });
  });
});
