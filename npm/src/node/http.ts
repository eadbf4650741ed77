// Sends one HTTP request. Uses `node:http` because `fetch` is slow to load and has no per-request proxy or CA options.
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import http from "node:http";
import { join } from "node:path";
import { pipeline, type Readable, type Transform } from "node:stream";
import zlib from "node:zlib";
import type { EffectResult } from "../driver.ts";
import { collectBytes, TOO_LARGE } from "../effect-helpers.ts";
import type { Effect } from "../generated/types.ts";

const DEFAULT_HEADERS = { accept: "*/*", "user-agent": "mcp-storybook", "accept-encoding": "gzip,br,deflate" };
const DECODERS = new Map<string | undefined, () => Transform>([
  ["gzip", zlib.createGunzip],
  ["br", zlib.createBrotliDecompress],
  ["deflate", zlib.createInflate],
]);
let httpAgent: http.Agent | undefined;
let httpsAgent: http.Agent | undefined;

/** Reads the certificates in `SSL_CERT_FILE` and `SSL_CERT_DIR`, which Node.js ignores by default. */
function readCaCertificates(): Buffer[] | undefined {
  const { SSL_CERT_FILE: file, SSL_CERT_DIR: directory, NODE_EXTRA_CA_CERTS: extraFile } = process.env;
  const entries = directory ? readdirSync(directory, { withFileTypes: true }).filter((entry) => !entry.isDirectory()) : [];
  const paths = entries.map((entry) => join(entry.parentPath, entry.name));
  if (file) paths.push(file);
  if (paths.length === 0) return undefined;
  if (extraFile) paths.push(extraFile);
  return paths.map((path) => readFileSync(path));
}

const getProxyVariable = (name: string): string | undefined => process.env[name.toLowerCase()] || process.env[name];

/** Adds what the native binary supports and Node.js ignores: `ALL_PROXY`, and proxy addresses without a scheme. */
function getProxyUrl(variableName: string): string | undefined {
  const address = getProxyVariable(variableName) || getProxyVariable("ALL_PROXY");
  return address && !address.includes("://") ? `http://${address}` : address;
}

function getProxyEnv(): http.ProxyEnv {
  return { HTTP_PROXY: getProxyUrl("HTTP_PROXY"), HTTPS_PROXY: getProxyUrl("HTTPS_PROXY"), NO_PROXY: getProxyVariable("NO_PROXY") };
}

async function createRequest(url: string, options: http.RequestOptions): Promise<http.ClientRequest> {
  if (!url.startsWith("https:")) {
    httpAgent ??= new http.Agent({ keepAlive: true, proxyEnv: getProxyEnv() });
    return http.request(url, { ...options, agent: httpAgent });
  }
  const https = await import("node:https");
  httpsAgent ??= new https.Agent({ keepAlive: true, proxyEnv: getProxyEnv(), ca: readCaCertificates() });
  return https.request(url, { ...options, agent: httpsAgent });
}

export async function sendRequest(effect: Extract<Effect, { kind: "http" }>, signal: AbortSignal): Promise<EffectResult> {
  const { url, headers, body, maxBytes, timeoutMs } = effect;
  const request = await createRequest(url, {
    method: body === null ? "GET" : "POST",
    headers: { ...DEFAULT_HEADERS, ...Object.fromEntries(headers) },
    signal,
    // `signal` does not close a socket that is waiting for a proxy's response to CONNECT.
    timeout: timeoutMs,
  });
  // An error after the response headers is also emitted on the response stream, where it is handled.
  request.on("error", () => {}).end(body ?? undefined);
  const [response] = (await once(request, "response", { signal })) as [http.IncomingMessage];
  const createDecoder = response.statusCode === 304 ? undefined : DECODERS.get(response.headers["content-encoding"]);
  const bodyStream = createDecoder ? (pipeline(response, createDecoder(), () => {}) as Readable) : response;
  const bytes = await collectBytes(bodyStream, maxBytes);
  if (!bytes) return TOO_LARGE;
  const responseHeaders = Object.entries(response.headers).map(([name, value]): [string, string] => [name, String(value)]);
  return { outcome: { kind: "response", status: response.statusCode ?? 0, headers: responseHeaders }, body: bytes };
}
