// Loads servers over loopback HTTP. First a soak of each host, with a reload and a key rotation in the middle. Then
// their throughput beside `@storybook/mcp`, on distinct requests that all support. Run `npm ci` here and
// `cargo xtask test package` first. Needs Linux, for /proc. Exits with 1 if a target is missed.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { closeSync, cpSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";

const resolvePath = (path: string): string => join(import.meta.dirname, path);
const { values: options } = parseArgs({
  options: {
    native: { type: "string", default: resolvePath("../target/dist/mcp-storybook") },
    npm: { type: "string", default: resolvePath("../target/installed/node_modules/mcp-storybook-rs/dist/cli.cjs") },
    node: { type: "string", default: process.execPath },
    storybook: { type: "string", default: resolvePath("../target/storybooks/sb11") },
    hosts: { type: "string", default: "native,npm" },
    clients: { type: "string", default: "64" },
    /** In each soak. */
    calls: { type: "string", default: "100000" },
    /** Of each throughput run, after a warm-up of half as long. */
    seconds: { type: "string", default: "10" },
  },
});

const tempDirectory = mkdtempSync(join(tmpdir(), "mcp-storybook-load-"));
process.on("exit", () => rmSync(tempDirectory, { recursive: true, force: true }));
const [BUILD, KEYS, LOG] = ["build", "keys", "log"].map((name) => join(tempDirectory, name));
cpSync(options.storybook, BUILD, { recursive: true });

const SERVE = ["serve", "--listen", "127.0.0.1:0", "--from", BUILD, "--keys-file", KEYS];
const PEER = "@storybook/mcp";
const COMMANDS: Record<string, string[]> = {
  native: [options.native, ...SERVE],
  npm: [options.node, options.npm, ...SERVE],
  [PEER]: [options.node, resolvePath("peers/storybook-mcp-http.js"), BUILD],
};

function writeKeys(...keys: string[]): void {
  writeFileSync(KEYS, keys.map((key) => `bench:${createHash("sha256").update(key).digest("hex")}\n`).join(""));
}

let lastRequestId = 0;

function buildPost(key: string, method: string, params: object): string {
  const body = JSON.stringify({ jsonrpc: "2.0", id: ++lastRequestId, method, params });
  const headers = `content-type: application/json\r\naccept: application/json, text/event-stream\r\nmcp-protocol-version: 2025-06-18`;
  return `POST /mcp HTTP/1.1\r\nhost: localhost\r\nx-api-key: ${key}\r\n${headers}\r\ncontent-length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;
}
const buildToolCall = (key: string, name: string, input: object = {}): string => buildPost(key, "tools/call", { name, arguments: input });
const buildGet = (key: string, path: string): string => `GET ${path} HTTP/1.1\r\nhost: localhost\r\nx-api-key: ${key}\r\n\r\n`;

const entries = Object.values<any>(JSON.parse(readFileSync(join(BUILD, "index.json"), "utf8")).entries);
const stories = entries.filter(({ type }) => type === "story");

/** The code and the queries are unique for each `requestIndex`, so that memory retained per input shows as RSS growth. */
function buildMixedRequest(key: string, requestIndex: number): string {
  const { id: storyId, title: component } = stories[Math.floor(requestIndex / 10) % stories.length];
  return [
    () => buildToolCall(key, "get_component", { component }),
    () => buildToolCall(key, "get_component_config", { component }),
    () => buildToolCall(key, "get_component_usage", { componentName: component }),
    () => buildToolCall(key, "get_story", { storyId }),
    () => buildToolCall(key, "get_catalog_summary"),
    () => buildToolCall(key, "search_stories", { query: `dangerous button ${requestIndex}` }),
    () => buildToolCall(key, "validate_usage", { code: `import { Button } from "@harbor/ui";\n<Button variant="v${requestIndex}">Pay</Button>` }),
    () => buildToolCall(key, "find_token_drift", { code: `.a${requestIndex} { color: #1d63d8; padding: 16px }`, filename: "a.css" }),
    () => buildPost(key, "resources/read", { uri: "storybook://components" }),
    () => buildGet(key, "/tokens.json"),
  ][requestIndex % 10]();
}

