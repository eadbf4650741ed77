// How files are replaced and discovered. The `replace` tests run on the command under test and on the Node host's effect.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { performFileEffect } from "../npm/src/node/files.ts";
import { writeTempDirectory } from "./support/fixtures.ts";
import { runCommand } from "./support/index.ts";
import { assertHas, startTestServer } from "./support/suite.ts";

const TOKENS = join(writeTempDirectory({ "tokens.css": ":root { --space-2: 8px; }" }), "tokens.css");
const ORIGINAL = "a { padding: 8px; }\n";
const FIXED = "a { padding: var(--space-2); }\n";
const NOBODY = 65_534;
const REQUIRES_ROOT = { skip: process.getuid?.() !== 0 && "changing a file's owner requires root" };

const readText = (...segments: string[]): string => fs.readFileSync(join(...segments), "utf8");
const getMode = (path: string): number => fs.statSync(path).mode & 0o7777;
const runCheck = (cwd: string, args: string[]) => runCommand(["check", "--from", TOKENS, ...args], { cwd });

async function replaceWithNode(path: string, expected: string | null, content: string, isPrivate = false): Promise<string> {
  const bytes = { expected: expected === null ? null : [...Buffer.from(expected)], content: [...Buffer.from(content)] };
  const result = await performFileEffect({ kind: "replace", path, ...bytes, abandonedAfterMs: 5000, private: isPrivate });
  return "failure" in result ? result.failure.kind : "done";
}

/** Each host fixes one file, and returns "done" or its error. */
const HOSTS: Record<string, (directory: string, name: string) => Promise<string>> = {
  async command(directory, name) {
    const { status, stdout, stderr } = await runCheck(directory, ["--fix", name]);
    return status === 0 ? "done" : stdout + stderr;
  },
  async "Node effect"(directory, name) {
    for (;;) {
      const result = await replaceWithNode(join(directory, name), ORIGINAL, FIXED);
      if (result !== "locked") return result;
      await sleep(10);
    }
  },
};

for (const [hostName, fixFile] of Object.entries(HOSTS)) {
  describe(`replace: ${hostName}`, () => {
    test("preserves files with similar names, and leaves no temporary file", async () => {
      const names = ["page.css.tmp", "page.css.lock", ".page.css.tmp", ".page.css.mcp-storybook-notes.tmp"];
      const directory = writeTempDirectory({ "page.css": ORIGINAL, ...Object.fromEntries(names.map((name) => [name, name])) });
      for (const name of names) fs.utimesSync(join(directory, name), 0, 0);
      assert.equal(await fixFile(directory, "page.css"), "done");
      assert.equal(readText(directory, "page.css"), FIXED);
      assert.deepEqual(names.map((name) => readText(directory, name)), names);
      assert.deepEqual(fs.readdirSync(directory).toSorted(), [...names, "page.css"].toSorted());
    });

    test("preserves the mode", async () => {
      for (const mode of [0o600, 0o666, 0o755]) {
        const directory = writeTempDirectory({ "page.css": ORIGINAL });
        fs.chmodSync(join(directory, "page.css"), mode);
        await fixFile(directory, "page.css");
        assert.deepEqual([readText(directory, "page.css"), getMode(join(directory, "page.css"))], [FIXED, mode]);
      }
    });

    test("preserves the owner and group", REQUIRES_ROOT, async () => {
      const directory = writeTempDirectory({ "page.css": ORIGINAL });
      fs.chownSync(join(directory, "page.css"), NOBODY, NOBODY - 1);
      await fixFile(directory, "page.css");
      const { uid, gid } = fs.statSync(join(directory, "page.css"));
      assert.deepEqual([readText(directory, "page.css"), uid, gid], [FIXED, NOBODY, NOBODY - 1]);
    });

    test("rejects a read-only file", async () => {
      const directory = writeTempDirectory({ "page.css": ORIGINAL });
      fs.chmodSync(join(directory, "page.css"), 0o444);
      assert.match(await fixFile(directory, "page.css"), /^readOnly$|page\.css: the file is read-only/);
      assert.deepEqual([readText(directory, "page.css"), fs.readdirSync(directory)], [ORIGINAL, ["page.css"]]);
    });

    test("rejects a file with multiple hard links", async () => {
      const directory = writeTempDirectory({ "page.css": ORIGINAL });
      fs.linkSync(join(directory, "page.css"), join(directory, "link.css"));
      assert.match(await fixFile(directory, "page.css"), /^hardLinked$|page\.css: the file has multiple hard links/);
      assert.deepEqual([readText(directory, "page.css"), fs.statSync(join(directory, "page.css")).nlink], [ORIGINAL, 2]);
    });

    test("replaces the target of a named symlink, and keeps the symlink", async () => {
      const directory = writeTempDirectory({ "real/page.css": ORIGINAL });
      fs.symlinkSync("real/page.css", join(directory, "link.css"));
      await fixFile(directory, "link.css");
      assert.deepEqual([readText(directory, "real/page.css"), fs.readlinkSync(join(directory, "link.css"))], [FIXED, "real/page.css"]);
    });

    test("replaces a file whose name is at the length limit", async () => {
      const name = `${"😀".repeat(62)}abc.css`;
      const directory = writeTempDirectory({ [name]: ORIGINAL });
      await fixFile(directory, name);
      assert.equal(readText(directory, name), FIXED);
    });
  });
}

