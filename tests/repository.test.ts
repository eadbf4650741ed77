// What `check` takes from a Git repository: the ignored files, and the root that reports are relative to.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { writeTempDirectory } from "./support/fixtures.ts";
import { generateArray, Generator, SEED } from "./support/generator.ts";
import { runCommand } from "./support/index.ts";

const TOKENS = join(writeTempDirectory({ "tokens.css": ":root { --color-link: #0a58ca; }" }), "tokens.css");
const STYLESHEET = "a { color: #0a58ca; }";

const runGit = (cwd: string, ...args: string[]): string => execFileSync("git", args, { cwd, encoding: "utf8", env: { PATH: process.env.PATH } });
const runCheck = async (cwd: string, format: string): Promise<string> => (await runCommand(["check", "--from", TOKENS, "--format", format, "."], { cwd })).stdout;
const listUntrackedFiles = (cwd: string): string[] => runGit(cwd, "ls-files", "-z", "--others", "--exclude-standard").split("\0").filter((path) => path.endsWith(".css"));
const listCheckedFiles = async (cwd: string): Promise<string[]> => JSON.parse(await runCheck(cwd, "json")).findings.map(({ file }: any) => file).toSorted();

test(`ignore rules select the same files as git (seed ${SEED})`, async () => {
  const random = new Generator();
  const directories = ["", "a/", "a/b/", "a/b/a/", "B/", "x y/"];
  const names = ["a", "ab", "A1", "é", "{a,b}", "[a]", "#a", "a-"].map((name) => `${name}.css`);
  const directoryGlobs = ["a", "b", "B", "*", "**", "***", "?", "[a-b]", "x\\ y", "a*"];
  const nameGlobs = ["*", "a*", "?", "??", "{a,b}", "[!a]*", "[^a-z]?", "[[:upper:]][[:digit:]]", "\\[a]", "[]a]", "a[b-]", "[z-a]", "[a", "\\#a", "#a", "**b", "(a|b)"];
  const generateLine = (): string => {
    const segments = [...generateArray(random.nextInt(3), () => random.pick(directoryGlobs)), random.nextBoolean(75) ? `${random.pick(nameGlobs)}.css` : random.pick(directoryGlobs)];
    return random.pick(["", "", "!"]) + random.pick(["", "", "/"]) + segments.join("/") + random.pick(["", "", "", "/", "  ", "\r"]);
  };
  const generateRules = (): string => generateArray(1 + random.nextInt(4), generateLine).join("\n");
  for (const ignoresCase of [false, true]) {
    const files: Record<string, string> = {};
    for (let index = 0; index < 25; index++) {
      for (const directory of directories) {
        for (const name of random.sample(names, 60)) files[`case${index}/${directory}${name}`] = STYLESHEET;
        if (directory === "" || random.nextBoolean(30)) files[`case${index}/${directory}.gitignore`] = generateRules();
      }
    }
    const cwd = writeTempDirectory(files);
    runGit(cwd, "init", "--quiet", "--initial-branch=main");
    runGit(cwd, "config", "core.ignorecase", String(ignoresCase));
    writeFileSync(join(cwd, ".git/info/exclude"), "ab.css\n/case3/\n");
    const [mismatch] = new Set(await listCheckedFiles(cwd)).symmetricDifference(new Set(listUntrackedFiles(cwd)));
    const rules = Object.entries(files).filter(([path]) => path.endsWith(".gitignore") && mismatch?.startsWith(path.slice(0, -".gitignore".length)));
    assert.equal(mismatch, undefined, `${mismatch} under ${JSON.stringify(rules)}`);
  }
});

test("a repository's rules do not apply inside a nested repository", async () => {
  const cwd = writeTempDirectory({ ".gitignore": "page.css", "page.css": STYLESHEET, "nested/page.css": STYLESHEET });
  for (const directory of [cwd, join(cwd, "nested")]) runGit(directory, "init", "--quiet", "--initial-branch=main");
  assert.deepEqual(await listCheckedFiles(cwd), listUntrackedFiles(join(cwd, "nested")).map((path) => `nested/${path}`));
});

test("SARIF and GitHub paths are relative to the repository's root", async () => {
  const root = writeTempDirectory({ "apps/my web/page.css": STYLESHEET });
  const cwd = join(root, "apps/my web");
  const getUri = async (): Promise<string> => JSON.parse(await runCheck(cwd, "sarif")).runs[0].results[0].locations[0].physicalLocation.artifactLocation.uri;
  assert.equal(await getUri(), "page.css");
  runGit(root, "init", "--quiet", "--initial-branch=main");
  const expectedPath = runGit(cwd, "ls-files", "--others", "--full-name").trim();
  assert.equal(await getUri(), encodeURI(expectedPath));
  assert.ok((await runCheck(cwd, "github")).startsWith(`::warning file=${expectedPath},`));
  assert.deepEqual(await listCheckedFiles(cwd), ["page.css"]);
});

test("the hook applies the config of a parent directory", async () => {
  const root = writeTempDirectory({ ".git/HEAD": "", "mcp-storybook.json": '{ "rules": { "hardcoded_value": "off" } }', "app/page.css": `${STYLESHEET} b { color: var(--color-lnk); }` });
  const stdin = JSON.stringify({ hook_event_name: "PostToolUse", tool_name: "Write", tool_input: { file_path: join(root, "app/page.css") } });
  const { stdout } = await runCommand(["check", "--from", TOKENS, "--hook"], { cwd: join(root, "app"), stdin });
  assert.match(stdout, /unknown_token/);
  assert.doesNotMatch(stdout, /hardcoded_value/);
});
