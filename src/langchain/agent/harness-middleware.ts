import { type BaseMessage, ToolMessage } from "@langchain/core/messages";
import type { RunnableConfig } from "@langchain/core/runnables";
import { type AgentMiddleware, createMiddleware } from "langchain";
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import { messageOf } from "../../errors/message-of.js";
import type { Settings } from "../../settings/settings.js";
import { isBubbleUp } from "../tracer/run-status.js";

const CALL_NUMBER = "decision_tracer_call";

interface Invocable {
  invoke(input: unknown, config?: RunnableConfig): Promise<unknown>;
}

/** Holds an agent to `[harness]`. LangChain's own limits count graph nodes, or end with a normal-looking answer. */
export function harnessMiddleware({ max_steps, tool_timeout_seconds }: Settings["harness"]): AgentMiddleware {
  return createMiddleware({
    name: "DecisionTracerHarness",
    async wrapModelCall(request, handler) {
      const made = callsSinceTask(request.state.messages);
      if (made < max_steps) {
        const reply = await handler(request);
        // A structured response, which ends the run, is not a message.
        if (reply.response_metadata) reply.response_metadata[CALL_NUMBER] = made + 1;
        return reply;
      }
      throw new DecisionTracerError({
        code: "step_limit",
        kind: "run",
        problem: `The agent used its ${max_steps} model calls without reaching an answer.`,
        fix: "Raise max_steps under [harness], or see where it went with: decision-tracer explain",
      });
    },
    async wrapToolCall(request, handler) {
      const { tool, toolCall, runtime } = request;
      try {
        return await handler({ ...request, tool: tool && withTimeout(tool, tool_timeout_seconds) });
      } catch (error) {
        // With this hook in place LangChain no longer turns a tool's exception into a result.
        if (isBubbleUp(error) || runtime.signal?.aborted) throw error;
        // For bad arguments, LangChain's own message carries a stack trace with this machine's paths.
        const content = `Error: ${messageOf(Object(error).toolError ?? error)}`;
        return new ToolMessage({ content, status: "error", name: toolCall.name, tool_call_id: toolCall.id ?? "" });
      }
    },
  });
}

/** Read from the history, so it holds across a pause. Replies are numbered, since a summary removes the earlier ones. */
function callsSinceTask(messages: BaseMessage[]): number {
  const task = messages.findLastIndex(({ type }) => type === "human");
  let calls = 0;
  for (const { type, response_metadata } of messages.slice(task + 1)) {
    if (type === "ai") calls = Math.max(calls + 1, Number(Object(response_metadata)[CALL_NUMBER]) || 0);
  }
  return calls;
}

/** The tool gets an abort signal, and is not waited for if it ignores it. */
function withTimeout<Tool extends object>(tool: Tool, seconds: number): Tool {
  const invoke: Invocable["invoke"] = (input, config) =>
    new Promise((resolve, reject) => {
      const controller = new AbortController();
      const timer = setTimeout(() => {
        const error = new DecisionTracerError({
          code: "tool_timeout",
          kind: "run",
          problem: `The tool timed out after ${seconds} seconds.`,
          fix: "Ask it for less at a time, or try another way.",
        });
        controller.abort(error);
        reject(error);
      }, seconds * 1000);
      const signal = config?.signal ? AbortSignal.any([config.signal, controller.signal]) : controller.signal;
      (tool as Invocable)
        .invoke(input, { ...config, signal })
        .then(resolve, reject)
        .finally(() => clearTimeout(timer));
    });
  return Object.create(tool, { invoke: { value: invoke } }) as Tool;
}
