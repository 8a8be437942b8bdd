import type { Answer, AskedCall, AskedCalls } from "./asked-calls.js";
import type { Origin } from "./privacy.js";
import type { RunRecorder } from "./run-recorder.js";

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

/** Records one agent's tool and retriever steps, each joined to the call that asked for it. */
export class ToolRecorder {
  readonly #run: RunRecorder;
  readonly #calls: AskedCalls;
  readonly #parent: number | undefined;

  constructor(run: RunRecorder, calls: AskedCalls, parent: number | undefined) {
    this.#run = run;
    this.#calls = calls;
    this.#parent = parent;
  }

  start({ kind, name, className, input, callId, node }: ToolRequest): ToolUse {
    const call =
      kind === "tool" ? this.#calls.forStart(callId, name, typeof input === "string" ? input : "") : undefined;
    // LangChain wraps a text action's input in an object before it reaches the tool.
    const isWrapped = call?.id === "" && input === JSON.stringify({ input: call.input });
    const tool = name ?? call?.tool ?? className ?? kind;
    return this.#begin({ kind, tool, input: isWrapped ? call.input : input, call, callId, node });
  }

  end({ kind, start, call, origin }: ToolUse, { output, artifact, failed }: ToolResult): void {
    const { privacy } = this.#run;
    const payload = {
      start,
      output: privacy.asText(kind === "retriever" ? "tool_io" : origin, output),
      artifact: artifact === undefined ? undefined : privacy.json("mixed", artifact),
      failed: failed || undefined,
    };
    this.#run.write(kind === "tool" ? "tool_end" : "retriever_end", payload, held(output));
    if (call?.start === start) answered(call, output);
  }

  error({ kind, start, call, origin }: ToolUse, error: unknown): void {
    this.#run.write(kind === "tool" ? "tool_error" : "retriever_error", {
      start,
      error: this.#run.privacy.error(origin, error),
    });
    if (call?.state === "running" && call.start === start) call.state = "failed";
  }

  /** Records a call of which only the result is seen. */
  told(call: AskedCall, output: unknown): void {
    const { tool, input, id: callId } = call;
    this.end(this.#begin({ kind: "tool", tool, input, call, callId, inferred: true }), { output });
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
      if (!failed) this.end(use, { output });
    }
    if (call.state === "running" && call.start !== undefined) {
      const error = wasRunning
        ? { name: "ToolError", code: "abandoned", message: "The agent went on without this call's result." }
        : { name: "ToolError", code: "rejected", message: "The call was rejected, and the tool did not run." };
      this.#run.write(
        "tool_error",
        { start: call.start, error, output: this.#run.privacy.asText("tool_io", output) },
        held(output),
      );
    }
    answered(call, output);
  }

  #begin({ kind, tool, input, call, callId, node, inferred }: Beginning): ToolUse {
    const { privacy } = this.#run;
    const origin = call ? "tool_io" : "mixed";
    privacy.produced("tool_io");
    const start = this.#run.write(kind === "tool" ? "tool_start" : "retriever_start", {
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
    if (call) {
      call.state = "running";
      call.start = start;
    }
    return { kind, start, call, origin };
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

function answered(call: AskedCall, output: unknown): void {
  call.state = "answered";
  call.output = output;
}

function held(output: unknown): { role: "tool"; content: string } | undefined {
  return typeof output === "string" ? { role: "tool", content: output } : undefined;
}
