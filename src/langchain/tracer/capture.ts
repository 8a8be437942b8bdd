import type { DocumentInterface } from "@langchain/core/documents";
import type { Serialized } from "@langchain/core/load/serializable";
import { combine } from "../../record/combine.js";
import type { Recording } from "../../record/recording.js";
import { replayScope } from "../../record/replay-scope.js";
import { type RunEnd, RunRecorder, type RunStart } from "../../record/run-recorder.js";
import { StepRecorder } from "../../record/step-recorder.js";
import type { ToolResult, ToolUse } from "../../record/tool-recorder.js";
import { isRecord, type Json } from "../../trace/json.js";
import { takeAnswers, takeOpenCalls } from "./answers.js";
import { readMetadata } from "./run-metadata.js";
import { isBubbleUp, outcomeOf, statusOfError } from "./run-status.js";
import { messagesIn, readInput, readOutput, readToolOutput } from "./run-values.js";
import { type Scope, type Span, SpanTable, type TracedRun } from "./span-table.js";

/** What every start callback says, whatever order its arguments came in. */
export interface Start {
  id: string;
  parentId: string | undefined;
  serialized: Serialized | undefined;
  name: string | undefined;
  tags: string[] | undefined;
  metadata: Record<string, unknown> | undefined;
  /** The recordings whose privacy options hold for it, where tracers can differ. */
  heeded?: Recording[];
}

const AGENT_LOOP_NODES = new Set(["model_request", "tools"]);

/** Turns LangChain's tree of runs into recorded runs and steps. Model calls are in `model-calls.ts`. */
export class Capture {
  readonly spans: SpanTable;
  readonly #recording: Recording;

  constructor(recording: Recording) {
    this.#recording = recording;
    this.spans = SpanTable.of(recording.place);
  }

  chainStart(start: Start, input: unknown): void {
    const parent = this.spans.get(start.parentId);
    if (!parent) this.open(start, () => readInput(input));
    else {
      this.#heed(parent.run, start);
      this.spans.add(start.id, parent);
    }
    if (parent?.run.resuming) parent.run.resuming = !takeOpenCalls(parent.scope.steps, messagesIn(input));
  }

  chainEnd(span: Span, id: string, output: unknown): void {
    const steps = span.inner?.steps;
    if (steps?.awaitsAnswers) takeAnswers(steps, messagesIn(output));
    if (span.id !== id || span.ended) return;
    const end = span.run.paused ? {} : readOutput(output);
    const { status, error } = outcomeOf(span.scope.steps, end.output);
    this.close(span, { status, error, output: end.output, outputs: end.outputs });
  }

  chainError(span: Span, id: string, error: unknown): void {
    if (isBubbleUp(error)) this.interrupt(span, Object(error).interrupts);
    if (span.id === id && !span.ended) this.fail(span, error);
  }

  toolStart(start: Start, kind: ToolUse["kind"], input: unknown, callId?: string): void {
    const span = this.open(start, () => ({ root: kind }));
    const request = { kind, name: start.name, className: nameOf(start), input, callId, node: nodeOf(start) };
    if (span) span.tool = span.scope.steps.tools.start(request);
  }

  toolEnd(span: Span, result: ToolResult): void {
    if (span.tool) span.scope.steps.tools.end(span.tool, result);
    this.close(span, { status: result.failed ? "error" : "ok", output: result.output });
  }

  retrieverEnd(span: Span, documents: DocumentInterface[]): void {
    const output = documents.map(({ pageContent }) => pageContent).join("\n\n");
    this.toolEnd(span, {
      output,
      artifact: documents.map(({ id, metadata, pageContent }) => ({ id, metadata, length: pageContent.length })),
    });
  }

  toolError(span: Span, error: unknown): void {
    const { interrupts, command } = Object(error);
    // A handoff to the parent graph is thrown, but is the tool's result.
    if (isBubbleUp(error) && command) {
      this.toolEnd(span, readToolOutput(command));
      return;
    }
    if (isBubbleUp(error)) this.interrupt(span, interrupts, span.tool?.start);
    else if (span.tool) span.scope.steps.tools.error(span.tool, error);
    this.fail(span, error);
  }

