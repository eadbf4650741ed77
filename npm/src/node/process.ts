// Runs a child process with a limit on its output.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { collectBytes, TOO_LARGE } from "../effect-helpers.ts";
import type { EffectResult } from "../driver.ts";
import type { Effect } from "../generated/types.ts";
import { getErrorCode } from "./replace.ts";

export async function runProcess(effect: Extract<Effect, { kind: "run" }>, signal: AbortSignal): Promise<EffectResult> {
  const child = spawn(effect.program, effect.arguments, {
    cwd: effect.directory,
    stdio: ["ignore", "pipe", "pipe"],
    killSignal: "SIGKILL",
    signal,
  });
  const readPipe = async (pipe: AsyncIterable<Uint8Array>): Promise<Uint8Array | undefined> => {
    const bytes = await collectBytes(pipe, effect.maxBytes);
    if (!bytes) child.kill("SIGKILL");
    return bytes;
  };
  try {
    const [stdout, stderr, [status]] = await Promise.all([readPipe(child.stdout), readPipe(child.stderr), once(child, "exit")]);
    if (!stdout || !stderr) return TOO_LARGE;
    return { outcome: { kind: "exited", status, stderr: new TextDecoder().decode(stderr) }, body: stdout };
  } catch (error) {
    // A descendant may keep the pipes open, which would keep this process running.
    child.stdout.destroy();
    child.stderr.destroy();
    if (getErrorCode(error) === "ENOENT") return { failure: { kind: "notFound" } };
    throw error;
  }
}
