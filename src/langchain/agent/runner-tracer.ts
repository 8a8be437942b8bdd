import type { TracingOptions } from "../../record/recording.js";
import type { TraceEvent } from "../../trace/events.js";
import { endOf, eventIn, linesOfRun, linesSince, type TraceEnd } from "./trace-tail.js";
import { type ChainStart, YieldingTracer } from "./yielding-tracer.js";

/** The tracer for one invocation by `runTask` or a replay. Make it just before the agent is invoked. */
export class RunnerTracer extends YieldingTracer {
  /** LangChain's id for the run, and the file that it began in. */
  root: { id: string; file: string | null } | undefined;
  readonly #onEvent: (event: TraceEvent) => void;
  readonly #end: TraceEnd | null;
  #eventsRead = 0;

  constructor(options: TracingOptions & Required<Pick<TracingOptions, "onEvent">>) {
    super("runner", options);
    this.#onEvent = options.onEvent;
    this.#end = this.traceFile === null ? null : endOf(this.traceFile);
  }

  override handleChainStart(...event: ChainStart): void | Promise<void> {
    this.root ??= { id: event[2], file: this.traceFile };
    return super.handleChainStart(...event);
  }

  /** For a run that the agent's own tracer has taken: gives `onEvent` its new events from the file. */
  async readBack(): Promise<void> {
    const { id = "", file } = this.root ?? {};
    const lines = file ? await linesSince(this.#end, file) : [];
    const first = eventIn(lines.find((line) => line.includes(id) && eventIn(line)?.payload.run?.run_id === id));
    for (const line of first ? linesOfRun(lines, first.trace_id).slice(this.#eventsRead) : []) {
      this.#eventsRead++;
      this.#onEvent(eventIn(line) as TraceEvent);
    }
  }
}
