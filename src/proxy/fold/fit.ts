import type { ChatToolCall } from "../../trace/chat.js";
import type { Call } from "./call.js";
import { type Echo, isSameCall, observationInMessages, observationInPrompt } from "./results.js";

/** What is kept of a conversation's latest call, to know the next one by. */
export interface Trail {
  model: string | null;
  prints: string[];
  lastText: string;
  /** Null until a reply has come that asks for something. */
  reply: { text: string; tool_calls: ChatToolCall[] } | null;
}

export interface Fit {
  score: number;
  /** No other conversation can fit better. */
  isExact: boolean;
  /** In the order of the reply's calls. A call that got no result has `undefined`. */
  results: unknown[];
}

/** Unlike `call_0` or `functions.search:1`, which a server gives out in every conversation. */
const RANDOM_ID = /(?=[a-z]*\d|[a-z]+[A-Z])[A-Za-z\d]{8}/;
const SAME_IDS = 1e6;

export function isSameRequest(trail: Trail, call: Call): boolean {
  return trail.prints.length === call.prints.length && beginsWith(call, trail);
}

/** How well a call carries on from a trail, or null where it cannot. The best fit is the same history, untrimmed. */
export function fitOf(trail: Trail, call: Call, echo: Echo): Fit | null {
  const { reply } = trail;
  if (!reply) return null;
  const asked = reply.tool_calls;
  if (asked.length === 0) return textFit(trail, reply.text, call);
  if (echo.calls.length === 0) return null;
  const sharesId = asked.some((own) => echo.calls.some(({ id }) => id === own.id));
  // With other ids, only the very same history shows that it is this conversation.
  if (!sharesId && !beginsWith(call, trail) && asked.some(({ id }) => RANDOM_ID.test(id))) return null;

  // A client may leave calls out, give them ids of its own, or let a reviewer edit their arguments.
  const left = [...echo.calls.keys()];
  let sameIds = false;
  let isCertain = call.label !== undefined;
  const results = asked.map((own) => {
    const hasId = (at: number): boolean => own.id !== "" && echo.calls[at]?.id === own.id;
    const isAlike = (at: number): boolean => isSameCall(own, echo.calls[at] as ChatToolCall);
    const isRandom = RANDOM_ID.test(own.id);
    const at = left.find((at) => hasId(at) && (isRandom || isAlike(at))) ?? left.find(isAlike);
    if (at === undefined) return undefined;
    left.splice(left.indexOf(at), 1);
    sameIds ||= hasId(at);
    isCertain ||= hasId(at) && isRandom;
    return echo.results[at];
  });
  if (left.length === echo.calls.length) return null;
  const { score, isForeign } = history(trail, call, call.replyAt);
  if (isForeign && !isCertain) return null;
  return { score: score + (sameIds ? SAME_IDS : 0), isExact: sameIds && score === 0, results };
}

export function beginsWith(call: Call, { prints }: Trail): boolean {
  return prints.every((print, at) => print === call.prints[at]);
}

function textFit(trail: Trail, reply: string, call: Call): Fit | null {
  const last = call.prints.length - 1;
  const inPrompt =
    last === trail.prints.length - 1 ? observationInPrompt(trail.lastText, call.texts[last] ?? "", reply) : null;
  const observation = inPrompt ?? observationInMessages(call, reply);
  if (observation === null) return null;
  const { score, isForeign } = history(trail, call, inPrompt === null ? call.replyAt : last);
  return isForeign && call.label === undefined ? null : { score, isExact: score === 0, results: [observation] };
}

/** Compares a call's first `length` messages with the trail's. The score is 0 where they and the model are the same. */
function history(trail: Trail, call: Call, length: number): { score: number; isForeign: boolean } {
  const known = new Set(trail.prints);
  const added = call.request.messages.filter((_, at) => at < length && !known.has(call.prints[at] ?? ""));
  const dropped = Math.max(0, trail.prints.length - (length - added.length));
  const score = -(2 * added.length + dropped + (trail.model === call.request.model ? 0 : 1));
  // System prompts tell the time, and old results get cleared, but other words from the user are another conversation.
  return { score, isForeign: added.some(({ role }) => role === "user") };
}