describe("Node effects", () => {
  test("replace reports a conflict if the file was modified, created or deleted", async () => {
    const directory = writeTempDirectory({ "page.css": "edited" });
    assert.equal(await replaceWithNode(join(directory, "page.css"), ORIGINAL, FIXED), "conflict");
    assert.equal(await replaceWithNode(join(directory, "page.css"), null, FIXED), "conflict");
    assert.equal(await replaceWithNode(join(directory, "deleted/page.css"), ORIGINAL, FIXED), "conflict");
    assert.deepEqual([readText(directory, "page.css"), fs.readdirSync(directory)], ["edited", ["page.css"]]);
  });

  test("replace gives a private file mode 0600 and its new directory mode 0700", async () => {
    const directory = join(writeTempDirectory({}), "state");
    const path = join(directory, "token.json");
    await replaceWithNode(path, null, "first", true);
    assert.deepEqual([getMode(directory), getMode(path)], [0o700, 0o600]);
    fs.chmodSync(path, 0o644);
    await replaceWithNode(path, "first", "second", true);
    assert.deepEqual([readText(path), getMode(path)], ["second", 0o600]);
  });

  test("replace rejects a dangling symlink", async () => {
    const path = join(writeTempDirectory({}), "memory.json");
    fs.symlinkSync("missing.json", path);
    assert.deepEqual([await replaceWithNode(path, null, "{}"), fs.readlinkSync(path)], ["notRegularFile", "missing.json"]);
  });

  test("list reports symlinks", async () => {
    const path = writeTempDirectory({ "real/page.css": "" });
    fs.symlinkSync("real/page.css", join(path, "link.css"));
    fs.symlinkSync("missing", join(path, "dangling"));
    assertHas(await performFileEffect({ kind: "list", path }), { outcome: { files: ["link.css"], folders: ["real"], symlinks: ["dangling", "link.css"] } });
  });
});

test("the command rejects a memory file that is a dangling symlink", async (t) => {
  const path = join(writeTempDirectory({}), "memory.json");
  fs.symlinkSync("missing.json", path);
  const server = await startTestServer(t, { args: ["--from", TOKENS], env: { STORYBOOK_LOCAL_MEMORY: path } });
  const response = await server.call("remember_component", { componentName: "Chip", import: "Chip", description: "" });
  assertHas(response, { isError: true, text: /memory\.json: the path is not a regular file/ });
  assert.equal(fs.readlinkSync(path), "missing.json");
});

test("concurrent writes by the command and the Node effect lose no update", async (t) => {
  const path = join(writeTempDirectory({ "memory.json": '{"version":1,"writeCount":0,"components":[]}' }), "memory.json");
  const server = await startTestServer(t, { args: ["--from", TOKENS], env: { STORYBOOK_LOCAL_MEMORY: path } });
  const names = Array.from({ length: 40 }, (_, index) => `Chip${index}`);
  const progress = { isRunning: true, writeCount: 0 };
  const calls = names.map((componentName) => server.json("remember_component", { componentName, import: componentName, description: "" }));
  const completion = Promise.all(calls).finally(() => (progress.isRunning = false));
  while (progress.isRunning) {
    const text = readText(path);
    const document = JSON.parse(text);
    document.writeCount++;
    if ((await replaceWithNode(path, text, JSON.stringify(document))) === "done") progress.writeCount++;
    await sleep(10);
  }
  await completion;
  const { writeCount, components } = JSON.parse(readText(path));
  assert.equal(writeCount, progress.writeCount);
  assert.deepEqual(components.map(({ name }: any) => name).toSorted(), names.toSorted());
});

async function listCheckedFiles(cwd: string, path: string): Promise<string[]> {
  const { stdout, stderr } = await runCheck(cwd, ["--format", "json", path]);
  assert.ok(stdout, stderr);
  return JSON.parse(stdout).findings.map(({ file }: any) => file).toSorted();
}

