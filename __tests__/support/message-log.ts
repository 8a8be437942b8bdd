import { join } from "node:path";
import { scratch } from "./scratch.js";

/** A run in a message log: a task, one call and its result, and an answer. */
export function oneCall({ task = "Go.", tool = "pay", args = {}, result = "ok", answer = "Done.", ...fields } = {}) {
  const call = { id: "1", type: "function", function: { name: tool, arguments: JSON.stringify(args) } };
  const messages = [
    { role: "user", content: task },
    { role: "assistant", tool_calls: [call] },
    { role: "tool", tool_call_id: "1", content: result },
    { role: "assistant", content: answer },
  ];
  return { model: "m", ...fields, messages };
}

export function logFile(...runs) {
  return join(scratch({ "log.jsonl": runs.map((run) => `${JSON.stringify(run)}\n`).join("") }), "log.jsonl");
}
