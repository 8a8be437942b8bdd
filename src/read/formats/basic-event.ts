// One line of the basic format, whose payloads differ from one small handler to the next.

import { contentText, type Reply } from "../../trace/chat.js";
import { reasoningIn } from "../../trace/dialects/reasoning.js";
import { readUsage } from "../../trace/dialects/usage.js";
import { isRecord, type Json, type JsonObject, parseJson } from "../../trace/json.js";
import { stringOrNull, textOf, toolCallsOf } from "./loose-chat.js";
import { reprToJson } from "./python-repr.js";
import { count, faultOf, object, string } from "./shape.js";
import { secondsOf } from "./time.js";

export interface BasicEvent {
  step: number;
  time: number | null;
  name: string;
  payload: JsonObject;
}

const SHAPE = object({ step: count, event: string, payload: object({}) });

/** The event, or why the object is none. */
export function basicEvent(record: JsonObject): BasicEvent | string {
  return (
    faultOf(SHAPE, record) ?? {
      step: record.step as number,
      time: secondsOf(record.timestamp),
      name: (record.event as string).replace(/^on_/, "").replace("chat_model_", "llm_"),
      payload: record.payload as JsonObject,
    }
  );
}

/** A chain's inputs or outputs, which some handlers pass through `str()` or `json.dumps`. */
export function dataOf(value: Json | undefined): Json | undefined {
  if (typeof value !== "string" || !value.startsWith("{")) return value;
  return parseJson(reprToJson(value)) ?? value;
}

export function taskOf({ inputs, input }: JsonObject): string | null {
  return mainText(dataOf(inputs ?? input), ["input", "question", "query", "task"]);
}

export function answerOf({ outputs, output, return_values }: JsonObject): string | null {
  return mainText(dataOf(outputs ?? output ?? return_values), ["output", "answer", "result", "text"]);
}

function mainText(data: Json | undefined, keys: string[]): string | null {
  if (!isRecord(data)) return textOf(data) || null;
  const values = Object.values(data);
  const main = keys.map((key) => data[key]).find(Boolean) ?? (values.length === 1 ? values[0] : undefined);
  const last = Array.isArray(main) ? main.at(-1) : undefined;
  if (isRecord(last) && "content" in last) return contentText(last.content);
  return values.length === 0 ? null : textOf(main ?? data);
}

/** Generations are strings, lists of them, or dumps of LangChain's `Generation`. Null where none was logged. */
export function replyOf(payload: JsonObject): Reply | null {
  let first = payload.generations ?? payload.response ?? payload.text ?? payload.output;
  while (Array.isArray(first)) first = first[0];
  if (!isRecord(first) && typeof first !== "string") return null;
  const generation = isRecord(first) ? first : { text: first };
  const message = isRecord(generation.message) ? generation.message : generation;
  const extra = isRecord(message.additional_kwargs) ? message.additional_kwargs : message;
  const output = isRecord(payload.llm_output) ? payload.llm_output : payload;
  return {
    text: contentText(generation.text || message.content),
    reasoning: reasoningIn(extra),
    tool_calls: toolCallsOf(message.tool_calls ?? extra.tool_calls ?? payload.tool_calls),
    finish_reason: null,
    model: stringOrNull(output.model_name ?? output.model),
    usage: readUsage(output.token_usage ?? output.usage ?? message.usage_metadata),
  };
}
