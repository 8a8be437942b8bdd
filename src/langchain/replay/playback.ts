import { type DiffOptions, isAsRecorded, requestDifference } from "../../analysis/request-diff.js";
import { type ChatRequest, contentText } from "../../trace/chat.js";
import { createRedactor, type Redactor } from "../../trace/redaction/redactor.js";
import { requestOf } from "../../trace/request.js";
import type { DecisionStep, Run, Step, ToolStep } from "../../trace/run.js";
import { callText, toolInput } from "./recorded-steps.js";
import type { ReplayDifference } from "./types.js";

interface PlaybackOptions {
  redactor?: Redactor;
  /** False where today's model has no settings of its own. */
  settings?: boolean;
}

export interface Taken<Kind extends Step> {
  /** The step that matches, else the one that was due. */
  step: Kind | undefined;
  difference: ReplayDifference | null;
}

/** Hands out a run's steps, each once, to the calls that match them. Parallel calls may come in any order. */
export class Playback {
  readonly #run: Run;
  readonly #redactor: Redactor;
  readonly #settings: boolean;
  readonly #waiting: Set<Step>;

  constructor(run: Run, { redactor = createRedactor(), settings = true }: PlaybackOptions = {}) {
    this.#run = run;
    this.#redactor = redactor;
    this.#settings = settings;
    this.#waiting = new Set(run.steps.filter((step) => step.inside_step === null));
  }

  /** The next model call that is due. */
  get next(): DecisionStep | undefined {
    for (const step of this.#waiting) if (step.type === "llm_decision") return step;
    return undefined;
  }

  skip(isSkipped: (step: Step) => boolean): void {
    for (const step of this.#waiting) if (isSkipped(step)) this.#waiting.delete(step);
  }

  /** A tool is executed, so the steps inside it are due, before all others. */
  enter({ step: tool }: ToolStep): void {
    const steps = [...this.#run.steps.filter((step) => step.inside_step === tool), ...this.#waiting];
    this.#waiting.clear();
    for (const step of steps) this.#waiting.add(step);
  }

  decision(request: ChatRequest, basis: "sent" | "handed"): Taken<DecisionStep> {
    const due = this.next;
    if (!due) {
      const after = this.#redactor.text(contentText(request.messages.at(-1)?.content));
      return {
        step: due,
        difference: { kind: "extra_call", step: null, name: null, message: null, before: null, after },
      };
    }
    const compare = (step: DecisionStep): Taken<DecisionStep> => ({
      step,
      difference: this.#compare(step, request, basis),
    });
    let taken = compare(due);
    const ended = (due.started_at ?? 0) + ((due.latency_ms ?? 0) + 1) / 1000;
    for (const other of taken.difference ? this.#waiting : []) {
      if (other.type !== "llm_decision" || other === due) continue;
      const isParallel =
        other.inside_step !== due.inside_step || other.node !== due.node || (other.started_at ?? Infinity) <= ended;
      const tried = isParallel ? compare(other) : taken;
      if (tried.difference) continue;
      taken = tried;
      break;
    }
    if (taken.step) this.#waiting.delete(taken.step);
    return taken;
  }

  /** With `again`, a result that was already given, or is not due, will do as well. */
  tool(kind: ToolStep["kind"], name: string | null, input: unknown, again = false): Taken<ToolStep> {
    const today = toolInput(input);
    const isLike = (step: Step): step is ToolStep =>
      step.type === "tool_call" && step.kind === kind && (name === null || step.tool === name) && this.#ran(step);
    const fits = (step: Step): step is ToolStep =>
      isLike(step) && isAsRecorded(toolInput(step.input), today, this.#redactor);
    const waiting = [...this.#waiting];
    const step = waiting.find(fits) ?? (again ? this.#run.steps.findLast(fits) : undefined);
    if (step) {
      this.#waiting.delete(step);
      return { step, difference: null };
    }
    const next = this.next?.step;
    const due = waiting.filter(isLike).find((other) => other.step < (next ?? Infinity));
    const before = due ? callText(due.tool, due.input) : null;
    const after = this.#redactor.text(callText(name ?? kind, today));
    return {
      step: due,
      difference: { kind: "tool_call", step: due?.step ?? next ?? null, name, message: null, before, after },
    };
  }

  /** The first recorded call before step `limit` that nothing has asked for. */
  missing(limit = Infinity): ReplayDifference | null {
    const step = [...this.#waiting].find(
      (step) => step.step < limit && (step.type === "llm_decision" || (!step.inferred && this.#run.source === "trace")),
    );
    if (!step) return null;
    const place = { step: step.step, message: null, after: null };
    if (step.type === "tool_call")
      return { ...place, kind: "tool_call", name: step.tool, before: callText(step.tool, step.input) };
    const before = contentText(requestOf(this.#run, step)?.request.messages.at(-1)?.content);
    return { ...place, kind: "missing_call", name: null, before };
  }

  /** A call that was refused has no result to give to a tool that now accepts it. */
  #ran(step: ToolStep): boolean {
    return this.#run.source !== "trace" || step.error?.code !== "rejected";
  }

  #compare(step: DecisionStep, request: ChatRequest, basis: "sent" | "handed"): ReplayDifference | null {
    const recorded = requestOf(this.#run, step);
    const isTrace = this.#run.source === "trace";
    const settings: DiffOptions["settings"] =
      !this.#settings || !isTrace ? "none" : recorded?.basis === basis ? "all" : "shared";
    const tools = isTrace || recorded?.request.tools !== undefined;
    const difference = requestDifference(recorded?.request ?? { messages: [] }, request, {
      settings,
      tools,
      redactor: this.#redactor,
    });
    return difference && { ...difference, step: step.step };
  }
}
