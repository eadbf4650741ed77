// `mcp-storybook serve`
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { Gateway } from "../gateway.ts";
import type { Listener } from "../generated/types.ts";
import type { Session } from "../session.ts";

const RELOAD_DELAY_AFTER_TRAP_MS = 5000;

async function handleRequest(gateway: Gateway, request: IncomingMessage, response: ServerResponse, writeTimeoutMs: number): Promise<void> {
  const disconnection = new AbortController();
  response.once("close", () => response.writableEnded || disconnection.abort());
  const mcpResponse = await gateway.handleRequest({
    signal: disconnection.signal,
    method: request.method ?? "",
    path: request.url?.split("?")[0] ?? "",
    headers: Object.entries(request.headers).map(([name, value]) => [name, String(value)]),
    // Keeps the socket open, so that an oversized body still gets an error response.
    body: request.iterator({ destroyOnReturn: false }),
  });
  if (!request.complete) response.setHeader("connection", "close");
  response.writeHead(mcpResponse.status, Object.fromEntries(mcpResponse.headers));
  request.resume();
  const reader = mcpResponse.body?.getReader();
  response.once("close", () => void reader?.cancel().catch(() => {}));
  for (let next = await reader?.read(); next?.value; next = await reader?.read()) response.write(next.value);
  const writeTimer = setTimeout(() => request.socket.destroy(), writeTimeoutMs);
  response.end(() => clearTimeout(writeTimer));
}

async function runReloadLoop({ driver }: Session): Promise<never> {
  for (;;) {
    const result = await driver.runTask({ kind: "reload" });
    await sleep(result?.kind === "pause" ? result.ms : RELOAD_DELAY_AFTER_TRAP_MS);
  }
}

/** Serves until SIGTERM or SIGINT, then exits the process. */
export async function serveOverHttp(session: Session, listener: Listener): Promise<void> {
  const { ip, port, clientTimeoutMs } = listener;
  const gateway = new Gateway(session, listener);
  const timeouts = { headersTimeout: clientTimeoutMs, requestTimeout: 0, keepAliveTimeout: clientTimeoutMs };
  const server = createServer({ ...timeouts, connectionsCheckingInterval: Math.ceil(clientTimeoutMs / 10) }, (request, response) => {
    handleRequest(gateway, request, response, clientTimeoutMs).catch(() => (response.headersSent ? response.destroy() : response.writeHead(500).end()));
    response.once("finish", () => server.listening || server.closeIdleConnections());
  });
  const stopSignal = Promise.race([once(process, "SIGTERM"), once(process, "SIGINT")]);
  await once(server.listen(port, ip), "listening").catch((error: Error) => {
    process.stderr.write(`mcp-storybook: cannot listen on ${ip}:${port}: ${error.message}\n`);
    process.exit(2);
  });
  await session.driver.runTask({ kind: "log", happening: { event: "listening", port: (server.address() as AddressInfo).port } });
  void runReloadLoop(session);

  await stopSignal;
  const closed = once(server.close(), "close");
  await session.driver.runTask({ kind: "log", happening: { event: "stopping" } });
  await Promise.race([closed, sleep(clientTimeoutMs)]);
  process.exit(0);
}
