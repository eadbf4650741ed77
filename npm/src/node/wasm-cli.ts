// The `mcp-storybook` command on the WebAssembly module.
import { setFlagsFromString } from "node:v8";
import { Driver } from "../driver.ts";
import { Session, TRAP_MESSAGE } from "../session.ts";
import { perform } from "./effects.ts";
import { loadWasm } from "./load.ts";

/** CLI and stdio processes are short-lived or mostly idle, so validate functions lazily and optimize only the hottest. */
const V8_FLAGS = ["--wasm-lazy-validation", "--wasm-tiering-budget=500000000"];
/** Restores V8's default tiering budget for the long-running HTTP server. */
const HTTP_SERVER_V8_FLAG = "--wasm-tiering-budget=13000000";

async function main(): Promise<void> {
  // Changing a V8 flag invalidates the code cache of built-in modules, so load the modules for stdio first.
  void process.stdout;
  for (const flag of V8_FLAGS) setFlagsFromString(flag);
  loadWasm();
  const environment = { ...process.env } as Record<string, string>;
  const driver = new Driver(perform, { kind: "command", arguments: process.argv.slice(2), environment });
  const result = await driver.start();
  if (result?.kind === "serve") {
    const session = new Session(driver, result);
    if (!result.listener) return (await import("./stdio.ts")).serveOverStdio(session);
    setFlagsFromString(HTTP_SERVER_V8_FLAG);
    return (await import("./listen.ts")).serveOverHttp(session, result.listener);
  }

  const { stdout, stderr, status } = result?.kind === "exit" ? result : { stdout: "", stderr: `${TRAP_MESSAGE}\n`, status: 2 };
  // Ignores EPIPE, which occurs when the reader (such as `head`) closes the pipe early.
  process.stdout.on("error", () => {}).write(stdout);
  process.stderr.write(stderr);
  process.exitCode = status;
}

void main();
