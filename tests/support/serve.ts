// Helpers for testing the `serve` subcommand.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { request as httpRequest, type IncomingHttpHeaders } from "node:http";
import { connect as connectSocket, type Socket } from "node:net";
import { text as readText } from "node:stream/consumers";
import { after, before, type TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Client as ModernClient, StreamableHTTPClientTransport as ModernTransport } from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { buildLaunchCommand } from "./command.ts";
import { buildReactChunk, writeBuild } from "./fixtures.ts";
import type { ConnectOptions } from "./mcp.ts";

type Headers = Record<string, string>;

export interface HttpResponse {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
}

export interface Connection {
  socket: Socket;
  received(): string;
  /** Resolves with all received data when the connection closes. */
  closed: Promise<string>;
}

export interface Server {
  /** The URL of the MCP endpoint. */
  url: string;
  /** Sends an HTTP request. Unlike `fetch`, allows any Host and Origin header. */
  send(path: string, options?: { method?: string; headers?: Headers; body?: string }): Promise<HttpResponse>;
  post(method: string, params?: object, headers?: Headers): Promise<HttpResponse>;
  /** Returns the JSON-RPC response, and asserts that the status is 200. */
  rpc(method: string, params?: object, headers?: Headers): Promise<any>;
  call(tool: string, args?: object, headers?: Headers): Promise<{ isError: boolean; text: string }>;
  /** Opens a TCP connection and writes only `initialData`. */
  openSocket(initialData: string): Promise<Connection>;
  stderr(): string;
  /** Returns the log entries of type `event` written so far. */
  getLogEvents(event: string): any[];
  /** Waits for a log entry of type `event` that satisfies `matches`. */
  waitForLogEvent(event: string, matches?: (line: any) => boolean): Promise<any>;
  /** Sends `signal` and returns the exit status. */
  stop(signal?: NodeJS.Signals): Promise<number | null>;
}

export interface StartOptions extends ConnectOptions {
  /** If false, returns once the server is listening, without waiting for the catalog to load. */
  ready?: boolean;
}

export const MCP_HEADERS: Headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
export const buildRpcRequest = (method: string, params: object = {}): string => JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
export const buildBearerHeaders = (key: string): Headers => ({ authorization: `Bearer ${key}` });

/** Builds the request line and headers of a POST to the MCP endpoint. */
export function buildPostHead(headers: Record<string, string | number>): string {
  const lines = Object.entries({ host: "localhost", ...MCP_HEADERS, ...headers }).map(([name, value]) => `${name}: ${value}\r\n`);
  return `POST /mcp HTTP/1.1\r\n${lines.join("")}\r\n`;
}

/** Writes a build with the components `names` and the token `--radius-knob`, and returns its directory. */
export function writeKitBuild(names = ["Knob", "Dial"], radius = "3px"): string {
  const props = { tone: { name: "tone", type: { name: "enum", value: [{ value: '"calm"' }, { value: '"loud"' }] } } };
  const chunks = names.map((name) => buildReactChunk(`Kit/${name}`, { description: `${name} turns.`, props }));
  return writeBuild({ chunks, css: `:root { --radius-knob: ${radius}; --color-brand: #123456 }` });
}

/** Polls `probe` until it returns a truthy value, and returns that value. Throws after 20 seconds. */
export async function waitUntil<T>(description: string, probe: () => T | Promise<T>): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + 20_000; Date.now() < deadline; await sleep(25)) {
    const result = await probe();
    if (result) return result;
  }
  throw new Error(`Timed out waiting for ${description}`);
}

/** Starts `serve` on a free loopback port. */
export async function startHttpServer({ args = [], ready = true, ...options }: StartOptions): Promise<Server> {
  const { command, args: argv, env, cwd } = buildLaunchCommand(["serve", "--listen", "127.0.0.1:0", ...args], options);
  const child = spawn(command, argv, { env, cwd, stdio: ["ignore", "ignore", "pipe"] });
  let log = "";
  let hasExited = false;
  child.stderr.setEncoding("utf8").on("data", (chunk) => (log += chunk));
  const exit = once(child, "close").finally(() => (hasExited = true));

  const server: Server = {
    url: "",
    send: (path, { method = "GET", headers, body } = {}) =>
      new Promise((resolve, reject) => {
        httpRequest(server.url, { path, method, headers, agent: false }, (response) => {
          readText(response).then((text) => resolve({ status: response.statusCode!, headers: response.headers, text }), reject);
        }).on("error", reject).end(body);
      }),
    post: (method, params, headers) =>
      server.send("/mcp", { method: "POST", headers: { ...MCP_HEADERS, ...headers }, body: buildRpcRequest(method, params) }),
    async rpc(...request) {
      const { status, text } = await server.post(...request);
      assert.equal(status, 200, text);
      return JSON.parse(text);
    },
    async call(name, input = {}, headers) {
      const { result, error } = await server.rpc("tools/call", { name, arguments: input }, headers);
      return error ? { isError: true, text: error.message } : { isError: result.isError === true, text: result.content[0].text };
    },
    async openSocket(initialData) {
      const socket = connectSocket(Number(new URL(server.url).port), "127.0.0.1");
      await once(socket, "connect");
      let received = "";
      socket.on("data", (chunk) => (received += chunk)).on("error", () => {}).write(initialData);
      return { socket, received: () => received, closed: new Promise((resolve) => socket.on("close", () => resolve(received))) };
    },
    stderr: () => log,
    getLogEvents(event) {
      const lines = log.split("\n").slice(0, -1).filter((line) => line.startsWith("{"));
      return lines.map((line) => JSON.parse(line)).filter((line) => line.event === event);
    },
    waitForLogEvent: (event, matches = () => true) =>
      waitUntil(event, () => server.getLogEvents(event).find(matches) ?? assert.ok(!hasExited, "The server has exited")).catch((cause) => {
        throw new Error(`No such \`${event}\` line in the log:\n${log}`, { cause });
      }),
    async stop(signal = "SIGKILL") {
      child.kill(signal);
      return (await exit)[0];
    },
  };
  try {
    server.url = (await server.waitForLogEvent("listening")).url;
    if (ready) await server.waitForLogEvent("loaded");
    return server;
  } catch (error) {
    await server.stop();
    throw error;
  }
}

/** Starts a server that is stopped when test `t` ends. */
export async function startTestHttpServer(t: TestContext, options: StartOptions): Promise<Server> {
  const server = await startHttpServer(options);
  t.after(() => server.stop());
  return server;
}

/** Starts one server for all tests of the enclosing suite. */
export function startSuiteHttpServer(options: () => StartOptions | Promise<StartOptions>): Server {
  const server = {} as Server;
  before(async () => void Object.assign(server, await startHttpServer(await options())));
  after(() => server.stop?.());
  return server;
}

const CLIENT_INFO = { name: "mcp-storybook-tests", version: "0.0.0" };

/** Connects the official 1.x or 2.x client over Streamable HTTP. */
export const CLIENTS: Record<string, (url: string | URL, headers?: Headers) => Promise<Client | ModernClient>> = {
  async "the 1.x client"(url, headers) {
    const client = new Client(CLIENT_INFO);
    await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
    return client;
  },
  async "the 2.x client on 2026-07-28"(url, headers) {
    const client = new ModernClient(CLIENT_INFO, { versionNegotiation: { mode: { pin: "2026-07-28" } } });
    await client.connect(new ModernTransport(new URL(url), { requestInit: { headers } }));
    return client;
  },
};
