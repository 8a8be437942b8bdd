// A message log: one object per run, with OpenAI-style `messages`.

import { type ChatMessage, type ChatTool, contentText, type Reply } from "../../trace/chat.js";
import { reasoningIn } from "../../trace/dialects/reasoning.js";
import { readUsage } from "../../trace/dialects/usage.js";
import type { IdRange } from "../../trace/events.js";
import { adoptHarness } from "../../trace/finish-run.js";
import { isRecord, type Json, type JsonObject } from "../../trace/json.js";
import { addDecision, addToolStep, callsOf, newRun } from "../../trace/new-run.js";
import type { DecisionStep, PooledMessage, Run } from "../../trace/run.js";
import { chatMessage, chatTool } from "./chat-shapes.js";
import { stringOrNull, textOf, toolCallsOf, toolOf } from "./loose-chat.js";
import { faultOf, list, nullable, object } from "./shape.js";
import { secondsOf } from "./time.js";

const LOG = object({ messages: list(chatMessage), tools: nullable(list(chatTool)) });

export function messageLogStart({ started_at, timestamp, messages }: JsonObject): number | null {
  const first = Array.isArray(messages) ? messages.find((entry) => isRecord(entry) && entry.timestamp) : undefined;
  return secondsOf(started_at ?? timestamp ?? (first as JsonObject | undefined)?.timestamp);
}

/** The run, or why the object is none. */
export function messageRun(id: string, record: JsonObject): Run | string {
  const { messages: given, tools: offered, model, task_id, trial, reward, metadata, ...rest } = record;
  const log = {
    messages: (given as Json[]).map(messageOf),
    tools: Array.isArray(offered) ? offered.map(toolOf) : (offered ?? null),
  };
  const fault = faultOf(LOG, log);
  if (fault) return fault;
  const { messages, tools } = log as { messages: ChatMessage[]; tools: ChatTool[] | null };
  if (messages.some(({ content }) => Array.isArray(content) && content.some(({ type }) => type === "tool_use"))) {
    return "The run has tool_use blocks. Convert its messages to the OpenAI chat form, with tool_calls.";
  }

  const run = newRun(id, "messages");
  const asked = messages.find(({ role }) => role === "user");
  run.task = asked ? contentText(asked.content) : null;
  run.model = stringOrNull(model);
  run.task_id = textOf(task_id) || null;
  run.trial = numberOf(trial);
  run.reward = numberOf(reward);
  run.metadata = { ...rest, ...(isRecord(metadata) ? metadata : {}) };
  run.started_at = messageLogStart(record);
  run.ended_at = secondsOf(record.ended_at ?? messages.at(-1)?.timestamp);
  run.tools = (tools ?? []).map((tool) => ({ tool, altered: [] }));
  run.harness.tools = tools;
  addSteps(run, messages);
  adoptHarness(run);
  return run;
}

function messageOf(given: Json): unknown {
  if (!isRecord(given)) return given;
  const message: Record<string, unknown> = { ...given };
  const { content, tool_calls, tool_call_id } = given;
  if (Array.isArray(tool_calls)) message.tool_calls = toolCallsOf(tool_calls);
  if (typeof tool_call_id === "number") message.tool_call_id = String(tool_call_id);
  // A tool's result is often logged as the data it returned.
  if (chatMessage({ role: "", content })) message.content = textOf(content);
  return message;
}

function numberOf(value: Json | undefined): number | null {
  const number = typeof value === "boolean" || (typeof value === "string" && value.trim()) ? Number(value) : value;
  return Number.isFinite(number) ? (number as number) : null;
}

function addSteps(run: Run, messages: ChatMessage[]): void {
  let decision: DecisionStep | undefined;
  let results: PooledMessage[] = [];
  for (const message of messages) {
    const pooled: PooledMessage = { message, step: null, extends: null, altered: [] };
    if (message.role === "tool" || message.role === "function") results.push(pooled);
    else if (message.role === "assistant") {
      addResults(run, decision, results);
      results = [];
      decision = addReply(run, message);
      pooled.step = decision.step;
    }
    run.messages.push(pooled);
  }
  addResults(run, decision, results);
  if (!decision) return;
  if (results.length >= (decision.reply?.tool_calls.length ?? 0)) run.status = "ok";
  if (decision.calls.length === 0) run.final_output = decision.reply?.text ?? null;
}

function addReply(run: Run, message: ChatMessage): DecisionStep {
  const reply: Reply = {
    text: contentText(message.content) || (stringOrNull(message.refusal) ?? ""),
    reasoning: reasoningIn(message),
    tool_calls: message.tool_calls?.length ? message.tool_calls : toolCallsOf([message.function_call]),
    finish_reason: stringOrNull(message.finish_reason),
    model: stringOrNull(message.model),
    usage: readUsage(message.usage),
  };
  const all = ({ length }: unknown[]): IdRange[] => (length > 0 ? [[0, length - 1]] : []);
  const tools = run.harness.tools && all(run.tools);
  return addDecision(run, {
    model: reply.model ?? run.model,
    request: { exact: false, messages: all(run.messages), tools, params: {}, altered: [] },
    reply,
    calls: callsOf(reply),
    started_at: secondsOf(message.timestamp),
    finished: true,
  });
}

/** Joins one turn's results to its calls: by id, since logs reuse ids across turns, and what is left by order. */
function addResults(run: Run, decision: DecisionStep | undefined, results: PooledMessage[]): void {
  const calls = decision?.reply?.tool_calls ?? [];
  const byId = new Map<unknown, number[]>();
  for (const [index, { id }] of [...calls.entries()].reverse()) {
    if (id && !byId.get(id)?.push(index)) byId.set(id, [index]);
  }
  const matched = results.map(({ message }) => byId.get(message.tool_call_id)?.pop());
  const taken = new Set(matched);
  const free = [...calls.keys()].filter((index) => !taken.has(index)).reverse();

  for (const [place, pooled] of results.entries()) {
    const { content, name, is_error, error, status, timestamp } = pooled.message;
    const index = matched[place] ?? free.pop();
    const call = index === undefined ? undefined : calls[index]?.function;
    const output = contentText(content);
    const failed = is_error === true || error === true || status === "error";
    pooled.step = addToolStep(run, {
      tool: call?.name ?? name ?? "unknown",
      input: call?.arguments ?? "",
      output,
      error: failed ? { name: "ToolError", message: output } : null,
      decision_step: call && decision ? decision.step : null,
      call_index: index ?? null,
      started_at: secondsOf(timestamp),
      finished: true,
    }).step;
  }
}
