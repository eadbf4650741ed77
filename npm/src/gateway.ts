// Handles HTTP requests. The core authorizes each request, and the MCP SDK handles the transport for accepted requests.
import { createMcpHandler, isLegacyRequest, WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";
import { collectBytes } from "./effect-helpers.ts";
import type { Admission as AuthorizationResult, BodyError, Caller, Head as RequestHead, Listener } from "./generated/types.ts";
import { createMcpServer } from "./server.ts";
import { type Session, TRAP_MESSAGE } from "./session.ts";

export type IncomingRequest = Pick<RequestHead, "method" | "path" | "headers"> & {
  body: AsyncIterable<Uint8Array>;
  /** Aborts when the client disconnects. */
  signal?: AbortSignal;
};

function buildResponse({ reply, headers }: AuthorizationResult): Response {
  return new Response(reply?.body || null, { status: reply?.status ?? 500, headers: headers as [string, string][] });
}

function tryParseJson(bytes: Uint8Array): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    return undefined;
  }
}

export class Gateway {
  readonly #session: Session;
  readonly #listener: Listener;
  readonly #mcpHandler: ReturnType<typeof createMcpHandler>;
  #inFlightCount = 0;

  constructor(session: Session, listener: Listener) {
    this.#session = session;
    this.#listener = listener;
    this.#mcpHandler = createMcpHandler(({ authInfo }) => createMcpServer(session, authInfo?.extra?.caller as Caller, authInfo?.extra?.signal as AbortSignal | undefined), { legacy: "reject" });
  }

  async handleRequest({ body, signal, ...rest }: IncomingRequest): Promise<Response> {
    const head: RequestHead = { ...rest, inFlight: this.#inFlightCount++, bodyFault: null };
    try {
      const authorization = await this.#authorizeRequest(head);
      if (authorization.reply) return buildResponse(authorization);
      const bytes = await this.#readBody(body);
      if (typeof bytes === "string") return buildResponse(await this.#authorizeRequest({ ...head, bodyFault: bytes }));
      const response = await this.#handleMcpRequest(head, bytes, authorization.caller, signal);
      for (const [name, value] of authorization.headers) response.headers.append(name, value);
      return response;
    } finally {
      this.#inFlightCount--;
    }
  }

  async #authorizeRequest(head: RequestHead): Promise<AuthorizationResult> {
    const result = await this.#session.driver.runTask({ kind: "admit", head });
    if (result?.kind !== "admission") throw new Error(TRAP_MESSAGE);
    return result;
  }

  #readBody(body: AsyncIterable<Uint8Array>): Promise<Uint8Array | BodyError> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, this.#listener.clientTimeoutMs, "tooSlow");
      void collectBytes(body, this.#listener.maxBodyBytes)
        .then((bytes) => resolve(bytes ?? "tooLarge"), () => resolve("tooSlow"))
        .finally(() => clearTimeout(timer));
    });
  }

  async #handleMcpRequest({ method, path, headers }: RequestHead, bytes: Uint8Array, caller: Caller, signal?: AbortSignal): Promise<Response> {
    // The SDK reads a request body twice, through a stream. Pass the raw body only if it is invalid JSON, for the SDK's error.
    const parsedBody = tryParseJson(bytes);
    const body = parsedBody === undefined ? (bytes as BodyInit) : undefined;
    const request = new Request(`http://localhost${path}`, { method, headers: headers as [string, string][], body });
    if (!(await isLegacyRequest(request, parsedBody))) {
      return this.#mcpHandler.fetch(request, { parsedBody, authInfo: { token: "", clientId: "", scopes: [], extra: { caller, signal } } });
    }
    // For older protocol revisions the SDK responds with an event stream by default, which proxies often buffer.
    const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
    const server = createMcpServer(this.#session, caller, signal);
    await server.connect(transport);
    return transport.handleRequest(request, { parsedBody }).finally(() => server.close());
  }
}
