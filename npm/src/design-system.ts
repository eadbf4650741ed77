// The public library API, shared by Node.js and browsers.
import { Driver, type EffectHandler } from "./driver.ts";
import type { Tools } from "./generated/types.ts";
import { Session, TRAP_MESSAGE } from "./session.ts";

export interface OpenOptions {
  /** URLs or paths of the design system, equivalent to `--from`. */
  from?: string | string[];
  /** The package to import components from, if it cannot be detected. */
  package?: string;
  /** Other settings, keyed by environment variable name. Settings are not read from `process.env`. */
  env?: Record<string, string>;
}

export type ToolName = keyof Tools;

/** The `input` argument is optional if `Fields` has no required field. */
type InputArguments<Fields> = Record<string, never> extends Fields ? [input?: Fields] : [input: Fields];

export interface ToolListing {
  name: ToolName;
  description: string;
  inputSchema: object;
}

/** An MCP SDK server for one connection. */
export interface McpServer {
  /** Accepts an SDK 1.x or 2.x transport, or any structurally compatible object. */
  connect(transport: { start(): Promise<void>; close(): Promise<void>; send(message: never): Promise<void> }): Promise<void>;
  close(): Promise<void>;
}

export interface DesignSystem {
  tools(): Promise<ToolListing[]>;
  /** Throws a `ToolError` if the tool fails. */
  call<Name extends ToolName>(name: Name, ...input: InputArguments<Tools[Name]["input"]>): Promise<Tools[Name]["answer"]>;
  /** Checks the components, props and hard-coded values in JSX or TSX. For a stylesheet, call `find_token_drift`. */
  check(code: string): Promise<Checked>;
  createServer(): Promise<McpServer>;
  /** Frees cached data and rejects pending calls. The next call reloads the design system. */
  close(): void;
}

export interface Checked {
  usage: Tools["validate_usage"]["answer"];
  drift: Tools["find_token_drift"]["answer"];
}

export class ToolError extends Error {
  /** The error code, such as `NOT_FOUND`. */
  readonly code: string;

  constructor(text: string) {
    super(text);
    this.name = "ToolError";
    this.code = text.slice(0, text.indexOf(":"));
  }
}

interface CallResult {
  content: [{ text: string }];
  isError: boolean;
}

/** @internal */
export async function openDesignSystem(performEffect: EffectHandler, { from = [], package: packageName, env = {} }: OpenOptions): Promise<DesignSystem> {
  const flags = [...[from].flat().map((location) => `--from=${location}`), ...(packageName ? [`--package=${packageName}`] : [])];
  const driver = new Driver(performEffect, { kind: "command", arguments: flags, environment: env });
  const result = await driver.start();
  if (result?.kind !== "serve") {
    driver.close();
    throw new Error(result?.kind === "exit" ? result.stderr.trim() : TRAP_MESSAGE);
  }
  const session = new Session(driver, result);
  const call: DesignSystem["call"] = async (tool, ...[input]) => {
    const { content, isError } = (await session.sendRequest("tools/call", { name: tool, arguments: input })) as CallResult;
    const [{ text }] = content;
    if (isError) throw new ToolError(text);
    // Markdown responses never start with `[` or `{`.
    return /^[[{]/.test(text) ? JSON.parse(text) : text;
  };
  return {
    call,
    tools: async () => ((await session.sendRequest("tools/list")) as { tools: ToolListing[] }).tools,
    check: async (code) => ({
      usage: await call("validate_usage", { code }),
      drift: await call("find_token_drift", { code, filename: "code.tsx" }),
    }),
    createServer: async () => (await import("./server.ts")).createMcpServer(session) as McpServer,
    close: () => driver.close(),
  };
}
