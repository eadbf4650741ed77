import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DESIGN_SYSTEM, ROOT } from "./paths.ts";

export const SETUPS = ["sb8-webpack", "sb10-vite", "sb11"] as const;
export type Setup = (typeof SETUPS)[number];
/** Only the addon suite uses these, so they are installed but not built in advance. */
export const ADDON_SETUPS = ["sb9-vite", "sb11-vue", "sb11-webpack"] as const;
export type AddonSetup = (typeof ADDON_SETUPS)[number];

const INPUTS = [".npmrc", ".storybook", "package-lock.json", "package.json", "src", "tsconfig.json"];
const CACHE = join(ROOT, "target/storybooks");

/** Contents by relative path. */
type Files = Map<string, Buffer>;

/**
 * Returns the output directory of the example built with `setup`, and rebuilds it first if its inputs changed.
 * Concurrent builds are unsafe, so `cargo xtask test` builds all setups before it starts the suites.
 */
export function buildStorybook(setup: Setup): string {
  const files = collectInputs(setup);
  const output = join(CACHE, setup);

  rebuildIfStale(output, join(CACHE, `${setup}.hash`), hashFiles(files), () => {
    console.error(`Building the example with ${setup}`);
    const project = installProject(setup);
    runNpm(project, ["exec", "--no", "--", "storybook", "build", "--quiet"]);
    rmSync(output, { recursive: true, force: true });
    renameSync(join(project, "storybook-static"), output);
  });
  return output;
}

/** Installs the packages of `setup` and returns its project directory. */
export function installProject(setup: Setup | AddonSetup): string {
  const [project, files] = [join(CACHE, ".projects", setup), collectInputs(setup)];
  writeProject(project, files);
  const lockfile: Files = new Map([...files].filter(([path]) => path === "package-lock.json"));
  rebuildIfStale(join(project, "node_modules"), join(project, "lockfile.hash"), hashFiles(lockfile), () => runNpm(project, ["ci"]));
  return project;
}

/** A setup overrides some of the example's files. The example itself uses Storybook 11. */
function collectInputs(setup: string): Files {
  return new Map([...readInputs(DESIGN_SYSTEM), ...readInputs(join(ROOT, "tests/storybooks", setup))]);
}

function readInputs(directory: string): Files {
  const files: Files = new Map();
  const visitPath = (path: string): void => {
    const stats = statSync(join(directory, path), { throwIfNoEntry: false });
    if (stats?.isFile()) files.set(path, readFileSync(join(directory, path)));
    if (stats?.isDirectory()) for (const name of readdirSync(join(directory, path)).toSorted()) visitPath(`${path}/${name}`);
  };
  INPUTS.forEach(visitPath);
  return files;
}

function hashFiles(files: Files): string {
  const digest = createHash("sha256");
  for (const [path, content] of files) digest.update(`${path}\0${content.length}\0`).update(content);
  return digest.digest("hex");
}

/** Copies the sources instead of linking them, so that their imports resolve to the setup's own packages. */
function writeProject(project: string, files: Files): void {
  for (const input of INPUTS) rmSync(join(project, input), { recursive: true, force: true });
  for (const [path, content] of files) {
    mkdirSync(dirname(join(project, path)), { recursive: true });
    writeFileSync(join(project, path), content);
  }
}

function rebuildIfStale(outputPath: string, hashFile: string, inputHash: string, build: () => void): void {
  if (existsSync(outputPath) && existsSync(hashFile) && readFileSync(hashFile, "utf8") === inputHash) return;
  // Remove `hashFile` first, so that an interrupted build is not treated as up to date.
  rmSync(hashFile, { force: true });
  build();
  writeFileSync(hashFile, inputHash);
}

function runNpm(cwd: string, args: string[]): void {
  const env = { ...process.env, CI: "true", STORYBOOK_DISABLE_TELEMETRY: "1" };
  // The output is captured, and included in the error if the command fails.
  execFileSync("npm", args, { cwd, env, encoding: "utf8", stdio: "pipe", maxBuffer: Infinity });
}
