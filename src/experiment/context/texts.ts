import { type ChatMessage, type ChatRequest, toolName } from "../../trace/chat.js";
import { isRecord } from "../../trace/json.js";

export type TextPlace =
  | { tool: string }
  /** `offset` is where this text begins in the message's whole text; null for its reasoning. */
  | { message: number; offset: number | null };

type Change = (text: string, place: TextPlace) => string;

const REASONING_FIELDS = ["reasoning_content", "reasoning"];
/** Servers refuse a message with no text, and dropping it would part a tool call from its result. */
const BLANK = "(empty)";

/** A copy of the request with `change` applied to each text that the model reads, always in the same order. */
export function mapTexts(request: ChatRequest, change: Change): ChatRequest {
  const tools = request.tools?.map((tool) => mapDescriptions(tool, (text) => change(text, { tool: toolName(tool) })));
  const messages = request.messages.map((message, index) => mapMessage(message, index, change));
  return { ...request, messages, ...(tools && { tools }) };
}

function mapMessage(original: ChatMessage, message: number, change: Change): ChatMessage {
  const copy = { ...original };
  for (const field of REASONING_FIELDS) {
    const text = copy[field];
    if (typeof text === "string") copy[field] = change(text, { message, offset: null });
  }
  let offset = 0;
  const changed = (text: string, mayBeEmpty: boolean): string => {
    const result = change(text, { message, offset });
    offset += text.length;
    return result !== text && !mayBeEmpty && result.trim() === "" ? BLANK : result;
  };
  const { content, tool_calls } = original;
  if (typeof content === "string") copy.content = changed(content, Boolean(tool_calls?.length));
  else if (content) {
    copy.content = content.map((part) =>
      part.type === "text" ? { ...part, text: changed(part.text ?? "", false) } : part,
    );
  }
  return copy;
}

function mapDescriptions<Value>(value: Value, change: (text: string) => string): Value {
  if (Array.isArray(value)) return value.map((item) => mapDescriptions(item, change)) as Value;
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).map(([key, inner]) => [
    key,
    key === "description" && typeof inner === "string" ? change(inner) : mapDescriptions(inner, change),
  ]);
  return Object.fromEntries(entries) as Value;
}
