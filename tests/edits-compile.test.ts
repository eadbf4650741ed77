// Applies each edit that `check` offers to its own copy of a page, and compiles all copies with the example's tsc.
import assert from "node:assert/strict";
import { before, test } from "node:test";
import { writeTempDirectory } from "./support/fixtures.ts";
import { DESIGN_SYSTEM, runCommand } from "./support/index.ts";
import { copyExample } from "./support/project.ts";

interface Edit {
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
  text: string;
}

interface Finding extends Omit<Edit, "text"> {
  file: string;
  fix?: string;
  suggestedFixes?: Edit[][];
}

/** Each element has one error. `hasEdit` requires an edit, so that a case cannot pass because none was offered. */
const CASES: [element: string, hasEdit: boolean, imports?: string][] = [
  ['<Button varient="ghost" />', true],
  ['<Button kind="ghost" />', true],
  ["<Button fullwidth />", true],
  ['<Button variant="primry" />', true],
  ['<Button variant={isOn ? "ghost" : "primry"} />', false],
  ['<Button title="😀" loading="true" />', true],
  ['<Button variant="ghost" varient="ghost" />', false],
  ['<Button varient="loud" />', false],
  ['<Button laoding="yes" />', false],
  ["<Button onClickk={1} />", false],
  ["<Button laoding={isOn} />", true],
  ['<Input lable="Name" />', true],
  ["<Input lable />", false],
  ["<Input lable={1} />", false],
  ["<Input />", true],
  ['<Switch label="Wi-Fi" />', false],
  ['<Select label="Plan" />', false],
  ['<Dialog open title="Delete" />', false],
  ['<Tabs.Panel value="plan" />', false],
  ["<Tabs.Trigger>Plan</Tabs.Trigger>", true],
  ['<Tabs.Lists label="Plans">Plan</Tabs.Lists>', true],
  ['<Avatar name="Ada" shape="circle" />', true],
  ['<Avatar name="Ada" shape="circle" />', true, 'import { Avatar, AvatarShape as Shape } from "@harbor/ui";'],
  ['<Avatar name="Ada" shape="circle" />', false, 'import { Avatar, type AvatarShape } from "@harbor/ui";'],
  ['<Avatar name="Ada" shape="circle" />', false, 'import { Avatar } from "@harbor/ui"; class AvatarShape {}'],
  ['<Avatar name="Ada" shape={AvatarShape.Circel} />', false, 'import { Avatar, AvatarShape } from "@harbor/ui";'],
  ['<UI.Avatar name="Ada" shape="circle" />', true, 'import * as UI from "@harbor/ui";'],
  ["<Table<Row> columns={[]} rows={rows} />", false],
  ["<Table<Row> columns={[]} rowKey={(row) => row.id} />", false],
  ['<Table<Row> columns={[]} rows={rows} rowKey={(row) => row.id} density="compat" />', true],
  ["<Table<Row> columns={[]} rows={rows} rowkey={(row: Row) => row.id} />", true],
  ["<Spinner />", true, 'import { Spinner } from "@harbor/ui/spinner";'],
  ["<Button elevation={2}>Save</Button>", true],
  ["<Buton>Save</Buton>", true, 'import { Buton } from "@harbor/ui";'],
  ["<UI.Buton>Save</UI.Buton>", true, 'import * as UI from "@harbor/ui";'],
  ['<button type="submit" disabled={isOn}>Save</button>', true, ""],
  ["<div onClick={() => rows.pop()}>Remove</div>", true],
  ['<input type="email" />', false],
  ["<select><option>Plan</option></select>", false],
  ["<Button><Spinner />Save</Button>", true, 'import { Button, Spiner as Spinner } from "@harbor/ui";'],
  ["<Button style={{ borderRadius: 12 }} />", true],
];

const DEFAULT_IMPORTS = 'import { Avatar, Button, Dialog, Input, Select, Switch, Table, Tabs } from "@harbor/ui";';

const renderPage = (element: string, imports = DEFAULT_IMPORTS): string => `"use client";
${imports}
interface Row { id: string }
export const Page = ({ isOn, rows }: { isOn: boolean; rows: Row[] }) => ${element};
`;

/** Lines and columns are one-based, and columns count code points. */
function applyEdits(code: string, edits: Edit[]): string {
  const lines = code.split("\n");
  const toOffset = (line: number, column: number): number =>
    [...lines.slice(0, line - 1), [...lines[line - 1]].slice(0, column - 1).join("")].join("\n").length;
  const ranges = edits.map(({ line, column, endLine, endColumn, text }) => ({ start: toOffset(line, column), end: toOffset(endLine, endColumn), text }));
  return ranges.toSorted((left, right) => right.start - left.start).reduce((result, { start, end, text }) => result.slice(0, start) + text + result.slice(end), code);
}

function listFixes(finding: Finding): Edit[][] {
  const safeFixes = finding.fix === undefined ? [] : [[{ ...finding, text: finding.fix }]];
  return [...safeFixes, ...(finding.suggestedFixes ?? [])];
}

const pages = CASES.map(([element, , imports]) => renderPage(element, imports));
const cwd = writeTempDirectory(Object.fromEntries(pages.map((page, index) => [`page-${index}.tsx`, page])));

/** By case index. */
let results: { findingCount: number; fixedFiles: { name: string; code: string }[] }[];
let diagnostics: string[];

before(async () => {
  const { stdout, stderr } = await runCommand(["check", "--from", DESIGN_SYSTEM, "--format", "json", "."], { cwd });
  assert.ok(stdout, stderr);
  const findings = Object.groupBy(JSON.parse(stdout).findings as Finding[], ({ file }) => file);
  results = pages.map((page, pageIndex) => {
    const pageFindings = findings[`page-${pageIndex}.tsx`] ?? [];
    const fixedFiles = pageFindings.flatMap(listFixes).map((edits, fixIndex) => ({ name: `src/fixed-${pageIndex}-${fixIndex}.tsx`, code: applyEdits(page, edits) }));
    return { findingCount: pageFindings.length, fixedFiles };
  });
  const project = copyExample();
  project.write({ "src/control.tsx": pages[0] });
  for (const { name, code } of results.flatMap(({ fixedFiles }) => fixedFiles)) project.write({ [name]: code });
  diagnostics = (await project.getTypeErrors()).trim().split(/\n(?=\S)/);
});

test("tsc reports the error in an unfixed page, and none in the design system", () => {
  const otherDiagnostics = diagnostics.filter((diagnostic) => !diagnostic.startsWith("src/fixed-"));
  assert.equal(otherDiagnostics.length, 1, otherDiagnostics.join("\n"));
  assert.match(otherDiagnostics[0], /^src\/control\.tsx.*varient/s);
});

for (const [index, [element, hasEdit, imports = ""]] of CASES.entries()) {
  test(`${imports} ${element}`.trim(), () => {
    const { findingCount, fixedFiles } = results[index];
    assert.equal(findingCount, 1);
    if (hasEdit) assert.notEqual(fixedFiles.length, 0, "no edit was offered");
    for (const { name, code } of fixedFiles) {
      const errors = diagnostics.filter((diagnostic) => diagnostic.startsWith(`${name}(`));
      assert.deepEqual(errors, [], `${code}\n${errors.join("\n")}`);
    }
  });
}
