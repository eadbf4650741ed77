// Sends panel requests to the worker, and exposes the responses as React state.
import { useLayoutEffect, useRef, useState } from "react";
import type { PanelResponse, PanelRequest } from "../generated/types.ts";
import { ASSETS_DIRECTORY } from "./assets.ts";
import { createPersistentState } from "./state.ts";
import type { RequestMessage, ResponseMessage } from "./worker.ts";

export type PanelResponseOf<Kind> = Extract<PanelResponse, { kind: Kind }>;

export interface RequestState<Kind extends PanelRequest["kind"]> {
  /** The latest response. It belongs to an earlier request while `isCurrent` is false. */
  response?: PanelResponseOf<Kind>;
  error?: string;
  isCurrent: boolean;
  retry(): void;
}

export const getStorybookUrl = (): URL => new URL(".", document.baseURI);
export const getAssetUrl = (name: string): string => new URL(`${ASSETS_DIRECTORY}/${name}`, getStorybookUrl()).href;

const pendingRequests = new Map<number, (message: ResponseMessage) => void>();
let worker: Worker | undefined;
let lastRequestId = 0;
/** Shared, because a failure to load the engine fails the requests of all views. */
const useRetryCount = createPersistentState(0);

function startWorker(): Worker {
  const newWorker = new Worker(getAssetUrl("worker.js"), { type: "module" });
  newWorker.addEventListener("message", ({ data }: MessageEvent<ResponseMessage>) => pendingRequests.get(data.id)?.(data));
  newWorker.addEventListener("error", () => {
    worker = undefined;
    newWorker.terminate();
    for (const [id, resolve] of pendingRequests) resolve({ id, error: `${getAssetUrl("worker.js")} did not load. If the Storybook has a login, log in again` });
  });
  return newWorker;
}

function sendRequest(request: PanelRequest): Promise<ResponseMessage> {
  const id = ++lastRequestId;
  const { promise, resolve } = Promise.withResolvers<ResponseMessage>();
  pendingRequests.set(id, resolve);
  // oxlint-disable-next-line require-post-message-target-origin -- Worker.postMessage has no target origin
  (worker ??= startWorker()).postMessage({ id, request } satisfies RequestMessage);
  return promise.finally(() => pendingRequests.delete(id));
}

/**
 * Sends `request` whenever it or `revision` changes. At most one request per hook is in flight, and requests that are
 * superseded while they wait are dropped, so fast typing builds no backlog.
 */
export function usePanelRequest<Request extends PanelRequest>(request: Request | undefined, revision?: unknown): RequestState<Request["kind"]> {
  const [retryCount, setRetryCount] = useRetryCount();
  const [latest, setLatest] = useState<{ requestJson: string; message: ResponseMessage }>();
  const queue = useRef<Promise<unknown>>(Promise.resolve());
  const requestJson = JSON.stringify(request);
  // A layout effect, so that the request is sent before the next paint.
  useLayoutEffect(() => {
    let isActive = requestJson !== undefined;
    queue.current = queue.current.then(async () => {
      const message = isActive ? await sendRequest(JSON.parse(requestJson)) : undefined;
      if (message && isActive) setLatest({ requestJson, message });
    });
    return () => void (isActive = false);
    // oxlint-disable-next-line react/exhaustive-effect-dependencies -- `revision` and `retryCount` only trigger a resend
  }, [requestJson, revision, retryCount]);
  const message = request && latest?.message;
  return {
    response: message && "response" in message ? (message.response as PanelResponseOf<Request["kind"]>) : undefined,
    error: message && "error" in message ? message.error : undefined,
    isCurrent: latest?.requestJson === requestJson,
    retry() {
      setLatest(undefined);
      setRetryCount(retryCount + 1);
    },
  };
}
