// The OpenAI chat form, in which every request is stored and rebuilt, whatever model it went to.
import { isRecord, type Json, parseJson } from "./json.js";

export interface ChatToolCall {
  id: string;
  type: "function";
  /** `arguments` is JSON text, or whatever the model wrote in its place. */
  function: { name: string; arguments: string };
  [vendorField: string]: unknown;
}

export interface ContentPart {
  type: string;
  text?: string;
  [field: string]: unknown;
}

export interface ChatMessage {
  role: string;
  content?: string | ContentPart[] | null;
  name?: string;
  tool_calls?: ChatToolCall[];
  tool_call_id?: string;
  [vendorField: string]: unknown;
}

export interface ChatTool {
  type: string;
  function?: { name: string; description?: string; parameters?: unknown; [field: string]: unknown };
  [field: string]: unknown;
}

export interface ChatRequest {
  model?: string;
  messages: ChatMessage[];
  tools?: ChatTool[];
  [setting: string]: unknown;
}

/** Token counts. `input_tokens` includes the cached ones; `null` is a count that was not reported. */
export interface Usage {
  input_tokens: number | null;
  output_tokens: number | null;
  cached_tokens: number | null;
  reasoning_tokens: number | null;
}

/** What a model answered, in no vendor's dialect. */
export interface Reply {
  /** The reply's text alone, `<think>` tags included; empty for a silent tool call. */
  text: string;
  /** Reasoning that came apart from the text, and the name of the field that held it. */
  reasoning: { text: string; field: string } | null;
  tool_calls: ChatToolCall[];
  finish_reason: string | null;
  /** The model that the server says answered. */
  model: string | null;
  usage: Usage | null;
}

/** The text of a message's content, without images, thinking and other parts. */
export function contentText(content: unknown): string {
  if (typeof content === "string") return content;
  if (!Array.isArray(content)) return "";
  let text = "";
  for (const part of content) {
    if (typeof part === "string") text += part;
    else if (isRecord(part) && part.type === "text" && typeof part.text === "string") text += part.text;
  }
  return text;
}

/** The text of content that is a string or has exactly one text part. */
export function soleText(content: ChatMessage["content"]): string | undefined {
  if (!Array.isArray(content)) return content ?? undefined;
  const parts = content.filter((part) => part?.type === "text" || typeof part === "string");
  return parts.length === 1 && typeof parts[0]?.text === "string" ? parts[0].text : undefined;
}

/** Such content with another text in that place. */
export function withText(content: ChatMessage["content"], text: string): string | ContentPart[] {
  return Array.isArray(content) ? content.map((part) => (part?.type === "text" ? { ...part, text } : part)) : text;
}

export function toolName(tool: ChatTool): string {
  return tool.function?.name ?? (typeof tool.name === "string" ? tool.name : tool.type);
}

/** A call's arguments as data: none is `{}`, and text that is not JSON is `undefined`. */
export function parseArguments(text: string): Json | undefined {
  return text.trim() === "" ? {} : parseJson(text);
}

/** By convention, the id of a model that is a script starts so, and every report then says that it is one. */
export function isScriptedId(model: string | null): boolean {
  return model?.startsWith("scripted") === true;
}

export function isSystem({ role }: ChatMessage): boolean {
  return role === "system" || role === "developer";
}

/** The text of a request's system messages; null where it has none. */
export function systemPromptOf({ messages }: ChatRequest): string | null {
  const system = messages.filter(isSystem);
  return system.length > 0 ? system.map(({ content }) => contentText(content)).join("\n\n") : null;
}
