import type { AIMessage, AIMessageChunk } from "@langchain/core/messages";
import type { ChatGeneration, Generation, LLMResult } from "@langchain/core/outputs";
import {
  type ChatToolCall,
  type ContentPart,
  contentText,
  parseArguments,
  type Reply,
  type Usage,
} from "../../trace/chat.js";
import { chatToolCall, chatToolCalls } from "./chat-messages.js";

export function generationText(generation: Generation | undefined): string {
  return contentText((generation as ChatGeneration | undefined)?.message?.content ?? generation?.text);
}

/** The first choice of a model's result; undefined where there is none. */
export function replyOf({ generations, llmOutput }: LLMResult): Reply | undefined {
  const generation = generations[0]?.[0] as Partial<ChatGeneration> | undefined;
  if (!generation) return undefined;
  const message = generation.message as AIMessage | undefined;
  const about: Record<string, unknown> = message?.response_metadata ?? {};
  return {
    text: generationText(generation as Generation),
    reasoning: message ? reasoningOf(message) : null,
    tool_calls: message ? callsOf(message) : [],
    finish_reason: textOrNull(about.finish_reason ?? about.stop_reason ?? generation.generationInfo?.finish_reason),
    model: textOrNull(about.model_name ?? about.model),
    usage: usageOf(message, llmOutput),
  };
}

function reasoningOf({ additional_kwargs, response_metadata, content }: AIMessage): Reply["reasoning"] {
  const text = additional_kwargs?.reasoning_content;
  if (typeof text === "string" && text !== "") {
    return { text, field: textOrNull(response_metadata?.reasoning_field) ?? "reasoning_content" };
  }
  if (!Array.isArray(content)) return null;
  const blocks = (content as ContentPart[]).filter((part) => part?.type === "thinking" || part?.type === "reasoning");
  const joined = blocks.map((block) => contentText(block[block.type])).join("");
  return joined && blocks[0] ? { text: joined, field: textOrNull(response_metadata?.reasoning_field) ?? blocks[0].type } : null;
}

/** With the raw text of calls that LangChain could not parse, or that it repaired after a stream was cut off. */
function callsOf(message: AIMessage): ChatToolCall[] {
  const calls = chatToolCalls(message);
  for (const { id, args } of (message as AIMessageChunk).tool_call_chunks ?? []) {
    const repaired = id && args && parseArguments(args) === undefined && calls.find((call) => call.id === id);
    if (repaired) repaired.function.arguments = args;
  }
  for (const { id, name, args } of message.invalid_tool_calls ?? []) calls.push(chatToolCall(id, name, args ?? ""));
  return calls;
}

function usageOf(message: AIMessage | undefined, llmOutput: LLMResult["llmOutput"]): Usage | null {
  const reported = message?.usage_metadata;
  // Text models have no message. For chat models, `tokenUsage` can be an estimate.
  const totals = message ? undefined : llmOutput?.tokenUsage;
  const usage: Usage = {
    input_tokens: count(reported?.input_tokens ?? totals?.promptTokens),
    output_tokens: count(reported?.output_tokens ?? totals?.completionTokens),
    cached_tokens: count(reported?.input_token_details?.cache_read),
    reasoning_tokens: count(reported?.output_token_details?.reasoning),
  };
  return usage.input_tokens === null && usage.output_tokens === null ? null : usage;
}

function count(value: unknown): number | null {
  return typeof value === "number" && Number.isFinite(value) ? value : null;
}

function textOrNull(value: unknown): string | null {
  return typeof value === "string" && value !== "" ? value : null;
}
