// Adapts a `Session` to the MCP SDK's `Server`.
import { CLIENT_CAPABILITIES_META_KEY, inputRequired, Server, type JSONRPCMessage, type RequestMethod, type Transport } from "@modelcontextprotocol/server";
import type { ProgressListener } from "./driver.ts";
import type { Caller } from "./generated/types.ts";
import type { Session } from "./session.ts";

const METHODS_WITH_ROOTS = new Set(["tools/call", "prompts/get", "resources/read"]);
const ROOTS_TIMEOUT_MS = 5000;
const FIRST_STATELESS_REVISION = "2026-07-28";
const LEGACY_RESOURCE_NOT_FOUND = -32002;

/** The SDK sends -32602 for a missing resource in every revision. Before 2026-07-28, the code is -32002. */
class RevisionAwareServer extends Server {
  override connect(transport: Transport): Promise<void> {
    const send = transport.send.bind(transport);
    transport.send = (message, options) => send(this.#translateError(message), options);
    return super.connect(transport);
  }

  #translateError(message: JSONRPCMessage): JSONRPCMessage {
    const isLegacy = (this.getNegotiatedProtocolVersion() ?? "") < FIRST_STATELESS_REVISION;
    if (!isLegacy || !("error" in message) || !Object.hasOwn(Object(message.error.data), "uri")) return message;
    return { ...message, error: { ...message.error, code: LEGACY_RESOURCE_NOT_FOUND } };
  }
}

/** Over HTTP, `disconnectSignal` cancels the requests. */
export function createMcpServer(session: Session, caller?: Caller, disconnectSignal?: AbortSignal): Server {
  const { name, version, instructions, capabilities, methods, needsRoots } = session.info;
  const server = new RevisionAwareServer({ name, version }, { instructions, capabilities: capabilities as object });
  for (const method of methods) {
    // The result type depends on `method`: the core produces it, and the SDK validates it at runtime.
    server.setRequestHandler(method as RequestMethod, async ({ params }, { mcpReq }) => {
      const signal = caller ? disconnectSignal : mcpReq.signal;
      const sendRequest = async (requestParams: unknown): Promise<never> => {
        const progressToken = mcpReq["_meta"]?.progressToken;
        const sendProgress: ProgressListener = (progress, message) => {
          // A failed notification does not affect the response.
          mcpReq.notify({ method: "notifications/progress", params: { progressToken, progress, message } }).catch(() => {});
        };
        if (progressToken !== undefined) session.driver.progressListeners.add(sendProgress);
        try {
          return (await session.sendRequest(method, requestParams, caller, signal)) as never;
        } finally {
          session.driver.progressListeners.delete(sendProgress);
        }
      };
      if (!needsRoots || !METHODS_WITH_ROOTS.has(method)) return sendRequest(params);
      let { inputResponses } = mcpReq;
      const statelessCapabilities = (mcpReq.envelope as Record<string, { roots?: object }> | undefined)?.[CLIENT_CAPABILITIES_META_KEY];
      if (statelessCapabilities) {
        if (statelessCapabilities.roots && !inputResponses) return inputRequired({ inputRequests: { roots: inputRequired.listRoots() } }) as never;
      } else if (server.getClientCapabilities()?.roots) {
        // If the client fails, the request proceeds without roots, and its error names the settings to use.
        inputResponses = { roots: await server.listRoots(undefined, { timeout: ROOTS_TIMEOUT_MS }).catch(() => null) };
      }
      return sendRequest({ ...params, inputResponses });
    });
  }
  return server;
}
