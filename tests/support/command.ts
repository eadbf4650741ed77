import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { getDefaultEnvironment } from "@modelcontextprotocol/sdk/client/stdio.js";
import { writeTempDirectory } from "./fixtures.ts";
import { ROOT } from "./paths.ts";

export interface LaunchOptions {
  env?: Record<string, string>;
  /** Defaults to the repository root. */
  cwd?: string;
}

export interface RunOptions extends LaunchOptions {
  stdin?: string;
  timeoutMs?: number;
}

export interface LaunchCommand extends Required<LaunchOptions> {
  command: string;
  args: string[];
}

export interface RunResult {
  /** Null if a signal terminated the process. */
  status: number | null;
  stdout: string;
  stderr: string;
}

/** `MCP_STORYBOOK_COMMAND` is a program, or a JSON array of a program and its first arguments. */
function getCommandLine(): [string, ...string[]] {
  const setting = process.env.MCP_STORYBOOK_COMMAND || join(ROOT, "target/release/mcp-storybook");
  return setting.startsWith("[") ? JSON.parse(setting) : [setting];
}

/**
 * Builds the command line of the host under test, with the minimal environment that MCP clients pass plus `env`. Each
 * command line has an empty disk cache of its own.
 */
export function buildLaunchCommand(args: string[], { env, cwd = ROOT }: LaunchOptions): LaunchCommand {
  const [command, ...leadingArgs] = getCommandLine();
  const cacheEnv = { MCP_STORYBOOK_CACHE_DIR: writeTempDirectory({}) };
  return { command, args: [...leadingArgs, ...args], env: { ...getDefaultEnvironment(), ...cacheEnv, ...env }, cwd };
}

/** Runs a subcommand. Asynchronous, because the static server shares this process's event loop. */
export async function runCommand(argv: string[], { stdin, timeoutMs = 60_000, ...options }: RunOptions = {}): Promise<RunResult> {
  const { command, args, env, cwd } = buildLaunchCommand(argv, options);
  const child = spawn(command, args, { env, cwd, signal: AbortSignal.timeout(timeoutMs) });
  // The command may exit without reading its input.
  child.stdin.on("error", () => {}).end(stdin);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { status, stdout, stderr };
}
