// Helpers for running the packed and installed npm package.
import { execFile } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { writeTempDirectory } from "../support/fixtures.ts";
import { ROOT } from "../support/paths.ts";
import { serveDirectory, type StaticServer } from "../support/static-server.ts";

/** The package without its optional dependencies, so that its command runs the WebAssembly. */
export const INSTALLED: string = join(ROOT, "target/installed");
/** The package and this platform's package. */
export const INSTALLED_NATIVE: string = join(ROOT, "target/installed-native");
export const PACKAGE: string = join(INSTALLED, "node_modules/mcp-storybook-rs");

/** Parsed iteratively, but the resulting AST would overflow a JavaScript engine's stack. */
export const DEEPLY_NESTED_SOURCE = `const x = ${"a/".repeat(40_000)}a;`;

export const readJson = (path: string): any => JSON.parse(readFileSync(path, "utf8"));

/** Untyped, because the package is not installed when the tests are linted. library.test.ts checks its types. */
export const importLibrary = (): Promise<any> => import(pathToFileURL(join(PACKAGE, "dist/node.js")).href);

/** Writes a temporary project with `files` and the package in its node_modules, and returns its directory. */
export function writeConsumerProject(files: Record<string, string> = {}): string {
  const directory = writeTempDirectory({ "package.json": `{ "type": "module" }`, "blank.html": "<!doctype html>", ...files });
  cpSync(PACKAGE, join(directory, "node_modules/mcp-storybook-rs"), { recursive: true });
  return directory;
}

/** Serves `directory` with CORS enabled for every origin. */
export function serveWithCors(directory: string): Promise<StaticServer> {
  return serveDirectory(directory, {
    intercept({ file }, response) {
      response.setHeader("access-control-allow-origin", "*");
      if (!file?.endsWith(".wasm")) return;
      response.writeHead(200, { "content-type": "application/wasm" }).end(readFileSync(join(directory, file)));
    },
  });
}

/** Runs Node with `args` and returns its stdout. On failure, the error includes stdout. */
export async function runNode(args: string[], cwd = ROOT): Promise<string> {
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd }).catch((error) => {
    throw new Error(`${error.message}${error.stdout}`);
  });
  return stdout;
}
