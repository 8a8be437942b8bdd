// Records the real callback invocations of a batch, and plays them straight into a handler.
import { randomUUID } from "node:crypto";
import { BaseCallbackHandler } from "@langchain/core/callbacks/base";
import { getBufferString } from "@langchain/core/messages";
import { fileText } from "./workload.mjs";

const METHODS = ["ChainStart", "ChainEnd", "ChatModelStart", "LLMNewToken", "LLMEnd", "ToolStart", "ToolEnd"].map(
  (m) => `handle${m}`,
);
const UUID = /^[0-9a-f]{8}-[0-9a-f-]{27}$/;

export function recorder(tape) {
  const methods = METHODS.map((method) => [method, (...args) => void tape.push([method, args])]);
  return BaseCallbackHandler.fromMethods({ ...Object.fromEntries(methods), awaitHandlers: true });
}

/**
 * Copies a tape with new objects, ids and tool results, keeping which objects are shared.
 * Without this, a handler that caches by identity or content would get later replays free.
 */
export function freshCopy(tape) {
  const copies = new Map();
  const remember = (value, result) => copies.set(value, result).get(value);
  const copy = (value) => {
    if (copies.has(value)) return copies.get(value);
    if (typeof value === "string") {
      if (UUID.test(value)) return remember(value, Buffer.from(randomUUID()).toString());
      if (value.startsWith("# RESULT-"))
        return remember(value, fileText(value.split("\n", 1)[0], value.length, /[\u4e00-\u9fff]/.test(value)));
    }
    if (value === null || typeof value !== "object") return value;
    if (Array.isArray(value)) return remember(value, value.map(copy));
    const prototype = Object.getPrototypeOf(value);
    // Sets, signals and the like have internal state that cannot be copied; they carry no payload.
    if (prototype !== Object.prototype && !("lc_namespace" in value) && !("lg_name" in value)) return value;
    const result = remember(value, prototype === Object.prototype ? {} : Object.create(prototype));
    for (const key of Reflect.ownKeys(value)) result[key] = copy(value[key]);
    return result;
  };
  return copy(tape);
}

export async function play(tape, handler) {
  for (const [method, args] of tape) {
    if (handler[method]) await handler[method](...args);
    else if (method === "handleChatModelStart" && handler.handleLLMStart) {
      // The fallback LangChain applies to handlers that know nothing of chat models.
      await handler.handleLLMStart(args[0], [getBufferString(args[1][0])], ...args.slice(2));
    }
  }
}
