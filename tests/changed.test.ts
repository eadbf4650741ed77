// `check --changed` and `check --staged`, in real git repositories.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { writeTempDirectory } from "./support/fixtures.ts";
import { runCommand } from "./support/index.ts";

const DESIGN_SYSTEM = writeTempDirectory({
  "package.json": JSON.stringify({ name: "@acme/ui", exports: { ".": "./index.tsx" } }),
  "index.tsx": `export const Tag = (props: { label: string; size?: "sm"; open?: boolean;
    /** @deprecated Use \`open\`. */
    isOpen?: boolean }) => <span />;`,
});
const VALID = '<Tag label="a" />;';
const INVALID = '<Tag label="a" size="xl" />;';

const renderPage = (...lines: string[]): string => ['import { Tag } from "@acme/ui";', ...lines, ""].join("\n");

function createRepository(files: Record<string, string>, { hasCommit = true } = {}) {
  const root = writeTempDirectory(files);
  const runGit = (...args: string[]) => execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgSign=false", ...args], { cwd: root });
  const commitAll = () => [runGit("add", "-A"), runGit("commit", "-qm", "Change")];
  const writeFile = (path: string, text: string) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  };
  const runCheck = (args: string[], directory = ".") => runCommand(["check", "--from", DESIGN_SYSTEM, "--format", "json", ...args], { cwd: join(root, directory) });
  /** Each as `file:line`. */
  const listFindings = async (args: string[], directory = "."): Promise<string[]> => {
    const { status, stdout, stderr } = await runCheck(args, directory);
    assert.ok(stdout, stderr);
    const { findings } = JSON.parse(stdout) as { findings: { file: string; line: number }[] };
    assert.equal(status, findings.length > 0 ? 1 : 0);
    return findings.map(({ file, line }) => `${file}:${line}`);
  };
  runGit("init", "-qb", "main");
  if (hasCommit) commitAll();
  return { root, runGit, commitAll, writeFile, runCheck, listFindings };
}

test("--changed reports changed lines and untracked files, whatever the diff settings and file names", async () => {
  const name = 'src/a "é" b.tsx';
  const { runGit, writeFile, listFindings } = createRepository({ [name]: renderPage(INVALID, VALID), "old.tsx": renderPage(INVALID), ".gitignore": "dist" });
  assert.deepEqual(await listFindings(["--changed"]), []);
  for (const [key, value] of Object.entries({ "diff.noprefix": "true", "diff.interHunkContext": "9", "diff.relative": "true", "color.ui": "always" })) runGit("config", key, value);
  writeFile(name, renderPage("++ count;", INVALID, VALID, INVALID));
  writeFile("new.tsx", renderPage(INVALID));
  writeFile("dist/page.tsx", renderPage(INVALID));
  runGit("mv", "old.tsx", "moved.tsx");
  assert.deepEqual(await listFindings(["--changed"]), ["new.tsx:2", `${name}:5`]);
  assert.deepEqual(await listFindings(["src", "--changed"]), [`${name}:5`]);
  assert.deepEqual(await listFindings(["--changed"], "src"), ['a "é" b.tsx:5']);
});

test("--changed REF compares with the merge base, and reports a deleted required prop", async () => {
  const { runGit, commitAll, writeFile, listFindings } = createRepository({ "a.tsx": renderPage("<Tag", 'label="a"', "/>;"), "b.tsx": renderPage(INVALID) });
  runGit("branch", "feature");
  writeFile("b.tsx", renderPage(VALID));
  commitAll();
  runGit("switch", "-q", "feature");
  writeFile("a.tsx", renderPage("<Tag", "/>;"));
  commitAll();
  assert.deepEqual(await listFindings(["--changed", "main"]), ["a.tsx:2"]);
});

test("--staged checks the content of the index", async () => {
  const { root, runGit, writeFile, listFindings } = createRepository({ "a.tsx": renderPage(INVALID), "b.tsx": renderPage() });
  writeFile("a.tsx", renderPage(INVALID, VALID, INVALID));
  writeFile("b.tsx", renderPage(VALID));
  writeFile("src/c.tsx", renderPage(INVALID));
  runGit("add", "-A");
  writeFile("a.tsx", renderPage(VALID));
  writeFile("b.tsx", renderPage(INVALID));
  rmSync(join(root, "src"), { recursive: true });
  assert.deepEqual(await listFindings(["--staged"]), ["a.tsx:4", "src/c.tsx:2"]);
});

test("every line is changed before the first commit, and in a file that git does not diff", async () => {
  const { runGit, commitAll, writeFile, listFindings } = createRepository({ "a.tsx": renderPage(INVALID), ".gitattributes": "*.tsx -diff" }, { hasCommit: false });
  runGit("add", "-A");
  assert.deepEqual([await listFindings(["--changed"]), await listFindings(["--staged"])], [["a.tsx:2"], ["a.tsx:2"]]);
  commitAll();
  writeFile("a.tsx", renderPage(INVALID, VALID));
  assert.deepEqual(await listFindings(["--changed"]), ["a.tsx:2"]);
});

test("the baseline entry of an unchanged line does not hide a new finding", async () => {
  const { writeFile, runCheck, listFindings } = createRepository({ "a.tsx": renderPage(VALID, INVALID) });
  await runCheck([".", "--write-baseline"]);
  writeFile("a.tsx", renderPage(` ${INVALID}`, VALID, INVALID));
  assert.deepEqual(await listFindings(["--changed"]), ["a.tsx:2"]);
});

test("--fix changes only the changed lines", async () => {
  const deprecated = '<Tag label="a" isOpen />;';
  const { root, writeFile, listFindings } = createRepository({ "a.tsx": renderPage(deprecated, VALID) });
  writeFile("a.tsx", renderPage(deprecated, VALID, deprecated));
  assert.deepEqual(await listFindings(["--changed", "--fix"]), []);
  assert.equal(readFileSync(join(root, "a.tsx"), "utf8"), renderPage(deprecated, VALID, '<Tag label="a" open />;'));
});

test("an unknown revision, a conflicting flag and a missing repository exit with 2", async () => {
  const { root, runCheck } = createRepository({ "a.tsx": renderPage() });
  const assertFails = async (args: string[], message: RegExp) => {
    const { status, stderr } = await runCheck(args);
    assert.equal(status, 2);
    assert.match(stderr, message);
  };
  await assertFails(["--changed", "release"], /"release" and HEAD/);
  await assertFails(["--staged", "--fix"], /cannot be used with/);
  await assertFails(["--changed", "--write-baseline"], /cannot be used with/);
  rmSync(join(root, ".git"), { recursive: true });
  await assertFails(["--changed"], /not a git repository/);
});
