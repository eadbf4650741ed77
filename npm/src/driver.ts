// Runs the core's state machine: submits tasks, performs the effects that it requests, and reports their results.
import { DONE } from "./effect-helpers.ts";
import { __wbg_reset_state as resetInstance, Core } from "./generated/core.js";
import type { Action, Effect, TaskResult, Event, Failure, Outcome, Task } from "./generated/types.ts";

export type EffectResult = { outcome: Outcome; body?: Uint8Array } | { failure: Failure };
export type EffectHandler = (effect: Effect, signal: AbortSignal) => Promise<EffectResult>;

/** `result` is undefined if the WebAssembly instance trapped. */
type TaskResolver = (result?: TaskResult) => void;

const CLOSED_RESULT: TaskResult = { kind: "error", code: -32603, message: "the design system was closed" };
const CANCELLED_RESULT: TaskResult = { kind: "error", code: -32603, message: "the request was cancelled" };
const INVALID_PARAMS = -32602;
const EMPTY_BODY = new Uint8Array();
/** Drivers that have a `Core`. They share one WebAssembly instance, so a trap invalidates every `Core`. */
const activeDrivers = new Set<Driver>();
const firstAttempts = new Set<Promise<unknown>>();
/** Settles when the last queued retry has finished. */
let retryQueueTail: Promise<unknown> | undefined;

export type ProgressListener = (count: number, message: string) => void;

export class Driver {
  /** Each is called with the progress of the pending MCP requests. */
  readonly progressListeners: Set<ProgressListener> = new Set();
  readonly #performEffect: EffectHandler;
  readonly #command: Task;
  readonly #pendingTasks = new Map<number, TaskResolver>();
  readonly #pendingEffects = new Map<number, AbortController>();
  #core: Core | undefined;
  #startup: Promise<TaskResult | undefined> | undefined;
  #closeCount = 0;
  #lastTaskId = 0;

  constructor(performEffect: EffectHandler, command: Task) {
    this.#performEffect = performEffect;
    this.#command = command;
  }

  /** Runs the `command` task and returns its result, which is cached until a trap or `close`. */
  start(): Promise<TaskResult | undefined> {
    return (this.#startup ??= this.#submitTask(this.#command));
  }

  /** A trap aborts every pending task. Each is retried once, serially, so that only the task that traps returns undefined. */
  async runTask(task: Task, signal?: AbortSignal): Promise<TaskResult | undefined> {
    const initialCloseCount = this.#closeCount;
    const attemptTask = async (): Promise<TaskResult | undefined> => {
      if (initialCloseCount !== this.#closeCount) return CLOSED_RESULT;
      const startup = this.start();
      const startupResult = await startup;
      if (startupResult?.kind !== "serve") {
        // The failure is not cached, because a file that the command reads may be valid by the next task.
        this.#startup = undefined;
        return startupResult;
      }
      if (signal?.aborted) return CANCELLED_RESULT;
      return startup === this.#startup ? this.#submitTask(task, signal) : undefined;
    };
    // Waits until the retry queue is empty, including retries that are queued during the wait.
    for (let awaitedTail; awaitedTail !== retryQueueTail; await awaitedTail) awaitedTail = retryQueueTail;
    const firstAttempt = attemptTask();
    firstAttempts.add(firstAttempt);
    const result = await firstAttempt.finally(() => firstAttempts.delete(firstAttempt));
    if (result) return result;
    const retry = Promise.allSettled([retryQueueTail, ...firstAttempts]).then(attemptTask);
    retryQueueTail = retry.catch(() => {});
    return retry;
  }

  /** Frees the `Core` and fails the pending tasks. The next task creates a new `Core`. */
  close(): void {
    this.#closeCount++;
    this.#core?.free();
    this.#resetState(CLOSED_RESULT);
  }

  #submitTask(task: Task, signal?: AbortSignal): Promise<TaskResult | undefined> {
    return new Promise((resolve) => {
      const id = ++this.#lastTaskId;
      const eventJson = JSON.stringify({ kind: "start", id, task } satisfies Event);
      const cancelTask = (): void => {
        if (this.#pendingTasks.has(id)) this.#dispatchEvent(JSON.stringify({ kind: "cancel", id } satisfies Event));
      };
      signal?.addEventListener("abort", cancelTask, { once: true });
      this.#pendingTasks.set(id, resolve);
      this.#dispatchEvent(eventJson, EMPTY_BODY, id);
    });
  }

  #dispatchEvent(eventJson: string, body: Uint8Array = EMPTY_BODY, startedTaskId?: number): void {
    let actions: Action[];
    try {
      activeDrivers.add(this);
      actions = (this.#core ??= new Core()).step(Date.now(), eventJson, body);
    } catch (error) {
      // A trap throws a RuntimeError or a RangeError. The core throws a plain Error if it cannot deserialize `eventJson`.
      if (startedTaskId === undefined || !(error instanceof Error) || error.name !== "Error") {
        resetInstance();
        for (const driver of activeDrivers) driver.#resetState();
        return;
      }
      actions = [{ kind: "finish", id: startedTaskId, ending: { kind: "error", code: INVALID_PARAMS, message: error.message } }];
    }
    for (const action of actions) {
      if (action.kind === "perform") void this.#runEffect(action.id, action.effect);
      else if (action.kind === "cancel") this.#pendingEffects.get(action.id)?.abort();
      else {
        this.#pendingTasks.get(action.id)?.(action.ending);
        this.#pendingTasks.delete(action.id);
      }
    }
  }

  async #runEffect(id: number, effect: Effect): Promise<void> {
    const controller = new AbortController();
    this.#pendingEffects.set(id, controller);
    const isNotification = effect.kind === "progress" && !effect.isForTerminal;
    if (isNotification) for (const listener of this.progressListeners) listener(effect.count, effect.message);
    const result = await (isNotification ? Promise.resolve(DONE) : this.#performEffect(effect, controller.signal)).catch(
      (error: unknown): EffectResult => ({ failure: { kind: "other", cause: getRootCauseMessage(error) } }),
    );
    // After a reset, a new `Core` may have reused `id`.
    if (this.#pendingEffects.get(id) === controller) this.#pendingEffects.delete(id);
    if (controller.signal.aborted) return;
    const reportEvent = (event: Event, body?: Uint8Array): void => this.#dispatchEvent(JSON.stringify(event), body);
    if ("failure" in result) reportEvent({ kind: "failed", id, failure: result.failure });
    else reportEvent({ kind: "done", id, outcome: result.outcome }, result.body);
  }

  /** Discards the `Core`, aborts the pending effects, and resolves the pending tasks with `result`. */
  #resetState(result?: TaskResult): void {
    activeDrivers.delete(this);
    this.#core = this.#startup = undefined;
    for (const controller of this.#pendingEffects.values()) controller.abort();
    for (const resolve of this.#pendingTasks.values()) resolve(result);
    this.#pendingEffects.clear();
    this.#pendingTasks.clear();
  }
}

function getRootCauseMessage(error: unknown): string {
  const cause: unknown = error instanceof AggregateError ? error.errors[0] : error instanceof Error && error.cause;
  if (cause) return getRootCauseMessage(cause);
  return error instanceof Error ? error.message : String(error);
}
