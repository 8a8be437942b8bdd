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

function chatMessage(message: BaseMessage): ChatMessage {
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
  calls: AIMessage["tool_calls"];
  chat: ChatMessage;
}

/** Converts an agent's history step after step, doing the work again only for messages that have changed. */
export class History {
  readonly #known: Converted[] = [];
  readonly #chat: ChatMessage[] = [];

  /** The list that is returned is reused by the next call. */
  convert(messages: BaseMessage[]): readonly ChatMessage[] {
    for (let index = this.#nextChanged(messages, 0); index < messages.length; ) {
      const source = messages[index] as BaseMessage;
      const chat = chatMessage(source);
      this.#known[index] = {
        source,
        content: snapshot(source.content),
        calls: snapshot((source as AIMessage).tool_calls),
        chat,
      };
      this.#chat[index] = chat;
      index = this.#nextChanged(messages, index + 1);
    }
    if (this.#chat.length > messages.length) this.#known.length = this.#chat.length = messages.length;
    return this.#chat;
  }

  #nextChanged(messages: BaseMessage[], from: number): number {
    const end = Math.min(messages.length, this.#known.length);
    for (let index = from; index < end; index++) {
      const known = this.#known[index] as Converted;
      if (known.source !== messages[index] || !isUnchanged(known)) return index;
    }
    return Math.max(from, end);
  }
}

function isUnchanged({ source, content, calls, chat }: Converted): boolean {
  if (chat.name !== (source.name ?? undefined) || !same(content, source.content)) return false;
  if (chat.role === "tool") return chat.tool_call_id === (source as ToolMessage).tool_call_id;
  const now = (source as AIMessage).tool_calls;
  if (!calls || !now) return calls === now;
  if (calls.length !== now.length) return false;
  for (let index = 0; index < calls.length; index++) {
    const was = calls[index];
    const is = now[index];
    if (was?.id !== is?.id || was?.name !== is?.name || !same(was?.args, is?.args)) return false;
  }
  return true;
}
