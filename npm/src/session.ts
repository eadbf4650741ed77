// A configured engine that handles MCP requests.
import type { Driver } from "./driver.ts";
import type { Caller, ServerInfo } from "./generated/types.ts";

export const TRAP_MESSAGE = "INVALID_RESPONSE: the engine ran out of stack or memory on this input, and was restarted";
const INTERNAL_ERROR = -32603;

export class Session {
  readonly driver: Driver;
  readonly info: ServerInfo;

  constructor(driver: Driver, info: ServerInfo) {
    this.driver = driver;
    this.info = info;
  }

  /** On a protocol error, throws an `Error` whose `code` is the JSON-RPC error code. */
  async sendRequest(method: string, params: unknown = {}, caller?: Caller, signal?: AbortSignal): Promise<unknown> {
    const taskResult = await this.driver.runTask({ kind: "request", method, params, caller }, signal);
    if (taskResult?.kind === "result") return taskResult.result;
    if (taskResult?.kind === "error") throw Object.assign(new Error(taskResult.message), { code: taskResult.code, data: taskResult.data });
    const text = taskResult?.kind === "exit" ? taskResult.stderr : TRAP_MESSAGE;
    if (method === "tools/call") return { content: [{ type: "text", text }], isError: true };
    throw Object.assign(new Error(text), { code: INTERNAL_ERROR });
  }
}
