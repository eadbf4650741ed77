// A host for the WebAssembly component: wasmtime runs it in a child process, and the npm host's `perform` executes its effects.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { ROOT } from "../support/paths.ts";

export interface Component {
  /** Runs a `Task` and returns its `TaskResult`. Only one task may run at a time. */
  run(task: object): Promise<any>;
  close(): void;
}

const buildFailure = (error: Error) => ({ failure: { kind: "other", cause: error.message } });

export async function startComponent(): Promise<Component> {
  const { perform } = await import(pathToFileURL(join(ROOT, "npm/src/node/effects.ts")).href);
  const componentPath = join(ROOT, "target/wasm/mcp-storybook.component.wasm");
  const child = spawn(join(ROOT, "target/release/component-host"), [componentPath], { stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  await once(child, "spawn");
  const pendingEffects = new Map<number, AbortController>();

  function sendEvent(event: object, body: Uint8Array = new Uint8Array()): void {
    child.stdin.write(`${Date.now()} ${body.length} ${JSON.stringify(event)}\n`);
    child.stdin.write(body);
  }

  async function performEffect(id: number, effect: object): Promise<void> {
    const controller = new AbortController();
    pendingEffects.set(id, controller);
    const { outcome, body, failure } = await perform(effect, controller.signal).catch(buildFailure);
    if (!controller.signal.aborted) sendEvent(failure ? { kind: "failed", id, failure } : { kind: "done", id, outcome }, body);
  }

  return {
    async run(task) {
      sendEvent({ kind: "start", id: 0, task });
      let taskResult;
      while (!taskResult) {
        const { done, value } = await lines.next();
        assert.ok(!done, "component-host has exited");
        for (const action of JSON.parse(value)) {
          if (action.kind === "perform") void performEffect(action.id, action.effect);
          else if (action.kind === "cancel") pendingEffects.get(action.id)?.abort();
          else taskResult = action.ending;
        }
      }
      return taskResult;
    },
    close() {
      for (const controller of pendingEffects.values()) controller.abort();
      child.kill();
    },
  };
}
