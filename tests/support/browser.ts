import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, type Browser } from "playwright-core";

/** Launches the `chromium` on PATH, headless and able to reach only loopback. */
export function launchBrowser(): Promise<Browser> {
  const candidates = (process.env.PATH ?? "").split(delimiter).map((directory) => join(directory, "chromium"));
  const executablePath = candidates.find((path) => existsSync(path));
  if (!executablePath) throw new Error("The browser tests need `chromium` on PATH.");

  return chromium.launch({
    executablePath,
    // Chromium refuses to run its sandbox as root. Playwright passes --no-sandbox unless this is true.
    chromiumSandbox: process.getuid?.() !== 0,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-proxy-server",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
    ],
  });
}