describe("file discovery", () => {
  test("symlinks under the checked path are not followed, and a named symlink is", async () => {
    const cwd = writeTempDirectory({ "app/page.css": ORIGINAL, "outside/page.css": ORIGINAL });
    const symlinks = { directory: "../outside", "file.css": "../outside/page.css", "alias.css": "page.css", cycle: "." };
    for (const [name, target] of Object.entries(symlinks)) fs.symlinkSync(target, join(cwd, "app", name));
    assert.deepEqual(await listCheckedFiles(cwd, "app"), ["app/page.css"]);
    assert.deepEqual(await listCheckedFiles(cwd, "app/directory"), ["outside/page.css"]);
    await runCheck(cwd, ["--fix", "app"]);
    assert.deepEqual([readText(cwd, "app/page.css"), readText(cwd, "outside/page.css")], [FIXED, ORIGINAL]);
  });

  test(".gitignore patterns select the same files as git", async () => {
    const patterns = [
      "*.{css,map}", "{a,b}.css", "generated/", "/root.css", "./dot.css", "deep/**", "!deep/included.css", "\\#hash.css",
      "\\!bang.css", "/!anchored.css", "space\\ ", "trailing.css  ", "x/**/y.css", "[0-9].css", "n[!a].css", "q?.css",
      "excluded/", "!excluded/page.css", "file.css/", "m**n.css", "star/*", "!star/sub/",
    ];
    const names = [
      "a", "{a,b}", "generated/page", "site/generated/page", "root", "site/root", "dot", "deep/page", "deep/included",
      "deep/sub/page", "#hash", "!bang", "!anchored", "space /page", "trailing", "x/y", "x/1/2/y", "1", "na", "nb", "q1",
      "excluded/page", "file", "mxn", "m/n", "star/page", "star/sub/page",
    ];
    const cwd = writeTempDirectory({
      ".gitignore": patterns.join("\r\n"),
      "site/.gitignore": "!generated/\n",
      ...Object.fromEntries(names.map((name) => [`${name}.css`, ORIGINAL])),
    });
    const runGit = (...args: string[]): string => execFileSync("git", args, { cwd, encoding: "utf8", env: { PATH: process.env.PATH } });
    runGit("init", "--quiet", "--initial-branch=main");
    const untracked = runGit("ls-files", "-z", "--others", "--exclude-standard").split("\0");
    assert.deepEqual(await listCheckedFiles(cwd, "."), untracked.filter((name) => name.endsWith(".css")).toSorted());
  });

  test("the config's ignore patterns accept braces and a leading ./", async () => {
    const ignore = ["*.{test,spec}.css", "./legacy/"];
    const cwd = writeTempDirectory({ "mcp-storybook.json": JSON.stringify({ ignore }), "a.css": ORIGINAL, "a.spec.css": ORIGINAL, "legacy/a.css": ORIGINAL });
    assert.deepEqual(await listCheckedFiles(cwd, "."), ["a.css"]);
  });
});

const BASELINE_WRITER = ".baseline.json.mcp-storybook-0123456789aB.tmp";

/** Each host creates baseline.json under the lock. `--fix` takes no lock. */
const LOCKING_HOSTS: Record<string, (directory: string) => Promise<unknown>> = {
  command: (directory) => runCheck(directory, ["--baseline", "baseline.json", "--write-baseline", "page.css"]),
  async "Node effect"(directory) {
    while ((await replaceWithNode(join(directory, "baseline.json"), null, "{}")) === "locked") await sleep(10);
  },
};

for (const [hostName, writeBaseline] of Object.entries(LOCKING_HOSTS)) {
  describe(`lock: ${hostName}`, () => {
    test("waits for an active writer", async () => {
      const directory = writeTempDirectory({ "page.css": ORIGINAL, [BASELINE_WRITER]: "" });
      const result = writeBaseline(directory);
      await sleep(700);
      assert.equal(fs.existsSync(join(directory, "baseline.json")), false);
      fs.unlinkSync(join(directory, BASELINE_WRITER));
      await result;
      assert.deepEqual(fs.readdirSync(directory).toSorted(), ["baseline.json", "page.css"]);
    });

    test("deletes an abandoned temporary file, from the past or the future", async () => {
      for (const seconds of [0, Date.now() / 1000 + 3600]) {
        const directory = writeTempDirectory({ "page.css": ORIGINAL, [BASELINE_WRITER]: "" });
        fs.utimesSync(join(directory, BASELINE_WRITER), seconds, seconds);
        await writeBaseline(directory);
        assert.deepEqual(fs.readdirSync(directory).toSorted(), ["baseline.json", "page.css"]);
      }
    });
  });
}
