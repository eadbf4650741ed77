// A Vite plugin that gives the core directory listings and untransformed scripts under `storybook dev`.
import { readdir, readFile, realpath } from "node:fs/promises";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createRequire } from "node:module";
import { join, sep } from "node:path";
import { SNAPSHOT_FILE_NAME } from "./assets.ts";

const DIRECTORY_ROUTE = "/mcp-storybook-directory";
const RAW_SCRIPT_URL = /^(\/[^?]*\.[cm]?[jt]sx?)\?import&raw$/;

/** The part of Vite's server that the plugin uses. */
interface DevServer {
  config: { root: string };
  middlewares: { use(route: string, handler: (request: IncomingMessage, response: ServerResponse, next: () => void) => unknown): void };
}

function sendJson(response: ServerResponse, body: unknown): void {
  response.writeHead(200, { "content-type": "application/json", "cache-control": "no-store" }).end(JSON.stringify(body));
}

/** Storybook listens on every interface, and Vite serves a file to anyone who knows its name. */
function isLocalRequest({ socket, headers }: IncomingMessage): boolean {
  const isLoopback = /^(::1$|(::ffff:)?127\.)/.test(socket.remoteAddress ?? "");
  const isLocalHost = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/.test(headers.host ?? "");
  return isLoopback && isLocalHost && !headers.origin && !headers["x-forwarded-for"];
}

/** Empty if `path` is not a directory in `root`. */
async function listEntryNames(root: string, path: string): Promise<string[]> {
  return path.split(/[/\\]/).includes("..") ? [] : readdir(join(root, path)).catch(() => []);
}

/** Never rejects. Without a listing, the core requests each candidate file. */
async function sendListing(root: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const path = new URLSearchParams(request.url?.split("?")[1]).get("path") ?? "";
  sendJson(response, isLocalRequest(request) ? await listEntryNames(root, path) : null);
}

/** Rejects if the file is missing, if Vite's `server.fs` options deny it, or if Vite is older than version 6. */
async function readAllowedFile(config: DevServer["config"], urlPath: string): Promise<string> {
  const { isFileLoadingAllowed } = createRequire(join(config.root, "package.json"))("vite");
  const path = join(config.root, decodeURIComponent(urlPath));
  const realPath = await realpath(path);
  const isAllowed = [path, realPath].every((candidate) => isFileLoadingAllowed(config, candidate.replaceAll(sep, "/")));
  if (!isAllowed) throw new Error(`server.fs denies ${path}`);
  return readFile(realPath, "utf8");
}

/**
 * Responds to the core's request for a script's text. Vite would run its plugins on that text: React Refresh wraps it in
 * other code, and docgen takes seconds. Every other request, including a story's own `?raw` import, goes to `next`.
 */
async function sendRawScript(config: DevServer["config"], request: IncomingMessage, response: ServerResponse, next: () => void): Promise<void> {
  const urlPath = RAW_SCRIPT_URL.exec(request.url ?? "")?.[1];
  const isModuleImport = (request.headers["sec-fetch-dest"] ?? "empty") !== "empty";
  if (!urlPath || isModuleImport || !isLocalRequest(request)) return next();
  const text = await readAllowedFile(config, urlPath).catch(() => undefined);
  if (text === undefined) return next();
  response.writeHead(200, { "content-type": "text/plain; charset=utf-8", "cache-control": "no-store" }).end(`export default ${JSON.stringify(text)}`);
}

export function createDevServerPlugin(): object {
  return {
    name: "mcp-storybook",
    configureServer({ config, middlewares }: DevServer): void {
      middlewares.use(DIRECTORY_ROUTE, (request, response) => sendListing(config.root, request, response));
      middlewares.use("/", (request, response, next) => sendRawScript(config, request, response, next));
      // A dev server has the source itself. The core ignores a JSON file that is not a snapshot.
      middlewares.use(`/${SNAPSHOT_FILE_NAME}`, (_, response) => sendJson(response, null));
    },
  };
}
