// Shared benchmark helpers: host commands, a low-overhead MCP client, and statistics.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

export type Command = string[];

export const resolveBenchPath = (path: string): string => join(import.meta.dirname, path);
export const NATIVE_COMMAND: Command = [process.env.BENCH_NATIVE ?? resolveBenchPath("../target/dist/mcp-storybook")];
export const NPM_COMMAND: Command = [process.execPath, resolveBenchPath("../target/installed-native/node_modules/mcp-storybook-rs/dist/cli.cjs")];
/** The npm command without its platform package. */
export const WASM_COMMAND: Command = [process.execPath, resolveBenchPath("../target/installed/node_modules/mcp-storybook-rs/dist/cli.cjs")];
export const EXAMPLE_BUILD: string = resolveBenchPath("../target/storybooks/sb11");
export const EXAMPLE_SOURCE: string = resolveBenchPath("../examples/design-system");
export const ENV = { STORYBOOK_LOCAL_MEMORY: "off", MCP_STORYBOOK_CACHE_DIR: "off" };

/** Returns the sub-path that `build` was built for, or "" for the root. */
export const getBasePath = (build: string): string => /["']\/([\w/.-]+)\/(assets\/|runtime~main)/.exec(readFileSync(`${build}/iframe.html`, "utf8"))?.[1] ?? "";

export const median = (numbers: number[]): number => numbers.toSorted((a, b) => a - b)[numbers.length >> 1] ?? NaN;
export const round = (number: number): number => Number(number.toPrecision(3));

export async function collectSamples<T>(count: number, takeSample: () => Promise<T>): Promise<T[]> {
  const samples: T[] = [];
  while (samples.length < count) samples.push(await takeSample());
  return samples;
}

export async function measureDuration(operation: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await operation();
  return performance.now() - start;
}

export function checkTarget(name: string, ratio: number, minimumRatio: number): void {
  console.log(`${name}: ${ratio.toFixed(1)} times. The target is ${minimumRatio}${ratio >= minimumRatio ? "" : ", and is missed"}.`);
  if (!(ratio >= minimumRatio)) process.exitCode = 1;
}

/** Measures the duration and, with GNU time, the peak memory of `argv`. An exit code up to `maxCode` (findings) is not a failure. */
export async function measureCommand(argv: Command, maxCode = 1, env: object = {}): Promise<{ ms: number; mb: number }> {
  const start = performance.now();
  const options = { env: { ...ENV, ...env, PATH: process.env.PATH }, maxBuffer: Infinity };
  const { stderr, code = 0 } = await promisify(execFile)("time", ["--format=%M", ...argv], options).catch((error) => error);
  assert.ok(code <= maxCode && !stderr.startsWith("Invalid configuration"), stderr);
  return { ms: performance.now() - start, mb: Number(stderr.trim().split("\n").at(-1)) / 1024 };
}

export async function measureCommandMedian(count: number, argv: Command): Promise<{ ms: number; mb: number }> {
  const samples = await collectSamples(count, () => measureCommand(argv));
  return { ms: round(median(samples.map(({ ms }) => ms))), mb: round(median(samples.map(({ mb }) => mb))) };
}

export interface Client {
  /** Returns the text of the tool result. Throws if the result is an error. */
  call(name: string, input: object): Promise<string>;
  getPeakMemoryMb(): number;
  close(): Promise<unknown>;
}

function createClient(child: ReturnType<typeof spawn>, sendRequest: (method: string, params: object) => Promise<string>): Client {
  return {
    async call(name, input) {
      const line = await sendRequest("tools/call", { name, arguments: input });
      const { result } = JSON.parse(line);
      assert.ok(result && !result.isError, `${name}: ${line.slice(0, 300)}`);
      return result.content[0].text;
    },
    getPeakMemoryMb: () => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))?.[1]) / 1024,
    close: async () => child.kill("SIGKILL") && once(child, "close"),
  };
}

const serializeMessage = (method: string, params?: object, id?: number): string => JSON.stringify({ jsonrpc: "2.0", id, method, params });

/** Resolves once the server has responded to `initialize`. */
export async function connectOverStdio([program, ...args]: Command, env: object = {}): Promise<Client> {
  const child = spawn(program, args, { env: { ...ENV, ...env }, stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  let id = 0;
  const sendRequest = async (method: string, params: object): Promise<string> => {
    child.stdin.write(`${serializeMessage(method, params, ++id)}\n`);
    const { value: line } = await lines.next();
    assert.ok(line, `${program} closed stdout before responding to ${method}`);
    return line;
  };
  await sendRequest("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "bench", version: "0.0.0" } });
  child.stdin.write(`${serializeMessage("notifications/initialized")}\n`);
  return createClient(child, sendRequest);
}

/** Resolves once the server is listening. */
export async function connectOverHttp([program, ...args]: Command, env: object = {}): Promise<Client> {
  const child = spawn(program, [...args, "serve", "--listen", "0"], { env: { ...env }, stdio: ["ignore", "ignore", "pipe"] });
  const [line] = await once(createInterface(child.stderr), "line");
  const [{ url }, headers] = [JSON.parse(line), { "content-type": "application/json", accept: "application/json, text/event-stream" }];
  return createClient(child, async (method, params) => (await fetch(url, { method: "POST", headers, body: serializeMessage(method, params, 1) })).text());
}
