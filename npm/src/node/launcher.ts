// The `mcp-storybook` command. Runs the native binary of the platform package, or else the WebAssembly module.
import { accessSync, constants, readFileSync } from "node:fs";
import { join } from "node:path";
import { BINARY_NAME, CURRENT_PLATFORM, getPackageName, type PlatformManifest } from "./platforms.ts";

declare const PACKAGE_VERSION: string;

/** glibc's `ldd` is a script that contains its version. `process.report` also has it, and takes milliseconds. */
function hasGlibc(minorVersion: number): boolean {
  return Number(/(?:GLIBC|GNU libc)\W+2\.(\d+)/.exec(readFileSync("/usr/bin/ldd", "latin1"))?.[1]) >= minorVersion;
}

function findBinary(): string | undefined {
  try {
    const manifestPath = require.resolve(`${getPackageName(CURRENT_PLATFORM)}/package.json`);
    const { version, glibcMinorVersion }: PlatformManifest = require(manifestPath);
    const path = join(manifestPath, "..", BINARY_NAME);
    accessSync(path, constants.X_OK);
    return version === PACKAGE_VERSION && (!glibcMinorVersion || hasGlibc(glibcMinorVersion)) ? path : undefined;
  } catch {
    return undefined;
  }
}

function ignoreInterrupt(): void {}

/** Returns only if the binary cannot be started. */
function runBinary(path: string, args: string[]): void {
  if (process.platform === "win32") {
    // The console also sends Ctrl+C to the binary, which decides when to exit.
    process.on("SIGINT", ignoreInterrupt);
    const { error, status } = process.getBuiltinModule("node:child_process").spawnSync(path, args, { stdio: "inherit" });
    if (!error) process.exit(status ?? 2);
    process.off("SIGINT", ignoreInterrupt);
    return;
  }
  try {
    process.execve?.(path, [path, ...args], process.env);
  } catch {
    // The file system may forbid execution.
  }
}

const binaryPath = findBinary();
if (binaryPath) runBinary(binaryPath, process.argv.slice(2));
require("./wasm-cli.cjs");
