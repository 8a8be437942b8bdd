import { contentText, type Reply } from "./chat.js";
import type { EventOf, RunHeader, TraceEvent } from "./events.js";
import { type FoldFacts, finishRun } from "./finish-run.js";
import { addDecision, addToolStep, callsOf, newRun, textCall } from "./new-run.js";
import type { DecisionStep, RecordedRequest, Run, Step } from "./run.js";
import { StoredParts } from "./stored-parts.js";

type Place = Pick<Step, "inside_step" | "retry_of" | "parent_step" | "node" | "started_at">;
type StartEvent = EventOf<"llm_start" | "tool_start" | "retriever_start">;

/** Folds one run's events, in order, into a `Run`. Events of kinds it does not know are passed over. */
export class RunFolder {
  /** The run so far. */
  readonly run: Run;
  readonly #parts: StoredParts;
  readonly #started = new Map<number, Step>();
  readonly #requests = new Map<number, RecordedRequest>();
  #seen = 0;
  #lastEvent = 0;
  readonly #facts: FoldFacts = { header: null, lossReason: null, lostElsewhere: 0 };

  constructor(traceId: string) {
    this.run = newRun(traceId, "trace");
    this.#parts = new StoredParts(this.run);
  }

  /** Returns the step that the event began, changed or ended, if any. It refuses a request past a limit. */
  add(event: TraceEvent): Step | undefined {
    // The same run can arrive twice, as from a file and its compressed copy.
    if (event.step <= this.#lastEvent) return undefined;
    this.#lastEvent = event.step;
    this.run.started_at ??= event.timestamp;
    if (event.payload.run) this.#header(event, event.payload.run);
    const step = this.#apply(event);
    for (const kind of event.payload.altered ?? []) if (step && !step.altered.includes(kind)) step.altered.push(kind);
    this.#seen++;
    return step;
  }

  /** Completes the run from what has been added. More events may follow, and it can be called again. */
  finish(): Run {
    this.run.lost_events = this.#lastEvent - this.#seen;
    this.#parts.shareGrownText();
    return finishRun(this.run, this.#facts);
  }

  #apply(event: TraceEvent): Step | undefined {
    const { run } = this;
    switch (event.event) {
      case "llm_start":
        return this.#decisionStart(event);
      case "llm_retry": {
        const { start, attempt, delay_ms, error } = event.payload;
        const step = this.#decision(start);
        step?.retries.push({ attempt, delay_ms, error });
        return step;
      }
      case "llm_end":
      case "llm_error":
        return this.#decisionEnd(event);
      case "tool_start":
      case "retriever_start":
        return this.#toolStart(event);
      case "tool_end":
      case "tool_error":
      case "retriever_end":
      case "retriever_error":
        return this.#toolEnd(event);
      case "agent_action":
        return this.#action(event);
      case "interrupt": {
        for (const value of event.payload.values) run.interrupts.push(value);
        const step = this.#end(event.payload.start, event.timestamp);
        if (step?.type === "tool_call") step.paused = true;
        return step;
      }
      case "chain_end": {
        const { output, output_from } = event.payload;
        const held = output_from === undefined ? undefined : this.#parts.held.get(output_from);
        run.final_output = output ?? (held ? contentText(held.fields.content) : null);
        return this.#runEnd(event);
      }
      case "chain_error":
        return this.#runEnd(event);
      case "events_lost":
        this.#facts.lossReason = event.payload.reason;
        this.#facts.lostElsewhere += event.payload.other_runs ?? 0;
        return undefined;
      default:
        return undefined;
    }
  }

  #header(event: TraceEvent, header: RunHeader): void {
    const { run } = this;
    const { prompt, tools, limits, git_commit } = header.harness;
    this.#facts.header = header;
    run.name = header.name ?? null;
    run.task = header.task ?? null;
    run.model = header.model;
    run.tags = header.tags ?? [];
    run.metadata = header.metadata ?? {};
    run.thread_id = header.thread_id ?? null;
    run.resume = header.resume === true;
    run.replay_of = header.replay_of ?? null;
    run.excluded = header.excluded ?? [];
    this.#parts.held.set(event.step, { step: null, fields: { content: header.task } });
    if (prompt) this.#parts.messages([prompt]);
    if (tools) this.#parts.tools(tools);
    run.harness = {
      system_prompt: prompt ? contentText(prompt.message.content) : null,
      tools: tools?.map(({ tool }) => tool) ?? null,
      limits,
      git_commit,
    };
  }

