// Serves a snapshot from Cloudflare Workers, and other hosts that call a `fetch` handler.
import { readChunks, DONE } from "../effect-helpers.ts";
import { Driver, type EffectHandler } from "../driver.ts";
import { Gateway } from "../gateway.ts";
import { initSync } from "../generated/core.js";
import { Session, TRAP_MESSAGE } from "../session.ts";
import { perform } from "./effects.ts";
import wasm from "./core.wasm";

export interface HandlerOptions {
  /** The output of `mcp-storybook export`, as JSON text or a parsed object. */
  snapshot: string | object;
  /** Settings, keyed by environment variable name. They override the platform's bindings. */
  env?: Record<string, string>;
}

export type Handler = (request: Request, env?: object) => Promise<Response>;

const SNAPSHOT_FILE_NAME = "snapshot.json";
/** No socket is opened. The non-loopback address makes the core require authentication. */
const SERVE_ARGUMENTS = ["serve", `--from=${SNAPSHOT_FILE_NAME}`, "--listen=0.0.0.0:0"];

/** Emulates a file system whose only file is `snapshot`. */
function createSnapshotEffectHandler(snapshot: HandlerOptions["snapshot"]): EffectHandler {
  return async (effect, signal) => {
    if (effect.kind === "list" && effect.path === "./") {
      return { outcome: { kind: "listing", realPath: "/", stamp: "", files: [SNAPSHOT_FILE_NAME], folders: [] } };
    }
    if (effect.kind === "read" && effect.path === SNAPSHOT_FILE_NAME) {
      const text = typeof snapshot === "string" ? snapshot : JSON.stringify(snapshot);
      return { outcome: { kind: "file", stamp: "" }, body: new TextEncoder().encode(text) };
    }
    if (effect.kind === "stamp") return { outcome: { kind: "stamps", stamps: [""] } };
    if (effect.kind !== "tell") return perform(effect, signal);
    console.log(effect.text);
    return DONE;
  };
}

async function initializeHandler({ snapshot, env }: HandlerOptions, bindings: object): Promise<Handler> {
  initSync({ module: wasm });
  const stringBindings = Object.entries(bindings).filter(([, value]) => typeof value === "string");
  // Any Host header is allowed, because the platform routes only the worker's own hostnames to it.
  const environment = { MCP_STORYBOOK_ALLOW_HOST: "*", ...Object.fromEntries(stringBindings), ...env };
  const driver = new Driver(createSnapshotEffectHandler(snapshot), { kind: "command", arguments: SERVE_ARGUMENTS, environment });
  const result = await driver.start();
  if (result?.kind !== "serve" || !result.listener) {
    driver.close();
    throw new Error(result?.kind === "exit" ? result.stderr.trim() : TRAP_MESSAGE);
  }
  const gateway = new Gateway(new Session(driver, result), result.listener);
  return async (request) => {
    // Workers run no background tasks, so the snapshot is loaded here: on the first request, and after a trap.
    await driver.runTask({ kind: "reload" });
    const { host, pathname } = new URL(request.url);
    const headers: [string, string][] = [["host", host], ...[...request.headers].filter(([name]) => name !== "host")];
    return gateway.handleRequest({ method: request.method, path: pathname, headers, body: readChunks(request.body) });
  };
}

export function createHandler(options: HandlerOptions): Handler {
  let initialization: Promise<Handler | void> | undefined;
  return async (request, env = {}) => {
    const handler = await (initialization ??= initializeHandler(options, env).catch((error: Error) => console.error(error.message)));
    return handler?.(request) ?? Response.json({ error: "The server is not configured. See the server log for the cause" }, { status: 500 });
  };
}
