import type { AgentAction } from "@langchain/core/agents";
import { BaseCallbackHandler } from "@langchain/core/callbacks/base";
import type { DocumentInterface } from "@langchain/core/documents";
import type { Serialized } from "@langchain/core/load/serializable";
import type { BaseMessage } from "@langchain/core/messages";
import type { LLMResult } from "@langchain/core/outputs";
import { warn } from "../../errors/warn.js";
import { openRecording, type Recording, type TracingOptions } from "../../record/recording.js";
import { Capture, type Start } from "./capture.js";
import { companyAt, introduce, keepsTextOut } from "./company.js";
import { type Guard, modelEnd, modelError, modelStart } from "./model-calls.js";
import { readToolOutput } from "./run-values.js";
import type { Span } from "./span-table.js";

type Metadata = Record<string, unknown>;
type Started = void | Promise<void>;

/** LangGraph tells a handler with this mark when a graph pauses, also at a static breakpoint. */
const GRAPH_HANDLER: unique symbol = Symbol.for("langgraph.graph_callback_handler");

let hasWarned = false;

/** Writes every decision of an agent as JSON Lines. Pass it where the agent is invoked: `{ callbacks: [tracer] }`. */
export class DecisionTracer extends BaseCallbackHandler {
  name = "decision_tracer";
  /** Without this, LangChain queues events, and an exit loses them. */
  override awaitHandlers = true;
  readonly [GRAPH_HANDLER] = true;
  readonly #capture: Capture;
  readonly #recording: Recording;
  readonly #isOff: boolean;

  constructor(options: TracingOptions = {}) {
    super();
    const recording = openRecording(options);
    this.#recording = recording;
    this.#capture = new Capture(recording);
    introduce(recording);
    const isOff = !recording.file() && recording.listeners.length === 0;
    this.#isOff = this.ignoreLLM = this.ignoreAgent = this.ignoreRetriever = this.ignoreCustomEvent = isOff;
    // One that records nothing still makes its privacy options known to a tracer that heeds all.
    this.ignoreChain = isOff && !keepsTextOut(recording);
  }

  /** The absolute path that a run which begins now is written to; null where tracing is disabled. */
  get traceFile(): string | null {
    return this.#recording.file()?.path ?? null;
  }

  /** Lets go of the file at once. Every event is written already, and the tracer can be used again. */
  close(): void {
    this.#recording.file()?.release();
  }

  override copy(): this {
    return this;
  }

