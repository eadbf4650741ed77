// Runs the core in a Web Worker, off the Storybook manager's main thread.
import { Driver, type EffectHandler } from "../driver.ts";
import init from "../generated/core.js";
import type { PanelResponse, PanelRequest } from "../generated/types.ts";
import { TRAP_MESSAGE } from "../session.ts";
import { perform } from "../web/effects.ts";

export interface RequestMessage {
  id: number;
  request: PanelRequest;
}

export type ResponseMessage = { id: number } & ({ response: PanelResponse } | { error: string });

const storybookUrl = new URL("..", import.meta.url);
/** Rejects cross-origin requests, such as those for a composed Storybook or an external stylesheet. */
const performSameOriginEffect: EffectHandler = async (effect, signal) =>
  effect.kind === "http" && new URL(effect.url).origin !== storybookUrl.origin
    ? { failure: { kind: "other", cause: "the panel does not send cross-origin requests" } }
    : perform(effect, signal);
/** A dev server responds to nothing while docgen first loads the project, which can exceed the default timeout. */
const REQUEST_TIMEOUT_MS = 180_000;
const environment = { STORYBOOK_LOCAL_MEMORY: "off", STORYBOOK_DATA_SOURCE: "storybook-static", STORYBOOK_REQUEST_TIMEOUT_MS: String(REQUEST_TIMEOUT_MS) };
const driver = new Driver(performSameOriginEffect, { kind: "command", arguments: [`--from=${storybookUrl}`], environment });
let initialization: Promise<unknown> | undefined;

async function handleRequest(request: PanelRequest): Promise<PanelResponse> {
  await (initialization ??= init({ module_or_path: new URL("./core.wasm", import.meta.url) })).catch((error: Error) => {
    initialization = undefined;
    throw new Error(`the engine did not load: ${error.message}`);
  });
  const result = await driver.runTask({ kind: "panel", request });
  if (result?.kind === "panel") return result.response;
  throw new Error(result?.kind === "error" ? result.message : result?.kind === "exit" ? result.stderr : TRAP_MESSAGE);
}

addEventListener("message", async ({ data: { id, request } }: MessageEvent<RequestMessage>) => {
  const payload = await handleRequest(request).then((response) => ({ response }), (error: Error) => ({ error: error.message }));
  postMessage({ id, ...payload } satisfies ResponseMessage);
});
