import assert from "node:assert/strict";
import { after, before, type TestContext } from "node:test";
import type { LaunchOptions } from "./command.ts";
import { connect, type Connection, type ConnectOptions } from "./mcp.ts";

export type Tools = Pick<Connection<unknown>, "call" | "json">;

/** Starts one server for all tests of the enclosing suite, on the directory that `getDirectory` returns. */
export function startSuiteServer(getDirectory: () => string, args: string[] = [], options: LaunchOptions = {}): Tools {
  let server: Connection<unknown>;
  before(async () => {
    server = await connect({ ...options, args: ["--from", getDirectory(), ...args] });
  });
  after(() => server?.close());
  return { call: (...request) => server.call(...request), json: (...request) => server.json(...request) };
}

/** Starts a server that is closed when test `t` ends. */
export async function startTestServer(t: TestContext, options: ConnectOptions): ReturnType<typeof connect> {
  const server = await connect(options);
  t.after(() => server.close());
  return server;
}

export function indexByName(rows: any[], key = "name"): Record<string, any> {
  return Object.fromEntries(rows.map((row) => [row[key], row]));
}

/**
 * Compares only the fields present in `expected`, because responses may gain fields. Arrays must match in length
 * and order, a RegExp matches a string, and `undefined` requires the field to be absent.
 */
export function assertHas(actual: unknown, expected: unknown): void {
  assert.deepEqual(pickExpectedFields(actual, expected), expected);
}

function pickExpectedFields(actual: any, expected: any): unknown {
  if (expected instanceof RegExp) return typeof actual === "string" && expected.test(actual) ? expected : actual;
  if (!(actual instanceof Object && expected instanceof Object)) return actual;
  if (Array.isArray(actual)) return actual.map((item, index) => pickExpectedFields(item, expected[index]));
  return Object.fromEntries(Object.keys(expected).map((key) => [key, pickExpectedFields(actual[key], expected[key])]));
}

/** Collapses whitespace in `code`, so that assertions do not depend on line wrapping. */
export function collapseWhitespace(code: string): string {
  return code.replaceAll(/\s+/g, " ").replaceAll(/ (?=>)|(?<=>) | (?=<)/g, "").trim();
}