  #place({ payload, timestamp }: StartEvent): Place {
    const inside_step = this.#number(payload.parent);
    const retry_of = this.#number(payload.retry_of);
    return {
      inside_step,
      retry_of,
      parent_step: retry_of ?? inside_step,
      node: payload.node ?? null,
      started_at: timestamp,
    };
  }

  #decisionStart(event: EventOf<"llm_start">): Step {
    const { model, exact, scripted, messages, tools, params = {}, params_from, params_altered = [] } = event.payload;
    const earlier = params_from === undefined ? undefined : this.#requests.get(params_from);
    const request: RecordedRequest = {
      exact,
      messages: this.#parts.messages(messages),
      tools: tools ? this.#parts.tools(tools) : null,
      params: earlier?.params ?? params,
      altered: params_from === undefined ? params_altered : (earlier?.altered ?? ["missing"]),
    };
    this.#requests.set(event.step, request);
    if (scripted) this.run.scripted = true;
    const step = addDecision(this.run, Object.assign(this.#place(event), { model, request }));
    this.#started.set(event.step, step);
    return step;
  }

  #decisionEnd({ step: number, timestamp, payload }: EventOf<"llm_end" | "llm_error">): Step | undefined {
    const { generations, tool_calls = [], reasoning, reasoning_field = "reasoning" } = payload;
    const known = this.#decision(payload.start);
    if (known?.finished) return undefined;
    const step = known ?? addDecision(this.run, {});
    this.#started.set(payload.start, step);
    this.#end(payload.start, timestamp);
    if ("error" in payload) step.error = payload.error;
    if (!generations) return step;
    const reply: Reply = {
      text: generations[0] ?? "",
      reasoning: reasoning ? { text: reasoning, field: reasoning_field } : null,
      tool_calls,
      finish_reason: payload.finish_reason ?? null,
      model: payload.model ?? null,
      usage: payload.usage ?? null,
    };
    step.reply = reply;
    step.calls = callsOf(reply);
    this.#parts.held.set(number, {
      step: step.step,
      fields: { content: reply.text, tool_calls, reasoning_content: reasoning },
    });
    return step;
  }

  #toolStart(event: EventOf<"tool_start" | "retriever_start">): Step {
    const { tool, input, decision, call_index = null, inferred } = event.payload;
    const step = addToolStep(
      this.run,
      Object.assign(this.#place(event), {
        kind: event.event === "tool_start" ? ("tool" as const) : ("retriever" as const),
        tool,
        input,
        decision_step: this.#number(decision),
        call_index,
        inferred: inferred === true,
      }),
    );
    if (event.payload.call_id) this.#parts.stepOfCall.set(event.payload.call_id, step.step);
    this.#started.set(event.step, step);
    return step;
  }

  #toolEnd(event: EventOf<"tool_end" | "tool_error" | "retriever_end" | "retriever_error">): Step | undefined {
    const { payload } = event;
    // A result that comes after its timeout is not the one the model was given.
    const step = this.#end(payload.start, event.timestamp);
    this.#parts.held.set(event.step, { step: step?.step ?? null, fields: { content: payload.output } });
    if (step?.type !== "tool_call") return undefined;
    step.output = payload.output ?? null;
    if (step.inferred) step.latency_ms = null;
    if ("error" in payload) step.error = payload.error;
    else {
      step.artifact = payload.artifact ?? null;
      if (payload.failed) step.error = { name: "ToolError", message: payload.output };
    }
    return step;
  }

  #action({ step: number, timestamp, payload }: EventOf<"agent_action">): Step {
    const call = textCall(payload.tool, payload.input);
    const known = this.#decision(payload.decision);
    if (known) {
      known.calls.splice(payload.call_index ?? 0, Infinity, call);
      return known;
    }
    const inside_step = this.#number(payload.parent);
    const reply = {
      text: payload.log ?? "",
      reasoning: null,
      tool_calls: [],
      finish_reason: null,
      model: null,
      usage: null,
    };
    const place = { inside_step, parent_step: inside_step, started_at: timestamp };
    const step = addDecision(this.run, { ...place, reply, calls: [call], finished: true });
    this.#started.set(number, step);
    return step;
  }

  #runEnd({ timestamp, payload }: EventOf<"chain_end" | "chain_error">): undefined {
    this.run.status = payload.status;
    this.run.error = payload.error ?? null;
    this.run.ended_at = timestamp;
  }

  #end(start: number | undefined, timestamp: number): Step | undefined {
    const step = start === undefined ? undefined : this.#started.get(start);
    if (!step || step.finished) return undefined;
    step.finished = true;
    if (step.started_at !== null) step.latency_ms = Math.round((timestamp - step.started_at) * 1000);
    return step;
  }

  #decision(start: number | undefined): DecisionStep | undefined {
    const step = start === undefined ? undefined : this.#started.get(start);
    return step?.type === "llm_decision" ? step : undefined;
  }

  #number(start: number | undefined): number | null {
    return start === undefined ? null : (this.#started.get(start)?.step ?? null);
  }
}
