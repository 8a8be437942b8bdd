// What a replay tells the models and tracers that run within it, also those of an agent that was built before it.
import { AsyncLocalStorage } from "node:async_hooks";
import type { ParentLink, TraceEvent } from "../trace/events.js";

export interface ReplayScope {
  /** Where the new run branches off. Null in an offline replay, which is no run and is recorded nowhere. */
  parent: ParentLink | null;
  /** The replay's own listener, the only one that hears of an offline replay. */
  onEvent: (event: TraceEvent) => void;
  /** Why the replay ended the run, if it did. A graph may tell its callbacks only that it was aborted. */
  stopped: Error | undefined;
}

// Global, since the user's module may load another copy of this package than the command did.
const KEY = Symbol.for("decision-tracer.replay-scope");
const shared = globalThis as { [KEY]?: AsyncLocalStorage<ReplayScope> };

export function replayScope<Scope extends ReplayScope>(): Scope | undefined {
  return shared[KEY]?.getStore() as Scope | undefined;
}

export function inReplayScope<Result>(scope: ReplayScope, work: () => Result): Result {
  shared[KEY] ??= new AsyncLocalStorage();
  return shared[KEY].run(scope, work);
}
