import type { ChatMessage, ChatTool, Reply } from "../trace/chat.js";
import type { Payload } from "../trace/events.js";
import { type Answer, type AskedCall, AskedCalls } from "./asked-calls.js";
import type { Origin } from "./privacy.js";
import type { RunRecorder } from "./run-recorder.js";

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

export interface ToolRequest {
  kind: ToolUse["kind"];
  /** A tool that is written as a class does not give its name, so it is taken from the call that asked for it. */
  name: string | undefined;
  className?: string | undefined;
  input: unknown;
  callId?: string | undefined;
  node?: string | undefined;
}

export interface ToolUse {
  kind: "tool" | "retriever";
  start: number;
  call: AskedCall | undefined;
  /** A tool that no model asked for may be given, and give back, the user's own words. */
  origin: Origin;
}

export interface ToolResult {
  output: unknown;
  artifact?: unknown;
  failed?: boolean;
}

/** Records the steps of one agent: the run's own, or one that runs inside a tool. */
export class StepRecorder {
  readonly run: RunRecorder;
  /** This agent's latest model call, once it has ended. */
  last: { start: number; reply: Reply | undefined; error: unknown } | undefined;
  readonly #parent: number | undefined;
  readonly #calls = new AskedCalls();
  #failed: ModelCall | undefined;

  constructor(run: RunRecorder, parent?: number) {
    this.run = run;
    this.#parent = parent;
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
    this.#calls.ask(
      tool_calls.map(({ id, function: { name, arguments: input } }, index) => ({
        id,
        tool: name,
        input,
        decision: start,
        index,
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

  toolStart({ kind, name, className, input, callId, node }: ToolRequest): ToolUse {
    const call =
      kind === "tool" ? this.#calls.forStart(callId, name, typeof input === "string" ? input : "") : undefined;
    // LangChain wraps a text action's input in an object before it reaches the tool.
    const isWrapped = call?.id === "" && input === JSON.stringify({ input: call.input });
    const tool = name ?? call?.tool ?? className ?? kind;
    return this.#begin({ kind, tool, input: isWrapped ? call.input : input, call, callId, node });
  }

  toolEnd({ kind, start, call, origin }: ToolUse, { output, artifact, failed }: ToolResult): void {
    const { privacy } = this.run;
    const payload = {
      start,
      output: privacy.asText(kind === "retriever" ? "tool_io" : origin, output),
      artifact: artifact === undefined ? undefined : privacy.json("mixed", artifact),
      failed: failed || undefined,
    };
    this.run.write(kind === "tool" ? "tool_end" : "retriever_end", payload, held(output));
    if (call?.start === start) Object.assign(call, { state: "answered", output });
  }

  toolError({ kind, start, call, origin }: ToolUse, error: unknown): void {
    this.run.write(kind === "tool" ? "tool_error" : "retriever_error", {
      start,
      error: this.run.privacy.error(origin, error),
    });
    if (call?.state === "running" && call.start === start) call.state = "failed";
  }

  /** Takes a result that the model is given. A call that was rejected, or given up on, shows in no other way. */
  answer(answer: Answer): void {
    const call = this.#calls.forAnswer(answer);
    if (!call || call.state === "answered") return;
    const { output, failed } = answer;
    const wasRunning = call.state === "running";
    if (call.state === "asked") {
      const use = this.#begin({
        kind: "tool",
        tool: call.tool,
        input: call.input,
        call,
        callId: call.id,
        inferred: true,
      });
      if (!failed) this.toolEnd(use, { output });
    }
    if (call.state === "running" && call.start !== undefined) {
      const error = wasRunning
        ? { name: "ToolError", code: "abandoned", message: "The agent went on without this call's result." }
        : { name: "ToolError", code: "rejected", message: "The call was rejected, and the tool did not run." };
      this.run.write(
        "tool_error",
        { start: call.start, error, output: this.run.privacy.asText("tool_io", output) },
        held(output),
      );
    }
    Object.assign(call, { state: "answered", output });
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

  #begin({ kind, tool, input, call, callId, node, inferred }: Beginning): ToolUse {
    const { privacy } = this.run;
    const origin = call ? "tool_io" : "mixed";
    privacy.produced("tool_io");
    const start = this.run.write(kind === "tool" ? "tool_start" : "retriever_start", {
      tool: privacy.text("label", tool),
      input: privacy.asText(origin, input),
      call_id: callId ? privacy.text("label", callId) : undefined,
      decision: call?.decision,
      call_index: call?.index,
      parent: this.#parent,
      retry_of: call?.state === "failed" ? call.start : undefined,
      node: node && privacy.text("label", node),
      inferred,
    });
    if (call) Object.assign(call, { state: "running", start });
    return { kind, start, call, origin };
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

interface Beginning {
  kind: ToolUse["kind"];
  tool: string;
  input: unknown;
  call: AskedCall | undefined;
  callId: string | undefined;
  node?: string | undefined;
  inferred?: true;
}

function held(output: unknown): { role: "tool"; content: string } | undefined {
  return typeof output === "string" ? { role: "tool", content: output } : undefined;
}
