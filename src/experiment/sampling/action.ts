import { excerpt } from "../../analysis/chain/excerpt.js";
import { readReply } from "../../analysis/chain/reasoning.js";
import type { Reply } from "../../trace/chat.js";
import type { Choice } from "../../trace/finding.js";
import { callsOf } from "../../trace/new-run.js";
import type { Call } from "../../trace/run.js";
import { sentencesIn } from "../context/sentences.js";

/** What a reply did, apart from its reasons. */
export interface Action {
  calls: Pick<Call, "tool" | "arguments">[];
  said: string;
}

const MAX_CHOICES = 5;

/** A recorded step is read as a sampled reply would be, so that the two compare. */
export function actionOf(reply: Reply): Action {
  const calls = callsOf(reply);
  return {
    calls: calls.map(({ tool, arguments: given }) => ({ tool, arguments: given })),
    said: readReply({ reply, calls }).said,
  };
}

export function callsText({ calls }: Pick<Action, "calls">): string {
  return calls
    .map(({ tool, arguments: given }) => `${tool} ${typeof given === "string" ? given : JSON.stringify(given)}`)
    .join(", ");
}

export function firstSentence(text: string): string {
  const [span] = sentencesIn(text.slice(0, 2000));
  return span ? text.slice(span.start, span.end).trim() : text;
}

export function actionText(action: Action): string {
  return action.calls.length > 0
    ? `called ${excerpt(callsText(action), 160)}`
    : `answered "${excerpt(firstSentence(action.said), 160)}"`;
}

/** The commonest actions with their counts, and the rest as one. */
export function choicesOf(actions: Action[]): Choice[] {
  const counts = new Map<string, number>();
  for (const text of actions.map(actionText)) counts.set(text, (counts.get(text) ?? 0) + 1);
  const all = [...counts].map(([action, count]) => ({ action, count })).sort((a, b) => b.count - a.count);
  if (all.length <= MAX_CHOICES) return all;
  const rest = all.splice(MAX_CHOICES - 1);
  return [
    ...all,
    { action: `did one of ${rest.length} other things`, count: rest.reduce((sum, { count }) => sum + count, 0) },
  ];
}
