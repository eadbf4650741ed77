import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { createMcpServer } from "../server.ts";
import type { Session } from "../session.ts";
import { BatchTransport } from "./batch-transport.ts";

export function serveOverStdio(session: Session): void {
  serveStdio(() => createMcpServer(session), { transport: new BatchTransport() });
  // Pending requests would keep the process alive after the client disconnects.
  process.stdin.once("end", () => session.driver.close());
}
