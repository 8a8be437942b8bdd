import {
  type ChatMessage,
  type ChatTool,
  contentText,
  parseArguments,
  type Reply,
  toolName,
} from "../../trace/chat.js";
import { expandRanges } from "../../trace/ranges.js";
import type { DecisionStep, Run } from "../../trace/run.js";
import type { ShownMessages } from "./shown-messages.js";
import { type Attributes, clip, flattened } from "./span.js";

const NUMBER_PARAMS = ["temperature", "top_p", "top_k", "max_tokens", "seed", "frequency_penalty", "presence_penalty"];

/** A model call, in the GenAI conventions and in OpenInference's. */
export function decisionAttributes(run: Run, step: DecisionStep, shown: ShownMessages | null): Attributes {
  const { request, reply, model } = step;
  const tools = expandRanges(request?.tools ?? []).flatMap((id) => run.tools[id]?.tool ?? []);
  const numbers = Object.entries(request?.params ?? {}).filter(
    ([name, value]) => NUMBER_PARAMS.includes(name) && typeof value === "number",
  );
  return {
    "gen_ai.operation.name": "chat",
    "openinference.span.kind": "LLM",
    "gen_ai.request.model": model,
    "llm.model_name": model ?? reply?.model,
    "llm.invocation_parameters": request && clip(JSON.stringify(request.params)),
    ...Object.fromEntries(numbers.map(([name, value]) => [`gen_ai.request.${name}`, value as number])),
    "decision_tracer.exact_request": request?.exact,
    ...(tools.length > 0 && toolAttributes(tools)),
    ...(shown && inputAttributes(shown)),
    ...(reply && replyAttributes(reply)),
  };
}

function toolAttributes(tools: ChatTool[]): Attributes {
  const definitions = tools.map((tool) => ({ type: tool.type, name: toolName(tool), ...(tool.function ?? tool) }));
  const schemas = tools.map((tool) => ({ "tool.json_schema": JSON.stringify(tool) }));
  return { "gen_ai.tool.definitions": JSON.stringify(definitions), ...flattened("llm.tools", schemas) };
}

function inputAttributes({ messages, leftOut }: ShownMessages): Attributes {
  const plain = messages.map(plainMessage);
  return {
    "gen_ai.input.messages": JSON.stringify(plain.map((message) => genAiMessage(message))),
    ...flattened("llm.input_messages", plain.map(openInferenceMessage)),
    "input.value": JSON.stringify(plain),
    "input.mime_type": "application/json",
    "decision_tracer.messages_left_out": leftOut || null,
  };
}

function replyAttributes({ text, tool_calls, reasoning, finish_reason, model, usage }: Reply): Attributes {
  const message = plainMessage({ role: "assistant", content: text, tool_calls });
  const thought = reasoning ? clip(reasoning.text) : undefined;
  const { input_tokens: input, output_tokens: output, cached_tokens, reasoning_tokens } = usage ?? {};
  return {
    "gen_ai.response.model": model,
    "gen_ai.response.finish_reasons": finish_reason === null ? null : [finish_reason],
    "llm.finish_reason": finish_reason,
    "gen_ai.output.messages": JSON.stringify([
      { ...genAiMessage(message, thought), finish_reason: finish_reason ?? "" },
    ]),
    ...flattened("llm.output_messages", [openInferenceMessage(message)]),
    "output.value": JSON.stringify({ ...message, reasoning_content: thought }),
    "output.mime_type": "application/json",
    "gen_ai.usage.input_tokens": input,
    "gen_ai.usage.output_tokens": output,
    "gen_ai.usage.cache_read.input_tokens": cached_tokens,
    "gen_ai.usage.reasoning.output_tokens": reasoning_tokens,
    "llm.token_count.prompt": input,
    "llm.token_count.completion": output,
    "llm.token_count.total": input == null || output == null ? null : input + output,
    "llm.token_count.prompt_details.cache_read": cached_tokens,
    "llm.token_count.completion_details.reasoning": reasoning_tokens,
  };
}

type PlainMessage = ChatMessage & { content: string };

/** Clipped text without vendors' fields. A part that is not text is named by its type. */
function plainMessage({ role, content, name, tool_calls, tool_call_id }: ChatMessage): PlainMessage {
  const text = Array.isArray(content)
    ? content.map((part) => (part?.type && part.type !== "text" ? `[${part.type}]` : contentText([part]))).join("\n")
    : contentText(content);
  const calls = tool_calls?.map(({ id, type, function: called }) => ({
    id,
    type,
    function: { name: called.name, arguments: clip(called.arguments) },
  }));
  return { role, content: clip(text), name, tool_calls: calls?.length ? calls : undefined, tool_call_id };
}

function genAiMessage({ role, content, name, tool_calls = [], tool_call_id }: PlainMessage, thought?: string): object {
  if (role === "tool") return { role, parts: [{ type: "tool_call_response", id: tool_call_id, response: content }] };
  const parts = [
    ...(thought ? [{ type: "reasoning", content: thought }] : []),
    ...(content ? [{ type: "text", content }] : []),
    ...tool_calls.map(({ id, function: called }) => ({
      type: "tool_call",
      id,
      name: called.name,
      arguments: parseArguments(called.arguments) ?? called.arguments,
    })),
  ];
  return { role, name, parts };
}

function openInferenceMessage({ role, content, name, tool_calls = [], tool_call_id }: PlainMessage): Attributes {
  const calls = tool_calls.map(({ id, function: called }) => ({
    "tool_call.id": id,
    "tool_call.function.name": called.name,
    "tool_call.function.arguments": called.arguments,
  }));
  return {
    "message.role": role,
    "message.content": content || null,
    "message.name": name,
    "message.tool_call_id": tool_call_id,
    ...flattened("message.tool_calls", calls),
  };
}
