// LangChain messages in OpenAI chat form. They are read by shape, so the tracer loads no message classes.
import type { AIMessage, BaseMessage, ToolMessage } from "@langchain/core/messages";
import { same, snapshot } from "../../record/snapshot.js";
import type { ChatMessage, ChatToolCall, ContentPart } from "../../trace/chat.js";
import { isRecord } from "../../trace/json.js";

const ROLES: Record<string, string> = { human: "user", ai: "assistant" };
/** Blocks that repeat a message's tool calls or hold its reasoning, which chat form keeps out of the content. */
const NOT_CONTENT = new Set(["tool_use", "tool_call", "reasoning", "reasoning_content", "thinking"]);

export function isMessage(value: unknown): value is BaseMessage {
  return isRecord(value) && typeof value.type === "string" && "content" in value && "additional_kwargs" in value;
}

export function isToolMessage(value: unknown): value is ToolMessage {
  return isMessage(value) && value.type === "tool";
}

export function chatToolCall(id: string | undefined, name: string | undefined, text: string): ChatToolCall {
  return { id: id ?? "", type: "function", function: { name: name ?? "", arguments: text } };
}

export function chatToolCalls({ tool_calls = [] }: AIMessage): ChatToolCall[] {
  return tool_calls.map(({ id, name, args }) => chatToolCall(id, name, JSON.stringify(args ?? {})));
}

export function chatMessage(message: BaseMessage): ChatMessage {
  const { type, content, name } = message;
  const role = type === "generic" ? String((message as { role?: unknown }).role) : (ROLES[type] ?? type);
  const parts = Array.isArray(content) && (content as ContentPart[]).filter((part) => !NOT_CONTENT.has(part?.type));
  const chat: ChatMessage = { role, content: parts ? snapshot(parts) : (content as string) };
  if (name != null) chat.name = name;
  if ((message as AIMessage).tool_calls?.length) chat.tool_calls = chatToolCalls(message as AIMessage);
  if (type === "tool") chat.tool_call_id = (message as ToolMessage).tool_call_id;
  return chat;
}

interface Converted {
  source: BaseMessage;
  content: unknown;
  calls: unknown;
  chat: ChatMessage;
}

/** Converts an agent's history step after step, doing the work again only for messages that have changed. */
export class History {
  #last: Converted[] = [];

  convert(messages: BaseMessage[]): ChatMessage[] {
    this.#last = messages.map((source, index) => {
      const known = this.#last[index];
      if (known?.source === source && isUnchanged(known)) return known;
      const calls = snapshot((source as AIMessage).tool_calls);
      return { source, content: snapshot(source.content), calls, chat: chatMessage(source) };
    });
    return this.#last.map(({ chat }) => chat);
  }
}

function isUnchanged({ source, content, calls, chat }: Converted): boolean {
  return (
    same(content, source.content) &&
    chat.name === (source.name ?? undefined) &&
    chat.tool_call_id === (source as ToolMessage).tool_call_id &&
    same(calls, (source as AIMessage).tool_calls)
  );
}
