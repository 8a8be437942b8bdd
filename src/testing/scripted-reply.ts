import { randomUUID } from "node:crypto";
import type { ChatMessage, ChatRequest } from "../trace/chat.js";

export interface ScriptedTurn {
  text?: string;
  /** Sent as `reasoning_content`. */
  reasoning?: string;
  /** String `arguments` are sent as they are, so they can be malformed. */
  calls?: { tool: string; arguments: object | string; id?: string }[];
  finishReason?: string;
}

/** A final answer, a turn, or an HTTP response to send as it is. */
export type ScriptedReply = string | ScriptedTurn | { status: number; body: unknown; headers?: Record<string, string> };

interface Completion {
  id: string;
  object: string;
  created: number;
  model: string | undefined;
  choices: [{ index: 0; message: ChatMessage & { content: string }; finish_reason: string }];
  usage: { prompt_tokens: number; completion_tokens: number; total_tokens: number };
}

const CHARACTERS_PER_TOKEN = 4;

export function completionOf(reply: string | ScriptedTurn, request: ChatRequest): Completion {
  const {
    text = "",
    reasoning,
    calls = [],
    finishReason,
  }: ScriptedTurn = typeof reply === "string" ? { text: reply } : reply;
  const message: Completion["choices"][0]["message"] = { role: "assistant", content: text };
  if (reasoning !== undefined) message.reasoning_content = reasoning;
  if (calls.length > 0) {
    message.tool_calls = calls.map(({ tool, arguments: given, id = `call_${randomUUID().slice(0, 8)}` }) => ({
      id,
      type: "function",
      function: { name: tool, arguments: typeof given === "string" ? given : JSON.stringify(given) },
    }));
  }
  const prompt_tokens = tokens([request.messages, request.tools]);
  const completion_tokens = tokens([text, reasoning, calls]);
  return {
    id: `chatcmpl-${randomUUID()}`,
    object: "chat.completion",
    created: Math.floor(Date.now() / 1000),
    model: request.model,
    choices: [{ index: 0, message, finish_reason: finishReason ?? (calls.length > 0 ? "tool_calls" : "stop") }],
    usage: { prompt_tokens, completion_tokens, total_tokens: prompt_tokens + completion_tokens },
  };
}

/** The same completion as a stream: the text in pieces, each call in two, then the finish reason and the usage. */
export function completionChunks({ choices: [{ message, finish_reason }], usage, ...rest }: Completion): object[] {
  const head = { ...rest, object: "chat.completion.chunk" };
  const deltas: object[] = [
    { role: "assistant", content: "", reasoning_content: message.reasoning_content },
    ...(message.content.match(/.{1,16}/gsu) ?? []).map((content) => ({ content })),
    ...(message.tool_calls ?? []).flatMap((call, index) => [
      { tool_calls: [{ ...call, index, function: { name: call.function.name, arguments: "" } }] },
      { tool_calls: [{ index, function: { arguments: call.function.arguments } }] },
    ]),
  ];
  return [
    ...deltas.map((delta) => ({ ...head, choices: [{ index: 0, delta, finish_reason: null }] })),
    { ...head, choices: [{ index: 0, delta: {}, finish_reason }] },
    { ...head, choices: [], usage },
  ];
}

function tokens(value: unknown): number {
  return Math.ceil(JSON.stringify(value).length / CHARACTERS_PER_TOKEN);
}
