// A stdio transport that also reads JSON-RPC batches, which MCP revision 2025-03-26 requires and the SDK's does not.
import { Transform } from "node:stream";
import { isJSONRPCNotification, isJSONRPCRequest, type JSONRPCMessage } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";

const BATCH_REVISION = "2025-03-26";
const MAX_BATCH_LENGTH = 100;
const NEWLINE = 0x0a;

interface PendingBatch {
  unansweredIds: Set<unknown>;
  responses: unknown[];
}

const buildInvalidRequest = (message: string): object => ({ jsonrpc: "2.0", id: null, error: { code: -32600, message } });
const writeLine = (value: unknown): void => void process.stdout.write(`${JSON.stringify(value)}\n`);

function tryParseJson(line: Buffer): unknown {
  try {
    return JSON.parse(line.toString());
  } catch {
    return undefined;
  }
}

/** Calls `convertLine` for each line, including its newline, and emits the result. */
function createLineTransform(convertLine: (line: Buffer) => Buffer | string): Transform {
  let pieces: Buffer[] = [];
  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      let start = 0;
      for (let end; (end = chunk.indexOf(NEWLINE, start) + 1) > 0; start = end, pieces = []) {
        this.push(convertLine(Buffer.concat([...pieces, chunk.subarray(start, end)])));
      }
      pieces.push(chunk.subarray(start));
      done();
    },
  });
}

export class BatchTransport extends StdioServerTransport {
  readonly #pendingBatches = new Set<PendingBatch>();
  #revision: unknown;

  constructor() {
    const input = createLineTransform((line) => this.#readLine(line));
    super(input);
    process.stdin.pipe(input);
  }

  override async send(message: JSONRPCMessage): Promise<void> {
    const isBatched = !("method" in message) && this.#settleRequest(message.id, message);
    if (!isBatched) await super.send(message);
  }

  /** Returns the lines that the SDK reads in place of `line`. */
  #readLine(line: Buffer): Buffer | string {
    // Other messages are parsed only by the SDK.
    const isRelevant = line.subarray(0, 64).toString().trimStart().startsWith("[") || line.includes("initialize") || line.includes("cancelled");
    const value = isRelevant ? tryParseJson(line) : undefined;
    if (Array.isArray(value)) return this.#splitBatch(value).map((message) => `${JSON.stringify(message)}\n`).join("");
    if (isJSONRPCRequest(value) && value.method === "initialize") this.#revision = value.params?.protocolVersion;
    this.#applyCancellation(value);
    return line;
  }

  #splitBatch(members: unknown[]): unknown[] {
    if (this.#revision !== BATCH_REVISION) {
      writeLine(buildInvalidRequest(`only protocol revision ${BATCH_REVISION} has batches`));
      return [];
    }
    if (members.length === 0 || members.length > MAX_BATCH_LENGTH) {
      writeLine(buildInvalidRequest(`a batch must have 1 to ${MAX_BATCH_LENGTH} messages`));
      return [];
    }
    const batch: PendingBatch = { unansweredIds: new Set(), responses: [] };
    const messages = members.filter((member) => {
      if (isJSONRPCRequest(member) && member.method !== "initialize" && !batch.unansweredIds.has(member.id)) return batch.unansweredIds.add(member.id);
      if (isJSONRPCNotification(member)) return true;
      batch.responses.push(buildInvalidRequest("a batch member is invalid, repeats an id, or is initialize"));
      return false;
    });
    this.#pendingBatches.add(batch);
    this.#writeIfComplete(batch);
    for (const message of messages) this.#applyCancellation(message);
    return messages;
  }

  /** A cancelled request gets no response, so its batch must not wait for one. */
  #applyCancellation(message: unknown): void {
    if (isJSONRPCNotification(message) && message.method === "notifications/cancelled") this.#settleRequest(message.params?.requestId);
  }

  /** Stops waiting for the request `id`. Returns false if it is in no batch. */
  #settleRequest(id: unknown, response?: JSONRPCMessage): boolean {
    const batch = this.#pendingBatches.values().find(({ unansweredIds }) => unansweredIds.delete(id));
    if (!batch) return false;
    if (response) batch.responses.push(response);
    this.#writeIfComplete(batch);
    return true;
  }

  #writeIfComplete(batch: PendingBatch): void {
    if (batch.unansweredIds.size > 0) return;
    this.#pendingBatches.delete(batch);
    if (batch.responses.length > 0) writeLine(batch.responses);
  }
}