  // LangChain's typings name these arguments in another order than it passes them.
  override handleChainStart(
    serialized: Serialized,
    input: unknown,
    id: string,
    parentId?: string,
    tags?: string[],
    metadata?: Metadata,
    _type?: string,
    name?: string,
  ): Started {
    return this.#start({ id, parentId, serialized, name, tags, metadata }, (start) =>
      this.#capture.chainStart(start, input),
    );
  }

  override handleChainEnd(output: unknown, id: string): void {
    this.#within(id, (span) => this.#capture.chainEnd(span, id, output));
  }

  override handleChainError(error: unknown, id: string): void {
    this.#within(id, (span) => this.#capture.chainError(span, id, error));
  }

  override handleChatModelStart(
    serialized: Serialized,
    [messages = []]: BaseMessage[][],
    id: string,
    parentId?: string,
    extra?: Metadata,
    tags?: string[],
    metadata?: Metadata,
    name?: string,
  ): Started {
    return this.#start({ id, parentId, serialized, name, tags, metadata }, (start) =>
      modelStart(this.#capture, start, messages, extra, this.#guard),
    );
  }

  override handleLLMStart(
    serialized: Serialized,
    [prompt = ""]: string[],
    id: string,
    parentId?: string,
    extra?: Metadata,
    tags?: string[],
    metadata?: Metadata,
    name?: string,
  ): Started {
    return this.#start({ id, parentId, serialized, name, tags, metadata }, (start) =>
      modelStart(this.#capture, start, prompt, extra, this.#guard),
    );
  }

  override handleLLMEnd(result: LLMResult, id: string): void {
    this.#end(id, (span) => modelEnd(this.#capture, span, result));
  }

  override handleLLMError(error: unknown, id: string): void {
    this.#end(id, (span) => modelError(this.#capture, span, error));
  }

  override handleToolStart(
    serialized: Serialized,
    input: string,
    id: string,
    parentId?: string,
    tags?: string[],
    metadata?: Metadata,
    name?: string,
    callId?: string,
  ): Started {
    return this.#start({ id, parentId, serialized, name, tags, metadata }, (start) =>
      this.#capture.toolStart(start, "tool", input, callId),
    );
  }

  override handleToolEnd(output: unknown, id: string): void {
    this.#end(id, (span) => this.#capture.toolEnd(span, readToolOutput(output)));
  }

  override handleToolError(error: unknown, id: string): void {
    this.#end(id, (span) => this.#capture.toolError(span, error));
  }

  override handleRetrieverStart(
    serialized: Serialized,
    query: string,
    id: string,
    parentId?: string,
    tags?: string[],
    metadata?: Metadata,
    name?: string,
  ): Started {
    return this.#start({ id, parentId, serialized, name, tags, metadata }, (start) =>
      this.#capture.toolStart(start, "retriever", query),
    );
  }

  override handleRetrieverEnd(documents: DocumentInterface[], id: string): void {
    this.#end(id, (span) => this.#capture.retrieverEnd(span, documents));
  }

  override handleRetrieverError(error: unknown, id: string): void {
    this.handleToolError(error, id);
  }

  override handleAgentAction(action: AgentAction, id: string): void {
    const { tool, toolInput: input, log } = action;
    this.#within(id, (span) => this.#capture.noticeScope(span, action)?.steps.action({ tool, input, log }));
  }

  override handleCustomEvent(name: string, data: unknown, id: string): void {
    this.#within(id, (span) => this.#capture.noticeScope(span, data)?.steps.custom(name, data));
  }

  handleInterrupt({ runId, interrupts }: { runId: string | undefined; interrupts: readonly unknown[] }): void {
    const span = this.#capture.spans.get(runId);
    if (!span) return;
    if (span.isRoot) span.run.paused = true;
    this.#guard(span.id, () => this.#capture.interrupt(span, interrupts));
  }

  /** Whether this tracer also keeps out what one that writes elsewhere does. */
  protected heedsAll(): boolean {
    return false;
  }

  #start(start: Start, work: (start: Start) => void): Started {
    const own = this.#recording;
    const company = companyAt(start.id, own);
    if (this.#isOff) return;
    if (!company || !own.place) return this.#guard(start.id, () => work(start));
    return company.then((all) => {
      start.heeded = this.heedsAll() ? all : all.filter(({ place }) => place === own.place);
      this.#guard(start.id, () => work(start));
    });
  }

  /** Ends a model, tool or retriever span, unless another tracer on the same file has. */
  #end(id: string, work: (span: Span) => void): void {
    this.#within(id, (span) => span.ended || work(span));
  }

  #within(id: string, work: (span: Span) => void): void {
    if (this.#isOff) return;
    const span = this.#capture.spans.get(id);
    try {
      if (span) work(span);
      else this.#lose(id, "its start was not seen");
    } catch (error) {
      this.#lose(id, nameOf(error));
      if (span?.id === id && !span.ended) this.#guard(id, () => this.#capture.close(span, { status: "ok" }));
    }
  }

  readonly #guard: Guard = (id, work) => {
    try {
      work();
    } catch (error) {
      this.#lose(id, nameOf(error));
    }
  };

  #lose(id: string, reason: string): void {
    const recorder = this.#capture.spans.get(id)?.run.recorder;
    if (recorder) recorder.lose(reason);
    else this.#recording.file()?.addUnreported(1, reason);
    if (!hasWarned)
      warn(`An event could not be recorded (${reason}). The agent goes on; lost events are counted in the trace.`);
    hasWarned = true;
  }
}

/** Only the error's name: its message has not been redacted. */
function nameOf(error: unknown): string {
  return `${Object(error).name ?? "an error"} while reading it`;
}
