import type { Recording } from "../../record/recording.js";
import type { RunRecorder } from "../../record/run-recorder.js";
import type { ModelCall, StepRecorder } from "../../record/step-recorder.js";
import type { ToolUse } from "../../record/tool-recorder.js";
import type { Reply } from "../../trace/chat.js";
import type { History } from "./chat-messages.js";

export interface TracedRun {
  recorder: RunRecorder;
  /** Those of the tracers whose privacy options it follows. */
  heeded: Recording[];
  /** LangChain's ids for the root and for everything below it. */
  ids: string[];
  /** Recorded spans that have not ended, the root included. */
  open: number;
  paused: boolean;
  /** It continues a paused run, and has taken no step yet. */
  resuming: boolean;
  /** Ids of the interrupts that are already recorded: each passes through every span above it. */
  interrupts?: Set<unknown>;
  /** The last action or custom event, which a second tracer on the same file would report again. */
  lastNotice?: { value: unknown; from: object };
}

/** The run itself or a tool in it, either of which can hold an agent. */
export interface Scope {
  steps: StepRecorder;
  history: History | undefined;
}

/** A LangChain run that is recorded. The chains between such runs are plumbing, and share their parent's span. */
export interface Span {
  id: string;
  run: TracedRun;
  isRoot: boolean;
  ended: boolean;
  /** Where its own events go. */
  scope: Scope;
  /** Where its children's events go; made on demand for a tool. */
  inner?: Scope;
  tool?: ToolUse;
  model?: ModelCall;
  /** For a model that will tell its exact request: records what it was handed, in case it never does. */
  begin?: (() => void) | undefined;
  partialReply?: Reply;
}

/** An ended run is remembered for at least this many more ids, so that a late event continues it. */
const REMEMBERED = 4000;
/** Few, so that the ids in use stay in the processor's cache. */
const GENERATION = 300;
/** A run holds as much memory as this many ids. */
const RUN_WEIGHT = 30;
/** Runs can be abandoned without an end. Past the first number the oldest free their caches; past the second, all. */
const MAX_WARM_RUNS = 2000;
const MAX_OPEN_RUNS = 10_000;

const byFile = new WeakMap<object, SpanTable>();

/** Finds the span and run that a callback belongs to, in bounded memory. */
export class SpanTable {
  // Ids are forgotten a generation at a time: deleting each one costs as much as all the lookups.
  #young = new Map<string, Span>();
  /** Newest first, each with the count at which it is forgotten. */
  #older: { spans: Map<string, Span>; until: number }[] = [];
  #count = 0;
  #fullAt = GENERATION;
  readonly #warm = new Set<TracedRun>();
  readonly #cold = new Set<TracedRun>();

  /** Tracers that share a file share a table, so a run that several of them see is recorded once. */
  static of(file: object | null): SpanTable {
    const table = (file && byFile.get(file)) ?? new SpanTable();
    if (file) byFile.set(file, table);
    return table;
  }

  get(id: string | undefined): Span | undefined {
    if (id === undefined) return undefined;
    return this.#young.get(id) ?? this.#older.find(({ spans }) => spans.has(id))?.spans.get(id);
  }

  /** Whether a recorded span with this very id has begun and not ended. */
  isOpen(id: string): boolean {
    const span = this.#young.get(id);
    return span?.id === id && !span.ended;
  }

  /** Makes `id` stand for `span`: its own id opens it, and any other is plumbing below it. */
  add(id: string, span: Span): void {
    const { run } = span;
    this.#count += span.isRoot && id === span.id ? RUN_WEIGHT : 1;
    if (this.#count >= this.#fullAt) this.#age();
    this.#young.set(id, span);
    if (id === span.id && run.open++ === 0) this.#opened(run);
    run.ids.push(id);
  }

  end(span: Span): void {
    const { run } = span;
    span.ended = true;
    // What stays is only what a late event needs, and none of the run's texts.
    span.partialReply = undefined;
    if (span.tool) span.tool.call = undefined;
    if (span.inner) span.inner.history = undefined;
    if (--run.open === 0 && !this.#warm.delete(run)) this.#cold.delete(run);
  }

  #opened(run: TracedRun): void {
    this.#warm.add(run);
    const idle = takeOldest(this.#warm, MAX_WARM_RUNS);
    if (!idle) return;
    idle.recorder.forget();
    const root = this.get(idle.ids[0]);
    if (root) root.scope.history = undefined;
    this.#cold.add(idle);
    takeOldest(this.#cold, MAX_OPEN_RUNS);
  }

  /** Begins a generation with the ids of the runs that are still open. */
  #age(): void {
    const next = new Map<string, Span>();
    for (const run of [...this.#cold, ...this.#warm]) {
      for (const id of run.ids) {
        const span = this.get(id);
        if (span?.run === run) next.set(id, span);
      }
    }
    const kept = this.#older.filter(({ until }) => until > this.#count);
    this.#older = [{ spans: this.#young, until: this.#count + REMEMBERED }, ...kept];
    this.#young = next;
    this.#fullAt = this.#count + 2 * next.size + GENERATION;
  }
}

function takeOldest(runs: Set<TracedRun>, max: number): TracedRun | undefined {
  const oldest = runs.size > max ? runs.values().next().value : undefined;
  if (oldest) runs.delete(oldest);
  return oldest;
}
