import type { ChatMessage, ChatTool, ChatToolCall, Reply } from "../trace/chat.js";
import type { Payload } from "../trace/events.js";
import { type AskedCall, AskedCalls } from "./asked-calls.js";
import type { RunRecorder } from "./run-recorder.js";
import { ToolRecorder } from "./tool-recorder.js";

export interface ModelRequest {
  model: string | null;
  messages: readonly ChatMessage[];
  tools: readonly ChatTool[] | undefined;
  params: Record<string, unknown>;
  /** Whether this is the body that is sent. If not, the messages are the recorder's to keep. */
  exact: boolean;
  scripted: boolean;
  node?: string | undefined;
  /** Tells a new attempt at a failed call from a call on a parallel branch. */
  branch?: unknown;
}

export interface ModelCall {
  start: number;
  branch: unknown;
  messageCount: number;
}

/** Records the decisions of one agent: the run's own, or one that runs inside a tool. */
export class StepRecorder {
  readonly run: RunRecorder;
  readonly tools: ToolRecorder;
  /** This agent's latest model call, once it has ended. */
  last: { start: number; reply: Reply | undefined; error: unknown } | undefined;
  readonly #parent: number | undefined;
  readonly #calls = new AskedCalls();
  #failed: ModelCall | undefined;

  constructor(run: RunRecorder, parent?: number) {
    this.run = run;
    this.#parent = parent;
    this.tools = new ToolRecorder(run, this.#calls, parent);
  }

  /** Whether a call that a model asked for has no result yet. */
  get awaitsAnswers(): boolean {
    return this.#calls.waiting;
  }

  /** The latest decision's calls that no tool has begun. */
  get notBegun(): AskedCall[] {
    return this.#calls.notBegun(this.last?.start);
  }

  modelStart({ model, messages, tools, params, exact, scripted, node, branch }: ModelRequest): ModelCall {
    const { run } = this;
    const failed = this.#failed;
    const isRetry = failed !== undefined && failed.branch === branch && messages.length <= failed.messageCount;
    if (isRetry) this.#failed = undefined;
    const stored = run.messages.store(messages, !exact);
    const storedTools = tools && run.tools.store(tools);
    const payload: Payload<"llm_start"> = {
      model: model && run.privacy.text("label", model),
      exact,
      scripted: scripted || undefined,
      parent: this.#parent,
      retry_of: isRetry ? failed.start : undefined,
      node: node && run.privacy.text("label", node),
      messages: stored,
      tools: storedTools,
    };
    return { start: run.writeRequest(payload, params), branch, messageCount: messages.length };
  }

  modelRetry(
    { start }: ModelCall,
    { attempt, delayMs, error }: { attempt: number; delayMs: number; error: unknown },
  ): void {
    this.run.write("llm_retry", {
      start,
      attempt,
      delay_ms: Math.round(delayMs),
      error: this.run.privacy.error("mixed", error),
    });
  }

  /** `others` are the texts of further choices, where more than one was asked for. */
  modelEnd({ start }: ModelCall, reply: Reply, others: string[] = []): void {
    const payload = this.#replyPayload(start, reply);
    for (const text of others) payload.generations.push(this.run.privacy.replyText(text));
    const { text: content, tool_calls, reasoning } = reply;
    const calls = tool_calls.length > 0 ? tool_calls : undefined;
    this.run.write("llm_end", payload, {
      role: "assistant",
      content,
      tool_calls: calls,
      reasoning_content: reasoning?.text,
    });
    this.last = { start, reply, error: undefined };
    this.ask(tool_calls, start);
  }

  /** Expects these calls to be carried out or refused. Those from before a pause have no `decision` in this run. */
  ask(calls: ChatToolCall[], decision?: number): void {
    this.#calls.ask(
      calls.map(({ id, function: { name, arguments: input } }, index) => ({
        id,
        tool: name,
        input,
        decision,
        index: decision === undefined ? undefined : index,
        state: "asked",
      })),
    );
  }

  modelError(call: ModelCall, error: unknown, partial?: Reply): void {
    const reply = partial ? this.#replyPayload(call.start, partial) : { start: call.start };
    this.run.write("llm_error", { ...reply, error: this.run.privacy.error("mixed", error) });
    this.last = { start: call.start, reply: undefined, error };
    this.#failed = call;
  }

  /** A classic executor's reading of the latest reply. It adds nothing to a native tool call. */
  action({ tool, input, log }: { tool: string; input: unknown; log: string }): void {
    const { run, last } = this;
    if (last?.reply?.tool_calls.length) return;
    const index = this.notBegun.length;
    run.privacy.produced("tool_io");
    const step = run.write("agent_action", {
      decision: last?.start,
      call_index: last && index,
      parent: last ? undefined : this.#parent,
      tool: run.privacy.text("label", tool),
      input: run.privacy.asText("tool_io", input),
      // An executor words a native call as "Invoking … with <arguments>".
      log: last ? undefined : run.privacy.text(log.startsWith("Invoking") ? "mixed" : "replies", log),
    });
    const text = typeof input === "string" ? input : JSON.stringify(input);
    this.#calls.add({ id: "", tool, input: text, decision: last?.start ?? step, index, state: "asked" });
  }

  custom(name: string, data: unknown): void {
    const { privacy } = this.run;
    this.run.write("custom", {
      parent: this.#parent,
      name: privacy.text("label", name),
      data: privacy.json("mixed", data),
    });
  }

  /** Frees the texts that an ended run no longer needs. */
  forget(): void {
    this.last = undefined;
    this.#calls.ask([]);
  }

  #replyPayload(
    start: number,
    { text, reasoning, tool_calls, finish_reason, model, usage }: Reply,
  ): Payload<"llm_end"> {
    const { privacy } = this.run;
    privacy.produced("replies");
    if (tool_calls.length > 0) privacy.produced("tool_io");
    return {
      start,
      generations: [privacy.replyText(text)],
      tool_calls: tool_calls.length > 0 ? privacy.calls(tool_calls) : undefined,
      reasoning: reasoning ? privacy.text("replies", reasoning.text) : undefined,
      reasoning_field: reasoning ? privacy.text("label", reasoning.field) : undefined,
      finish_reason: finish_reason ? privacy.text("label", finish_reason) : undefined,
      model: model ? privacy.text("label", model) : undefined,
      usage: usage ?? undefined,
    };
  }
}