/**
 * Cycles through the stories, requesting the component list, the component's docs and props, and the story. No two
 * requests are equal: each has its own id and, except for the peer, which rejects unknown arguments, its own arguments.
 */
function buildDistinctRequest(serverName: string, requestIndex: number): string {
  const { id, title } = stories[Math.floor(requestIndex / 3) % stories.length];
  const calls: [tool: string, input: object][] =
    serverName === PEER
      ? [["docs-list", {}], ["docs-show", { id: id.split("--")[0] }], ["docs-show-story", { storyId: id }]]
      : [["get_catalog_summary", {}], ["get_component_config", { component: title }], ["get_story", { storyId: id }]];
  const [tool, input] = calls[requestIndex % calls.length];
  return buildToolCall("old", tool, serverName === PEER ? input : { ...input, requestIndex });
}

async function startServer(name: string) {
  writeKeys("old");
  // The log goes to a file, so that this process spends no CPU time on reading it.
  const log = openSync(LOG, "w");
  const [program, ...args] = COMMANDS[name];
  const child = spawn(program, args, { env: {}, stdio: ["ignore", "ignore", log] });
  closeSync(log);
  process.on("exit", () => child.kill("SIGKILL"));
  const readLog = (): string => readFileSync(LOG, "utf8");
  while (!readLog().includes(name === PEER ? '"listening"' : '"loaded"')) {
    assert.ok(child.exitCode === null && !readLog().includes('"load_failed"'), readLog());
    await sleep(20);
  }
  const readProcFile = (file: string): string => readFileSync(`/proc/${child.pid}/${file}`, "utf8");
  return {
    port: Number(/127\.0\.0\.1:(\d+)\/mcp/.exec(readLog())![1]),
    getRssMb: () => Math.round(Number(/VmRSS:\s*(\d+)/.exec(readProcFile("status"))![1]) / 102.4) / 10,
    /** User and system time, which are counted in hundredths of a second. */
    getCpuMs: () => readProcFile("stat").split(") ")[1].split(" ").slice(11, 13).reduce((sum, ticks) => sum + Number(ticks) * 10, 0),
    stop: () => child.kill("SIGKILL") && once(child, "close"),
  };
}

function isResponseComplete(response: string): boolean {
  const body = response.indexOf("\r\n\r\n") + 4;
  if (body < 4) return false;
  const length = /^content-length: (\d+)/im.exec(response.slice(0, body));
  return length ? response.length >= body + Number(length[1]) : response.endsWith("\r\n0\r\n\r\n");
}

/** Keeps one request in flight on each keep-alive connection, until `next` returns undefined. Raw sockets minimize client overhead. */
async function generateLoad(port: number, next: () => string | undefined) {
  const latencies: number[] = [];
  let [errors, bytes] = [0, 0];
  const recordError = (reason: string): void => void (errors++ < 3 && console.error(reason.slice(0, 600)));
  const runClient = (done: () => void): void => {
    let [response, sentAt, finished] = ["", 0, false];
    const sendRequest = (): void => {
      const request = next();
      [response, sentAt, finished] = ["", performance.now(), !request];
      if (request) socket.write(request);
      else socket.destroy();
    };
    const buffer = Buffer.allocUnsafe(1 << 16);
    const callback = (length: number): boolean => {
      response += buffer.toString("latin1", 0, length);
      if (!isResponseComplete(response)) return true;
      latencies.push(performance.now() - sentAt);
      bytes += response.length;
      if (!response.startsWith("HTTP/1.1 200") || response.includes('"isError":true') || response.includes('"error":{')) recordError(response);
      sendRequest();
      return true;
    };
    const socket = connect({ port, host: "127.0.0.1", noDelay: true, onread: { buffer, callback } }, sendRequest);
    socket.setTimeout(30_000, () => socket.destroy()).on("error", () => {});
    socket.on("close", () => {
      if (!finished) recordError("A connection was lost");
      done();
    });
  };
  const startedAt = performance.now();
  await Promise.all(Array.from({ length: Number(options.clients) }, () => new Promise<void>(runClient)));
  const perSecond = Math.round(latencies.length / ((performance.now() - startedAt) / 1000));
  const sorted = Float64Array.from(latencies).toSorted();
  const [p50, p99] = [0.5, 0.99].map((quantile) => Number(sorted[Math.floor(sorted.length * quantile)]?.toFixed(1)));
  return { calls: latencies.length, errors, "calls/s": perSecond, "p50 ms": p50, "p99 ms": p99, "bytes/call": Math.round(bytes / latencies.length) };
}