  /** Records the interrupts that are new, and the end of the tool that `start` began, if one is given. */
  interrupt({ run }: Span, interrupts: unknown, start?: number): void {
    run.interrupts ??= new Set();
    const values: Json[] = [];
    for (const interrupt of Array.isArray(interrupts) ? interrupts.filter(isRecord) : []) {
      if (run.interrupts.has(interrupt.id ?? interrupt)) continue;
      run.interrupts.add(interrupt.id ?? interrupt);
      values.push(run.recorder.privacy.json("mixed", interrupt.value));
    }
    if (values.length > 0 || start !== undefined) run.recorder.write("interrupt", { start, values });
  }

  /** The scope for an action or custom event in `span`; undefined if another tracer has just recorded this one. */
  noticeScope(span: Span, value: unknown): Scope | undefined {
    const last = span.run.lastNotice;
    if (last && last.value === value && last.from !== this) return undefined;
    span.run.lastNotice = { value, from: this };
    return innerScope(span);
  }

  /** Opens a recorded span, and a run where it has no known parent. Undefined if it is open already. */
  open(start: Start, describe: () => RunStart): Span | undefined {
    const { id } = start;
    // A classic executor gives a caller's `runId` to each of its children in turn, so the id may be plumbing's.
    if (this.spans.isOpen(id)) return undefined;
    const parent = this.spans.get(start.parentId);
    if (parent) {
      this.#heed(parent.run, start);
      parent.run.resuming = false;
      const span: Span = { id, run: parent.run, isRoot: false, ended: false, scope: innerScope(parent) };
      this.spans.add(id, span);
      return span;
    }
    const { heeded = [this.#recording] } = start;
    const recorder = new RunRecorder(combine(this.#recording, heeded));
    const scope: Scope = { steps: new StepRecorder(recorder), history: undefined };
    const span: Span = {
      id,
      run: { recorder, heeded, ids: [], open: 0, paused: false, resuming: false },
      isRoot: true,
      ended: false,
      scope,
    };
    this.spans.add(id, span);
    const partial = start.parentId !== undefined || start.metadata?.langgraph_node !== undefined ? true : undefined;
    const about = orNothing(describe);
    span.run.resuming = about.resume === true;
    if (!about.root) span.inner = scope;
    const { metadata, thread_id, harness } = readMetadata(start.metadata);
    recorder.start(
      { name: nameOf(start), run_id: id, tags: start.tags, metadata, thread_id, harness, partial, ...about },
      this.#recording.gitCommit,
    );
    return span;
  }

  /** Ends a span, and with `end` its run if it is the root. */
  close(span: Span, end: RunEnd, threw = false): void {
    this.spans.end(span);
    if (!span.isRoot) return;
    const { run, scope } = span;
    run.recorder.end(run.paused && !threw ? { status: "paused" } : end, threw);
    run.lastNotice = undefined;
    scope.history = undefined;
    scope.steps.forget();
  }

  fail(span: Span, thrown: unknown): void {
    const error = (span.isRoot && replayScope()?.stopped) || thrown;
    const status = span.isRoot ? statusOfError(error) : "error";
    if (status === "paused") this.close(span, { status });
    else this.close(span, { status, error }, true);
  }

  /** A tracer can come in below the root, as a subagent's own does. */
  #heed(run: TracedRun, { heeded }: Start): void {
    if (!heeded || heeded.every((recording) => run.heeded.includes(recording))) return;
    run.heeded = [...new Set([...run.heeded, ...heeded])];
    const { include, redactor } = combine(this.#recording, run.heeded);
    run.recorder.privacy.tighten(include, redactor());
  }
}

export function nodeOf({ metadata }: Start): string | undefined {
  const node = metadata?.langgraph_node;
  return typeof node === "string" && !AGENT_LOOP_NODES.has(node) ? node : undefined;
}

function nameOf({ name, serialized }: Start): string | undefined {
  return name ?? serialized?.id?.at(-1);
}

function innerScope(span: Span): Scope {
  if (!span.tool) return span.scope;
  span.inner ??= { steps: new StepRecorder(span.run.recorder, span.tool.start), history: undefined };
  return span.inner;
}

/** An input with a throwing getter where its task should be must not cost the run its start. */
function orNothing(describe: () => RunStart): RunStart {
  try {
    return describe();
  } catch {
    return { inputs: "[unreadable]" };
  }
}
