// Chat data as other programs log it, brought to the OpenAI form.
import type { ChatToolCall, Reply } from "../../trace/chat.js";
import { isRecord, type Json, type JsonObject } from "../../trace/json.js";

export function textOf(value: unknown): string {
  return typeof value === "string" ? value : value === undefined || value === null ? "" : JSON.stringify(value);
}

export function stringOrNull(value: unknown): string | null {
  return typeof value === "string" && value !== "" ? value : null;
}

/** Takes calls with or without the `function` wrapper, and arguments as text or as data. */
export function toolCallsOf(calls: unknown): ChatToolCall[] {
  if (!Array.isArray(calls)) return [];
  return calls.filter(isRecord).map((call) => {
    const wrapped = isRecord(call.function) ? call.function : undefined;
    const { name, arguments: given, args } = wrapped ?? call;
    const fields = { name: textOf(name), arguments: textOf(given ?? args) };
    return { ...(wrapped && call), id: textOf(call.id), type: "function", function: fields };
  });
}

export function toolOf(tool: Json): Json {
  if (typeof tool === "string") return { type: "function", function: { name: tool } };
  if (!isRecord(tool)) return tool;
  const { type = "function", ...rest } = tool;
  return { type, ...(type === "function" && !("function" in rest) ? { function: rest } : rest) };
}

export function reasoningOf(message: Record<string, unknown>): Reply["reasoning"] {
  for (const field of ["reasoning_content", "reasoning", "thinking", "reasoning_details"]) {
    const text = thoughtText(message[field]);
    if (text) return { text, field };
  }
  const parts = Array.isArray(message.content) ? message.content : [];
  const text = thoughtText(parts.filter((part: JsonObject) => part?.type === "thinking" || part?.type === "reasoning"));
  return text ? { text, field: "thinking" } : null;
}

function thoughtText(value: unknown): string {
  if (Array.isArray(value)) return value.map(thoughtText).join("");
  if (isRecord(value)) return thoughtText(value.thinking ?? value.reasoning ?? value.text ?? value.summary);
  return typeof value === "string" ? value : "";
}
