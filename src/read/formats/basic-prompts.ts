import type { ChatMessage } from "../../trace/chat.js";
import type { IdRange } from "../../trace/events.js";
import { isRecord, type Json, type JsonObject } from "../../trace/json.js";
import { pushId } from "../../trace/ranges.js";
import type { RecordedRequest, Run } from "../../trace/run.js";
import { chatMessage } from "./chat-shapes.js";
import { textOf, toolCallsOf } from "./loose-chat.js";

const ROLES = new Map([
  ["human", "user"],
  ["ai", "assistant"],
]);

/** Pools the prompts of a basic run, which repeats the whole of each one. */
export class BasicPrompts {
  readonly #run: Run;
  readonly #ids = new Map<string, number>();
  /** The steps whose text no message has carried yet. */
  readonly #said: { text: string; step: number; role: string }[] = [];
  #last: { id: number; text: string } | undefined;

  constructor(run: Run) {
    this.#run = run;
  }

  /** Notes a reply or a result that a later message may carry. */
  said(role: "assistant" | "tool", text: string, step: number): void {
    this.#said.push({ text, step, role });
  }

  /** The request in an `llm_start`, or null where it has none. */
  request({ prompts, prompt, messages }: JsonObject): RecordedRequest | null {
    const given = prompts ?? prompt ?? messages;
    const first = Array.isArray(given) ? given[0] : given;
    const ids: IdRange[] = [];
    if (typeof first === "string") pushId(ids, this.#text(first));
    else for (const entry of [Array.isArray(first) ? first : (given ?? [])].flat()) pushId(ids, this.#message(entry));
    this.#said.length = 0;
    return ids.length > 0 ? { exact: false, messages: ids, tools: null, params: {}, altered: [] } : null;
  }

  #text(text: string): number {
    const last = this.#last;
    if (last?.text === text) return last.id;
    const keep = last ? sharedStart(last.text, text) : 0;
    // Prompts from different templates share a few words by chance.
    const grown = last && keep > 0 && keep >= last.text.length / 2 ? { id: last.id, keep } : null;
    const message = { role: "user", content: text };
    const id = this.#run.messages.push({ message, step: null, extends: grown, altered: [] }) - 1;
    this.#last = { id, text };
    return id;
  }

  #message(entry: Json): number {
    const key = JSON.stringify(entry);
    const known = this.#ids.get(key);
    if (known !== undefined) return known;
    const message = messageOf(entry);
    const at = this.#said.findIndex(({ role, text }) => role === message.role && text === (message.content ?? ""));
    const step = at < 0 ? null : (this.#said.splice(at, 1)[0]?.step ?? null);
    const id = this.#run.messages.push({ message, step, extends: null, altered: [] }) - 1;
    this.#ids.set(key, id);
    return id;
  }
}

function messageOf(entry: Json): ChatMessage {
  const { role, type, content, tool_calls, tool_call_id } = isRecord(entry) ? entry : ({} as JsonObject);
  const name = textOf(role ?? type);
  const calls = toolCallsOf(tool_calls);
  const message = {
    role: ROLES.get(name) ?? name,
    content,
    ...(calls.length > 0 && { tool_calls: calls }),
    ...(tool_call_id ? { tool_call_id } : {}),
  };
  return name && !chatMessage(message) ? (message as ChatMessage) : { role: "user", content: textOf(entry) };
}

function sharedStart(a: string, b: string): number {
  if (b.startsWith(a)) return a.length;
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}
