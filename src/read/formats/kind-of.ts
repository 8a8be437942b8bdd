import { isRecord, type JsonObject } from "../../trace/json.js";
import type { Run } from "../../trace/run.js";

/** Which kind of input an object belongs to, or null. One file may hold several kinds. */
export function kindOf(record: JsonObject): Run["source"] | null {
  if (typeof record.event === "string" && "payload" in record && "step" in record) {
    return "trace_id" in record || "hash" in record ? "trace" : "basic";
  }
  const { messages } = record;
  return Array.isArray(messages) && messages.some((entry) => isRecord(entry) && "role" in entry) ? "messages" : null;
}
