import { Client as ModernClient } from "@modelcontextprotocol/client";
import { StdioClientTransport as ModernTransport } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { buildLaunchCommand, type LaunchOptions } from "./command.ts";

type Arguments = Record<string, unknown>;

export interface ConnectOptions extends LaunchOptions {
  args?: string[];
}

export interface Connection<C> {
  /** The official client, for everything but tool calls. */
  client: C;
  call(tool: string, args?: Arguments): Promise<{ isError: boolean; text: string }>;
  /** Calls `tool` and parses the response as JSON. Throws if the tool reports an error. */
  json(tool: string, args?: Arguments): Promise<any>;
  /** The server's stderr output so far. */
  stderr(): string;
  close(): Promise<void>;
}

const CLIENT_INFO = { name: "mcp-storybook-tests", version: "0.0.0" };

/** Starts the server under the 1.x client, which opens with `initialize`. */
export function connect({ args = [], ...options }: ConnectOptions = {}): Promise<Connection<Client>> {
  const client = new Client(CLIENT_INFO);
  const transport = new StdioClientTransport({ ...buildLaunchCommand(args, options), stderr: "pipe" });
  return openConnection(client, transport, () => client.connect(transport));
}

/** Starts the server under the 2.x client, pinned to the stateless 2026-07-28 revision. */
export function connectModern({ args = [], ...options }: ConnectOptions = {}): Promise<Connection<ModernClient>> {
  const client = new ModernClient(CLIENT_INFO, { versionNegotiation: { mode: { pin: "2026-07-28" } } });
  const transport = new ModernTransport({ ...buildLaunchCommand(args, options), stderr: "pipe" });
  return openConnection(client, transport, () => client.connect(transport));
}

async function openConnection<C extends Client | ModernClient>(
  client: C,
  transport: StdioClientTransport | ModernTransport,
  start: () => Promise<void>,
): Promise<Connection<C>> {
  let log = "";
  transport.stderr?.on("data", (chunk: Buffer) => (log += chunk));
  try {
    await start();
  } catch (cause) {
    await transport.close();
    throw new Error(`The server did not start. Its log:\n${log}`, { cause });
  }

  const call: Connection<C>["call"] = async (name, args = {}) => {
    const result = await client.callTool({ name, arguments: args });
    const blocks = result.content as { text?: string }[];
    return { isError: result.isError === true, text: blocks.flatMap((block) => block.text ?? []).join("\n") };
  };

  return {
    client,
    call,
    async json(tool, args) {
      const { isError, text } = await call(tool, args);
      if (isError) throw new Error(`${tool} failed: ${text}`);
      return JSON.parse(text);
    },
    stderr: () => log,
    close: () => client.close(),
  };
}
