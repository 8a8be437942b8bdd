// A proxy sees no tool run. What a tool gave back stands in the next request, after the reply that asked for it.
import { isDeepStrictEqual } from "node:util";
import { type ChatMessage, type ChatToolCall, parseArguments, soleText } from "../../trace/chat.js";
import { beforeObservation, observationAfter, parseReact } from "../../trace/react-text.js";
import type { Call } from "./call.js";

/** The calls of a request's last assistant message, each with the result that follows it, if one does. */
export interface Echo {
  calls: ChatToolCall[];
  results: unknown[];
}

/** Some agents introduce their scratchpad with a sentence, once it holds something. */
const MAX_LEAD_IN = 200;
const BARE_OBSERVATION = /^\s*Observation[:：] ?/;

export function echoIn({ request: { messages }, replyAt }: Call): Echo {
  const calls = callsIn(messages[replyAt]);
  const told = messages.slice(replyAt + 1).filter(({ role }) => role === "tool" || role === "function");
  const results = calls.map(({ id }) => {
    const at = told.findIndex(({ tool_call_id }) => (tool_call_id ?? "") === id);
    const [message] = at < 0 ? [] : told.splice(at, 1);
    return message && (soleText(message.content) ?? message.content ?? "");
  });
  return { calls, results };
}

/** Clients write arguments anew, with other spacing or escapes. */
export function isSameCall({ function: a }: ChatToolCall, { function: b }: ChatToolCall): boolean {
  if (a.name !== b.name) return false;
  if (a.arguments === b.arguments) return true;
  const parsed = parseArguments(a.arguments);
  return parsed !== undefined && isDeepStrictEqual(parsed, parseArguments(b.arguments));
}

/**
 * What a text agent was told after `reply`, where that comes back as an assistant message: at its end, as CrewAI
 * has it, or in the next message. Null where the last assistant message is another reply.
 */
export function observationInMessages({ texts, replyAt }: Call, reply: string): string | null {
  const echoed = texts[replyAt];
  if (echoed === undefined) return null;
  const [said, asked] = [beforeObservation(echoed), beforeObservation(reply)];
  // CrewAI tidies a reply before it keeps it.
  const bare = (text: string): string => text.replace(/```|^\s*Thought[:：]|\s+/g, "");
  if (bare(said) !== bare(asked) && !isSameAction(said, asked)) return null;
  const next = texts[replyAt + 1]?.replace(BARE_OBSERVATION, "") ?? null;
  // A reply that comes back whole may hold an observation that the model made up.
  return echoed.trim() === reply.trim() ? next : (observationAfter(echoed, said) ?? next);
}

/** The same where the agent has one prompt, into which the reply and its observation have been put. */
export function observationInPrompt(before: string, now: string, reply: string): string | null {
  if (now.length <= before.length) return null;
  for (const said of new Set([reply.trim(), beforeObservation(reply).trim()])) {
    const at = now.lastIndexOf(said);
    if (at < 0) continue;
    // Whatever stood after the scratchpad still does.
    const head = now.slice(0, at).trimEnd();
    const tail = before.slice(head.length);
    const isGrown = before.startsWith(head)
      ? now.endsWith(tail.trim())
      : head.startsWith(before) && at - before.length < MAX_LEAD_IN;
    const end = tail.trim() ? now.length - tail.trimStart().length : now.length;
    if (isGrown) return observationAfter(now.slice(at, end).trimEnd(), said);
  }
  return null;
}

function isSameAction(a: string, b: string): boolean {
  const action = parseReact(a)?.action;
  return Boolean(action) && isDeepStrictEqual(action, parseReact(b)?.action);
}

function callsIn(message: ChatMessage | undefined): ChatToolCall[] {
  if (message?.tool_calls?.length) return message.tool_calls.map((call) => ({ ...call, id: call.id ?? "" }));
  const { name, arguments: input = "" } = Object(message?.function_call);
  const isLegacy = typeof name === "string" && typeof input === "string";
  return isLegacy ? [{ id: "", type: "function", function: { name, arguments: input } }] : [];
}
