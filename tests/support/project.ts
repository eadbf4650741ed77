// A copy of the example that a test may change, type-check, build and serve.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { writeTempDirectory } from "./fixtures.ts";
import { ROOT } from "./paths.ts";
import { buildStorybook, installProject, ADDON_SETUPS, type AddonSetup, type Setup } from "./storybooks.ts";

/** A test's context, or the equivalent for a suite. */
export interface TestScope {
  after(cleanup: () => unknown): void;
  signal?: AbortSignal;
}

export interface Project {
  directory: string;
  /** Writes `files`, which maps relative paths to contents. */
  write(files: Record<string, string>): void;
  /** Returns tsc's diagnostics, each starting on a new line, or "" if there are none. */
  getTypeErrors(): Promise<string>;
  /** Runs `storybook build` and returns the output directory. */
  build(): Promise<string>;
  /** Runs `storybook dev` until the test ends, and returns its URL. */
  startDevServer(t: TestScope): Promise<string>;
}

async function findFreePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

const isAddonSetup = (setup: string): setup is AddonSetup => ADDON_SETUPS.some((name) => name === setup);

export function copyExample(setup: Setup | AddonSetup = "sb11"): Project {
  if (isAddonSetup(setup)) installProject(setup);
  else buildStorybook(setup);
  const sourceDirectory = join(ROOT, "target/storybooks/.projects", setup);
  const nodeModules = join(sourceDirectory, "node_modules");
  const directory = writeTempDirectory({});
  for (const input of [".storybook", "package.json", "src", "tsconfig.json"]) {
    cpSync(join(sourceDirectory, input), join(directory, input), { recursive: true });
  }
  // Packages are linked one by one, so that the caches which a build puts in node_modules stay in the copy.
  mkdirSync(join(directory, "node_modules"));
  for (const name of readdirSync(nodeModules).filter((entry) => !entry.startsWith("."))) {
    symlinkSync(join(nodeModules, name), join(directory, "node_modules", name), "junction");
  }

  const env = { ...process.env, CI: "true", STORYBOOK_DISABLE_TELEMETRY: "1" };
  const runProgram = (program: string, ...args: string[]) =>
    promisify(execFile)(process.execPath, [join(nodeModules, ".bin", program), ...args], { cwd: directory, env });

  return {
    directory,
    write(files) {
      for (const [path, content] of Object.entries(files)) {
        mkdirSync(dirname(join(directory, path)), { recursive: true });
        writeFileSync(join(directory, path), content);
      }
    },
    getTypeErrors: () => runProgram("tsc", "--pretty", "false").then(() => "", (error) => error.stdout || Promise.reject(error)),
    async build() {
      await runProgram("storybook", "build", "--quiet");
      return join(directory, "storybook-static");
    },
    async startDevServer(t) {
      const port = String(await findFreePort());
      const args = ["dev", "--ci", "--quiet", "--no-version-updates", "--exact-port", "--host", "127.0.0.1", "--port", port];
      const child = spawn(process.execPath, [join(nodeModules, ".bin/storybook"), ...args], { cwd: directory, env });
      const exited = once(child, "exit");
      t.after(() => child.kill("SIGKILL") && exited);
      let log = "";
      for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (log += chunk));

      const url = `http://127.0.0.1:${port}/`;
      while (!(await fetch(`${url}index.json`, { signal: t.signal }).then(({ ok }) => ok, () => false))) {
        assert.equal(child.exitCode, null, log);
        await sleep(250, undefined, { signal: t.signal });
      }
      return url;
    },
  };
}
