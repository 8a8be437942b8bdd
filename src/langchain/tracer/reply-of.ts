import type { AIMessage, AIMessageChunk } from "@langchain/core/messages";
import type { ChatGeneration, Generation, LLMResult } from "@langchain/core/outputs";
import { type ChatToolCall, contentText, parseArguments, type Reply, type Usage } from "../../trace/chat.js";
import { reasoningIn } from "../../trace/dialects/reasoning.js";
import { readUsage } from "../../trace/dialects/usage.js";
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
  const found = reasoningIn(additional_kwargs ?? {}) ?? (Array.isArray(content) ? reasoningIn({ content }) : null);
  // `buildLlm` puts every dialect's reasoning in one place, and names the field it came in.
  return found && { text: found.text, field: textOrNull(response_metadata?.reasoning_field) ?? found.field };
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
  // For chat models `tokenUsage` can be an estimate, but text models have nothing else.
  const totals = llmOutput?.tokenUsage;
  return readUsage(
    message ? message.usage_metadata : { input_tokens: totals?.promptTokens, output_tokens: totals?.completionTokens },
  );
}

function textOrNull(value: unknown): string | null {
  return typeof value === "string" && value !== "" ? value : null;
}
