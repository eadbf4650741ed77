// `init` on a real file system. The commands that it writes are run as each client runs them.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, lstatSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { buildLaunchCommand } from "./support/command.ts";
import { writeTempDirectory } from "./support/fixtures.ts";
import { runCommand } from "./support/index.ts";
import { assertHas, startTestServer } from "./support/suite.ts";

const APPLICATION = {
  "package.json": JSON.stringify({ name: "shop", dependencies: { react: "19", "@acme/ui": "1" } }),
  "node_modules/@acme/ui/package.json": JSON.stringify({ name: "@acme/ui", types: "index.d.ts", peerDependencies: { react: "*" } }),
  "node_modules/@acme/ui/index.d.ts": 'import type { FC } from "react"; export declare const Button: FC<{ size?: "sm" | "lg" }>;',
  "src/pages/page.tsx": 'import { Button } from "@acme/ui";\nexport const Page = () => <Button size="xl" />;\n',
};

const readText = (root: string, path: string): string => readFileSync(join(root, path), "utf8");
const readJson = (root: string, path: string): any => JSON.parse(readText(root, path));
const quoteWord = (word: string): string => `'${word.replaceAll("'", String.raw`'\''`)}'`;

/** Runs a hook's shell command with the host under test on `PATH`, and returns its response. */
function runHook(shellCommand: string, cwd: string, event: object, variables: Record<string, string> = {}): any {
  const { command, args, env } = buildLaunchCommand([], {});
  const binDirectory = writeTempDirectory({});
  const script = `#!/bin/sh\nexec ${[command, ...args].map(quoteWord).join(" ")} "$@"\n`;
  writeFileSync(join(binDirectory, "mcp-storybook"), script, { mode: 0o755 });
  const environment = { ...env, ...variables, PATH: `${binDirectory}${delimiter}${env.PATH}` };
  return JSON.parse(execFileSync("sh", ["-c", shellCommand], { cwd, env: environment, input: JSON.stringify(event), encoding: "utf8" }));
}

test("each client's hook reports an edit, also after the agent changes directory", async () => {
  const repository = writeTempDirectory(Object.fromEntries(Object.entries(APPLICATION).map(([path, text]) => [`it's an app/${path}`, text])));
  execFileSync("git", ["init", "--quiet"], { cwd: repository });
  const root = join(repository, "it's an app");
  const cwd = join(root, "src/pages");
  const file = join(cwd, "page.tsx");
  assertHas(await runCommand(["init", "--client", "claude,cursor,vscode,codex"], { cwd }), { status: 0, stderr: "" });
  const context = /^src\/pages\/page\.tsx:2:\d+ invalid_value/m;
  const expected = { hookSpecificOutput: { hookEventName: "PostToolUse", additionalContext: context } };

  const claudeCommand = readJson(root, ".claude/settings.json").hooks.PostToolUse[0].hooks[0].command;
  const claudeEvent = { hook_event_name: "PostToolUse", cwd, tool_name: "Edit", tool_input: { file_path: file } };
  assertHas(runHook(claudeCommand, cwd, claudeEvent, { CLAUDE_PROJECT_DIR: root }), expected);

  const codexCommand = readJson(root, ".codex/hooks.json").hooks.PostToolUse[0].hooks[0].command;
  const patch = "*** Begin Patch\n*** Update File: page.tsx\n*** End Patch";
  assertHas(runHook(codexCommand, cwd, { cwd, tool_name: "apply_patch", tool_input: { command: patch } }), expected);

  const cursorCommand = readJson(root, ".cursor/hooks.json").hooks.postToolUse[0].command;
  const cursorEvent = { hook_event_name: "postToolUse", tool_name: "Write", tool_input: { file_path: file } };
  assertHas(runHook(cursorCommand, root, cursorEvent), { additional_context: context });

  const vscodeCommand = readJson(root, ".github/hooks/mcp-storybook.json").hooks.PostToolUse[0].command;
  assertHas(runHook(vscodeCommand, root, { tool_name: "create_file", tool_input: { filePath: file } }), expected);
});

test("the server entry and the skill's commands use the source that --from named", async (t) => {
  const root = writeTempDirectory({ ...APPLICATION, "CLAUDE.md": "", "src/tokens.css": ":root { --color-accent: #2563eb }" });
  const cwd = join(root, "src");
  await runCommand(["init", "--from", "tokens.css", "--from", "../node_modules/@acme/ui"], { cwd });
  assertHas(readJson(root, "mcp-storybook.json"), { from: ["./src/tokens.css", "./node_modules/@acme/ui"] });
  const server = await startTestServer(t, { cwd: root, args: readJson(root, ".mcp.json").mcpServers.storybook.args });
  assert.match((await server.call("list_tokens", {})).text, /--color-accent/);

  const skill = readText(root, ".claude/skills/mcp-storybook/SKILL.md").replace("NAME NAME...", "Button");
  const calls = [...skill.matchAll(/^mcp-storybook ([a-z]+_\w+) ("[^"]*"|\w+)/gm)];
  assert.equal(calls.length, 6);
  for (const [, tool, argument] of calls) assertHas(await runCommand([tool!, argument!.replaceAll('"', "")], { cwd }), { status: 0 });
});

for (const [link, target] of [["CLAUDE.md", "AGENTS.md"], ["AGENTS.md", "CLAUDE.md"]] as const) {
  test(`${link} stays a symlink, and does not import itself`, async () => {
    const cwd = writeTempDirectory({ ...APPLICATION, [target]: "# Rules\n" });
    symlinkSync(target, join(cwd, link));
    assertHas(await runCommand(["init"], { cwd }), { status: 0 });
    assert.ok(lstatSync(join(cwd, link)).isSymbolicLink());
    assert.match(readText(cwd, target), /^# Rules\n\n<!-- mcp-storybook:start -->[^]*`@acme\/ui`: Button\n\n<!-- mcp-storybook:end -->\n$/);
  });
}

test("nothing outside the project is written", async () => {
  const home = writeTempDirectory({ ".claude/settings.json": "{}", ".git/HEAD": "", "notes.md": "Mine", "cursor/rules": "", ...Object.fromEntries(Object.entries(APPLICATION).map(([path, text]) => [`shop/${path}`, text])) });
  const cwd = join(home, "shop");
  symlinkSync("../notes.md", join(cwd, "AGENTS.md"));
  symlinkSync("../cursor", join(cwd, ".cursor"));
  const stderr = /^\.cursor\/mcp\.json was not modified: a symlink[^]*^AGENTS\.md was not modified: a symlink/m;
  assertHas(await runCommand(["init"], { cwd, env: { HOME: home } }), { status: 2, stderr });
  assert.deepEqual([readText(home, ".claude/settings.json"), readText(home, "notes.md")], ["{}", "Mine"]);
  assert.ok(!existsSync(join(home, "cursor/mcp.json")) && existsSync(join(cwd, "mcp-storybook.json")));
});
