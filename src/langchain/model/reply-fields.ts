import { randomUUID } from "node:crypto";
import type { ToolCall, UsageMetadata } from "@langchain/core/messages";
import type { GatewayReply } from "../../gateway/reply/reply-builder.js";
import { argumentsOf } from "../../gateway/reply/tool-calls.js";
import type { ChatMessage, Usage } from "../../trace/chat.js";
import { echoOf } from "./echo.js";

/** What LangChain keeps of a reply beside its text and reasoning. */
export interface ReplyFields {
  tool_calls: (ToolCall & { id: string; type: "tool_call" })[];
  response_metadata: Record<string, unknown>;
  usage_metadata: UsageMetadata | undefined;
}

export function replyFields(reply: GatewayReply, author: string): ReplyFields {
  const echo = echoOf(reply, author);
  return {
    tool_calls: reply.tool_calls.map((call) => ({
      type: "tool_call",
      id: call.id,
      name: call.function.name,
      args: argumentsOf(call) ?? {},
    })),
    response_metadata: {
      ...(reply.model !== null && { model_name: reply.model }),
      ...(reply.finish_reason !== null && { finish_reason: reply.finish_reason }),
      ...(reply.reasoning && { reasoning_field: reply.reasoning.field }),
      ...(echo && { echo }),
    },
    usage_metadata: reply.usage ? usageMetadata(reply.usage) : undefined,
  };
}

/** Replaces call ids that are empty or taken: the agent loop skips a call whose id already has a result. */
export function withUniqueCallIds(reply: GatewayReply, history: ChatMessage[]): GatewayReply {
  if (reply.tool_calls.length === 0) return reply;
  const taken = new Set(["", ...history.map(({ tool_call_id }) => tool_call_id)]);
  const tool_calls = reply.tool_calls.map((call) => {
    // Nine letters and digits is the one form that every provider takes back.
    const id = taken.has(call.id) ? randomUUID().slice(-9) : call.id;
    taken.add(id);
    return { ...call, id };
  });
  return { ...reply, tool_calls };
}

/** LangChain has no way to say that one of the two counts is unknown, and would show it as zero. */
function usageMetadata({
  input_tokens,
  output_tokens,
  cached_tokens,
  reasoning_tokens,
}: Usage): UsageMetadata | undefined {
  if (input_tokens === null || output_tokens === null) return undefined;
  return {
    input_tokens,
    output_tokens,
    total_tokens: input_tokens + output_tokens,
    ...(cached_tokens !== null && { input_token_details: { cache_read: cached_tokens } }),
    ...(reasoning_tokens !== null && { output_token_details: { reasoning: reasoning_tokens } }),
  };
}
