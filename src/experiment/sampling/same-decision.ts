// Free text differs in every sample, so "the same decision" is as much of the recorded one as the model repeats.
import { isDeepStrictEqual } from "node:util";
import { excerpt } from "../../analysis/chain/excerpt.js";
import { plainText, textPattern } from "../../analysis/text-pattern.js";
import { isRecord, type Json } from "../../trace/json.js";
import { type Action, callsText, firstSentence } from "./action.js";

export interface DecisionTest {
  description: string;
  holds(action: Action): boolean;
  /** Says where the test is weaker than a user would assume. */
  note?: string;
}

type Chosen = Action["calls"][number];

/** Whether the answer, or the calls and their arguments, hold the text or match it as a regular expression. */
export function patternTest(match: string): DecisionTest {
  const matches = textPattern(match);
  return {
    description: `a reply that matches "${match}"`,
    holds: (action) => matches(action.calls.length > 0 ? callsText(action) : action.said),
  };
}

/** `baseline` is fresh samples of the unchanged request. With none, nothing of the recorded decision is let go. */
export function sameAs(recorded: Action, baseline: Action[]): DecisionTest {
  return recorded.calls.length > 0 ? sameCalls(recorded.calls, baseline) : sameAnswer(recorded.said, baseline);
}

function sameCalls(recorded: Chosen[], baseline: Action[]): DecisionTest {
  const wanted = recorded.map(({ tool, arguments: given }) => {
    const peers = baseline.filter(({ calls }) => calls.some((call) => call.tool === tool));
    const repeated = fieldsOf(given).filter((field) => mostly(peers, (action) => makes(action, tool, [field])));
    return { tool, fields: repeated };
  });
  const steady = wanted.filter(({ tool, fields }) => mostly(baseline, (action) => makes(action, tool, fields)));
  const calls = steady.length > 0 ? steady : wanted.slice(0, 1);
  const texts = calls.map(({ tool, fields }) => {
    const values = fields.map(([name, value]) => `${name} = ${excerpt(JSON.stringify(value), 80)}`);
    return values.length > 0 ? `${tool} with ${values.join(", ")}` : `${tool}, with any arguments`;
  });
  return {
    description: `a call of ${[...new Set(texts)].join(" and of ")}`,
    holds: (action) => calls.every(({ tool, fields }) => makes(action, tool, fields)),
  };
}

function sameAnswer(said: string, baseline: Action[]): DecisionTest {
  const answers = baseline.filter(({ calls }) => calls.length === 0);
  for (const [part, words] of [
    [String, "the answer"],
    [firstSentence, "an answer that begins"],
  ] as const) {
    const wanted = plainText(part(said));
    const holds = (action: Action): boolean => action.calls.length === 0 && plainText(part(action.said)) === wanted;
    if (mostly(answers, holds)) return { description: `${words} "${excerpt(part(said), 120)}"`, holds };
  }
  return {
    description: "an answer rather than a tool call",
    holds: ({ calls }) => calls.length === 0,
    note: "The answer's wording varies, so what it says was not tested. Name what matters with --match.",
  };
}

function fieldsOf(given: Json): [string, Json][] {
  return isRecord(given) ? Object.entries(given) : [["input", given]];
}

function makes({ calls }: Action, tool: string, fields: [string, Json][]): boolean {
  return calls.some((call) => {
    const given = new Map(fieldsOf(call.arguments));
    return call.tool === tool && fields.every(([name, value]) => isDeepStrictEqual(given.get(name), value));
  });
}

function mostly(actions: Action[], holds: (action: Action) => boolean): boolean {
  return actions.filter(holds).length * 2 >= actions.length;
}
