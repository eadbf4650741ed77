// The behavior that differs between MCP revisions, and cancellation. The official clients send no batches.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { test, type TestContext } from "node:test";
import { buildLaunchCommand } from "./support/command.ts";
import { connect, connectModern } from "./support/index.ts";
import { MCP_HEADERS, startTestHttpServer, writeKitBuild } from "./support/serve.ts";
import { assertHas } from "./support/suite.ts";
import { startUpstream } from "./support/upstream.ts";

const BUILD = writeKitBuild();
const TEST_OPTIONS = { timeout: 30_000 };
const MISSING_RESOURCE = { uri: "storybook://story/missing--story" };
const buildRequest = (id: number | string, method: string, params: object = {}) => ({ jsonrpc: "2.0", id, method, params });
const buildCancellation = (requestId: number) => ({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId } });
const LIST_STORIES = { name: "list_stories", arguments: {} };
const BATCH = [buildRequest(1, "tools/call", LIST_STORIES), buildCancellation(99), buildRequest("two", "resources/read", MISSING_RESOURCE)];
const BATCH_RESPONSES = [{ id: 1, result: { isError: false } }, { id: "two", error: { code: -32002 } }];
const sortById = (responses: any[]): any[] => responses.toSorted((left, right) => String(left.id).localeCompare(String(right.id)));

async function openStdio(t: TestContext, protocolVersion: string, from = BUILD) {
  const { command, args, ...options } = buildLaunchCommand(["--from", from], {});
  const child = spawn(command, args, options);
  t.after(() => child.kill());
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const send = (message: unknown): void => void child.stdin.write(`${JSON.stringify(message)}\n`);
  const exchange = async (message: unknown): Promise<any> => {
    send(message);
    return JSON.parse((await lines.next()).value);
  };
  const { result } = await exchange(buildRequest(0, "initialize", { protocolVersion, capabilities: {}, clientInfo: { name: "test", version: "0" } }));
  assert.equal(result.protocolVersion, protocolVersion);
  send({ jsonrpc: "2.0", method: "notifications/initialized" });
  return { send, exchange };
}

test("over stdio, a batch gets one array of responses in 2025-03-26", TEST_OPTIONS, async (t) => {
  const { send, exchange } = await openStdio(t, "2025-03-26");
  assertHas(sortById(await exchange(BATCH)), BATCH_RESPONSES);
  send([buildCancellation(99)]);
  assertHas(await exchange([]), { id: null, error: { code: -32600 } });
  const invalidMember = { id: null, error: { code: -32600 } };
  assertHas(sortById(await exchange([7, buildRequest(3, "ping"), buildRequest(3, "ping")])), [{ id: 3, result: {} }, invalidMember, invalidMember]);
  assertHas(await exchange(buildRequest(4, "ping")), { id: 4, result: {} });
});

test("over stdio, a batch is an invalid request in a later revision", TEST_OPTIONS, async (t) => {
  const { exchange } = await openStdio(t, "2025-06-18");
  assertHas(await exchange(BATCH), { id: null, error: { code: -32600 } });
});

test("over HTTP, a batch gets one array of responses", TEST_OPTIONS, async (t) => {
  const server = await startTestHttpServer(t, { args: ["--from", BUILD] });
  const postBatch = (batch: unknown[]) => server.send("/mcp", { method: "POST", headers: MCP_HEADERS, body: JSON.stringify(batch) });
  assertHas(sortById(JSON.parse((await postBatch(BATCH)).text)), BATCH_RESPONSES);
  assertHas(await postBatch([buildCancellation(99)]), { status: 202, text: "" });
  assert.equal((await postBatch(Array.from({ length: 101 }, (_, id) => buildRequest(id, "ping")))).status, 400);
});

test("a missing resource is -32002 before 2026-07-28, and -32602 from then on", TEST_OPTIONS, async (t) => {
  for (const [connectClient, code] of [[connect, -32002], [connectModern, -32602]] as const) {
    const server = await connectClient({ args: ["--from", BUILD] });
    t.after(() => server.close());
    await assert.rejects(server.client.readResource(MISSING_RESOURCE), { code });
  }
});

test("a cancelled call closes its requests, gets no response, and does not delay its batch", TEST_OPTIONS, async (t) => {
  const arrival = Promise.withResolvers<{ closed: Promise<unknown> }>();
  const site = await startUpstream(t, ({ file }, response) => {
    if (file !== "index.json") return false;
    arrival.resolve({ closed: once(response, "close") });
    return true;
  }, BUILD);
  const { send, exchange } = await openStdio(t, "2025-03-26", site.url);
  send([buildRequest(1, "tools/call", LIST_STORIES), buildRequest(2, "ping")]);
  const { closed } = await arrival.promise;
  assertHas(await exchange(buildCancellation(1)), [{ id: 2 }]);
  const startedAt = performance.now();
  await closed;
  assert.ok(performance.now() - startedAt < 5000, "the request ended only at its timeout");
  site.intercept = undefined;
  assertHas(await exchange(buildRequest(3, "tools/call", LIST_STORIES)), { id: 3, result: { isError: false } });
});
