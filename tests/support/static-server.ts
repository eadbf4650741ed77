import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join, resolve, sep } from "node:path";

export interface LoggedRequest {
  method: string;
  /** The path and query as they were sent. */
  url: string;
  /** The requested file, relative to the served directory; undefined outside the base path. */
  file: string | undefined;
  headers: IncomingHttpHeaders;
  /** Set once the response has been sent. */
  status?: number;
}

/** Returns true if it handled the request, even without responding. Otherwise the file is served. */
export type Intercept = (request: LoggedRequest, response: ServerResponse) => boolean | void | Promise<boolean | void>;

export interface ServeOptions {
  /** A base path, such as `/design/storybook`. */
  base?: string;
  intercept?: Intercept;
}

export interface StaticServer {
  /** Includes the base path, and ends with a slash. */
  url: string;
  requests: LoggedRequest[];
  /** May be replaced while the server runs. */
  intercept: Intercept | undefined;
  close(): Promise<void>;
}

const CONTENT_TYPES: Record<string, string> = {
  ".css": "text/css; charset=utf-8",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".json": "application/json",
  ".mjs": "text/javascript; charset=utf-8",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
  ".woff2": "font/woff2",
};

/** Serves the static files in `directory` on a free loopback port. */
export async function serveDirectory(directory: string, { base = "", intercept }: ServeOptions = {}): Promise<StaticServer> {
  const prefix = `/${base}/`.replaceAll(/\/+/g, "/");

  async function handleRequest({ method = "GET", url = "/", headers }: IncomingMessage, response: ServerResponse) {
    const path = decodeURIComponent(url.replace(/\?.*/, ""));
    const file = path.startsWith(prefix) ? path.slice(prefix.length) || "index.html" : undefined;
    const request: LoggedRequest = { method, url, file, headers };
    site.requests.push(request);
    response.on("finish", () => (request.status = response.statusCode));

    if ((await site.intercept?.(request, response)) === true || response.headersSent) return;
    if (`${path}/` === prefix) response.writeHead(301, { location: prefix + url.slice(path.length) }).end();
    else await sendFile(resolve(directory), request, response);
  }

  const server = createServer((request, response) => {
    handleRequest(request, response).catch((error: unknown) => {
      console.error(error);
      response.destroy();
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const site: StaticServer = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${prefix}`,
    requests: [],
    intercept,
    close: () =>
      new Promise((closed) => {
        server.close(() => closed());
        server.closeAllConnections();
      }),
  };
  return site;
}

async function sendFile(root: string, { file, headers }: LoggedRequest, response: ServerResponse): Promise<void> {
  const path = join(root, file ?? "");
  const body = path.startsWith(root + sep) ? await readFile(path).catch(() => undefined) : undefined;
  if (!body) {
    response.writeHead(404, { "content-type": "text/plain" }).end("Not found");
    return;
  }
  const etag = `"${createHash("sha1").update(body).digest("hex")}"`;
  if (headers["if-none-match"] === etag) {
    response.writeHead(304, { etag }).end();
    return;
  }
  const type = CONTENT_TYPES[extname(path)] ?? "application/octet-stream";
  response.writeHead(200, { etag, "content-type": type, "content-length": body.length }).end(body);
}