function checkTarget(isMet: boolean, message: string): void {
  if (isMet) return;
  console.error(`Missed: ${message}`);
  process.exitCode = 1;
}

async function runSoakTest(name: string) {
  const server = await startServer(name);
  const fetchTokens = (key: string): Promise<Response> => fetch(`http://127.0.0.1:${server.port}/tokens.json`, { headers: { "x-api-key": key } });
  const token = `--radius-${name}`;
  const total = Number(options.calls);
  const rss: number[] = [];
  let [requestIndex, key, reloaded, reloadDeadline] = [0, "old", false, 0];
  const actionsByDecile: Record<number, () => void> = {
    4() {
      const page = join(BUILD, "iframe.html");
      writeFileSync(join(BUILD, `${name}.css`), `:root { ${token}: 77px }`);
      writeFileSync(page, readFileSync(page, "utf8").replace("</head>", `<link rel="stylesheet" href="./${name}.css"></head>`));
      reloadDeadline = performance.now() + 10_000;
      writeKeys("old", "new");
    },
    5: () => (key = "new"),
    6: () => writeKeys("new"),
  };
  // The load continues until the new catalog is observed, so that the reload happens under load at any server speed.
  const pollTimer = setInterval(async () => (reloaded ||= (await (await fetchTokens("new")).text()).includes(token)), 250);
  const result = await generateLoad(server.port, () => {
    if (requestIndex >= total && (reloaded || performance.now() > reloadDeadline)) return undefined;
    if (++requestIndex % Math.floor(total / 10) === 0 && rss.length < 10) actionsByDecile[rss.push(server.getRssMb())]?.();
    return buildMixedRequest(key, requestIndex);
  });
  clearInterval(pollTimer);
  console.log(`${name}: RSS in MB after each tenth: ${rss.join(", ")}`);
  checkTarget(result.errors === 0, `${name} had errors`);
  checkTarget(reloaded, `${name} did not reload`);
  checkTarget((await fetchTokens("old")).status === 401, `${name} still accepts the revoked key`);
  checkTarget(rss[9] <= Math.max(...rss.slice(0, 7)) * 1.1, `the RSS of ${name} kept growing`);
  await server.stop();
  return result;
}

async function measureThroughput(name: string) {
  const server = await startServer(name);
  let requestIndex = 0;
  const runFor = (seconds: number) => {
    const end = performance.now() + seconds * 1000;
    return generateLoad(server.port, () => (performance.now() < end ? buildDistinctRequest(name, requestIndex++) : undefined));
  };
  await runFor(Number(options.seconds) / 2);
  const cpu = server.getCpuMs();
  const result = await runFor(Number(options.seconds));
  const row = { ...result, "CPU µs/call": Math.round(((server.getCpuMs() - cpu) * 1000) / result.calls), "RSS MB": server.getRssMb() };
  checkTarget(result.errors === 0, `${name} had errors`);
  await server.stop();
  return row;
}

async function printTable<Row>(title: string, names: string[], measure: (name: string) => Promise<Row>): Promise<Record<string, Row>> {
  console.log(`${title}, ${options.clients} clients`);
  const table: Record<string, Row> = {};
  for (const name of names) table[name] = await measure(name);
  console.table(table);
  return table;
}

const hosts = options.hosts.split(",");
await printTable("Mixed calls, with a reload and a key rotation", hosts, runSoakTest);
const table = await printTable("Distinct requests that all servers support", [...hosts, PEER], measureThroughput);
for (const name of hosts) {
  const [rate, cpu] = [table[name]["calls/s"] / table[PEER]["calls/s"], table[PEER]["CPU µs/call"] / table[name]["CPU µs/call"]];
  console.log(`${name} handles ${rate.toFixed(1)} times as many calls as ${PEER} (${cpu.toFixed(1)} times for each CPU second).`);
  if (name === "native") checkTarget(rate >= 10, "the target is 10 times");
}
