// Helpers for testing HTTP traffic between the server and the upstream Storybook host.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import type { Server } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { join } from "node:path";
import type { TestContext } from "node:test";
import { connect } from "./mcp.ts";
import { serveDirectory, type Intercept, type LoggedRequest, type StaticServer } from "./static-server.ts";
import { buildStorybook } from "./storybooks.ts";

export type Env = Record<string, string>;
export type Session = Awaited<ReturnType<typeof connect>>;

export const BUILD: string = buildStorybook("sb10-vite");
export const INDEX: string = readFileSync(join(BUILD, "index.json"), "utf8");

/** A substring of every test credential, so that one search detects any leak. */
export const SECRET = "s3cr3t";
export const BEARER: Env = { STORYBOOK_AUTH_TYPE: "bearer", STORYBOOK_ACCESS_TOKEN: `token-${SECRET}` };

/** Serves `directory`, by default the example's build, until test `t` ends. */
export async function startUpstream(t: TestContext, intercept?: Intercept, directory = BUILD): Promise<StaticServer> {
  const site = await serveDirectory(directory, { base: "/storybook", intercept });
  t.after(() => site.close());
  return site;
}

/** Binds `server` to a loopback port until test `t` ends, and returns `127.0.0.1:<port>`. */
export async function listenOnLoopback(t: TestContext, server: Server): Promise<string> {
  const sockets: Socket[] = [];
  server.on("connection", (socket) => sockets.push(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Starts the server on `site`. Each call fails the test if its response or the log contains a secret. */
export async function openSession(
  t: TestContext,
  site: { url: string },
  env: Env = {},
  { args = [], secrets = [] }: { args?: string[]; secrets?: string[] } = {},
): Promise<Session> {
  const session = await connect({ args, env: { STORYBOOK_BASE_URL: site.url, STORYBOOK_LOCAL_MEMORY: "off", ...env } });
  t.after(() => session.close());
  const call: Session["call"] = async (tool, input) => {
    const response = await session.call(tool, input);
    const output = `${response.text}\n${session.stderr()}`;
    for (const secret of [SECRET, ...secrets]) assert.ok(!output.includes(secret), `A secret leaked: ${output}`);
    return response;
  };
  const json: Session["json"] = async (tool, input) => {
    const { isError, text } = await call(tool, input);
    assert.ok(!isError, `${tool} failed: ${text}`);
    return JSON.parse(text);
  };
  return { ...session, call, json };
}

export const getBadgeConfig = (session: Session): Promise<any> => session.json("get_component_config", { component: "Badge" });

/** Badge's args are only in its chunk, so this passes only if the index, iframe.html and the bundle all loaded. */
export async function assertBadgeLoads(session: Session): Promise<void> {
  const { stylePresets, problems, stale } = await getBadgeConfig(session);
  assert.deepEqual({ problems, stale }, { problems: undefined, stale: undefined });
  assert.deepEqual(stylePresets.at(-1).args, { tone: "danger", dot: true, children: "Overdue" });
}

/** `code` may list alternatives with `|`. Returns the error's text. */
export async function assertBadgeFails(session: Session, code: string): Promise<string> {
  const { isError, text } = await session.call("get_component_config", { component: "Badge" });
  assert.match(text, new RegExp(`^(${code}): `));
  assert.ok(isError);
  return text;
}

export const getRequestsFor = (site: StaticServer, file: string): LoggedRequest[] =>
  site.requests.filter((request) => request.file === file);

export function respondWith(status: number, headers: Env = {}, body: string | Buffer = ""): Intercept {
  return (_, response) => void response.writeHead(status, headers).end(body);
}

export function interceptFile(file: string, intercept: Intercept): Intercept {
  return (request, response) => request.file === file && intercept(request, response);
}

/** Adds a stylesheet link to iframe.html for each of `urls`. */
export function injectStylesheets(urls: string[]): Intercept {
  const links = urls.map((url) => `<link rel="stylesheet" href="${url}">`).join("");
  const page = readFileSync(join(BUILD, "iframe.html"), "utf8").replace("</head>", `${links}</head>`);
  return interceptFile("iframe.html", respondWith(200, { "content-type": "text/html" }, page));
}

export async function getRadiusTokenNames(session: Session): Promise<string[]> {
  const { tokens } = await session.json("get_design_tokens", { category: "radius" });
  return tokens.map((token: { name: string }) => token.name);
}
