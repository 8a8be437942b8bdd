// Chat data as other programs log it, brought to the OpenAI form.
import type { ChatToolCall } from "../../trace/chat.js";
import { isRecord, type Json } from "../../trace/json.js";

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
