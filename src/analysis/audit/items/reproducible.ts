import { contentText } from "../../../trace/chat.js";
import { OMITTED } from "../../../trace/events.js";
import type { Json } from "../../../trace/json.js";
import { requestOf } from "../../../trace/request.js";
import type { Run } from "../../../trace/run.js";
import { answerOf } from "../../chain/reasoning.js";
import { hasPath, isRewarded, taskKeyOf } from "../../compare/digest.js";
import { firstDivergence } from "../../compare/divergence.js";
import { callsKey, type Turn, turnsOf } from "../../compare/turns.js";
import { leaves } from "../../evidence/tool-evidence.js";
import { groupBy } from "../../group-by.js";
import { plainText } from "../../text-pattern.js";
import type { Outcome } from "../types.js";
import { LEFT_OUT, outcome, unseenSteps } from "./outcome.js";

/** What is kept of a run. Arguments and the answer are fingerprints. */
export interface Repeat {
  /** Equal for repeats of one another. */
  key: string;
  turns: Turn[];
  answer: string;
  /** A word or a figure, which is either the same or another answer. */
  isBrief: boolean;
  passed: boolean | null;
  isHidden: boolean;
}

type Judge = (repeat: Repeat) => Outcome;

/** Several words, in a script with or without spaces. */
const PROSE = /\S\s+\S+\s+\S+\s+\S|[\u3400-\u9fff]{10}/;
const BRIEF = /^\s*(?:[!-~]{1,40}|\S{1,4})\s*$/;
const NOTEPAD = /^think(?:_tool|ing)?$/i;
const MAX_BRANCHES = 3;

/** Returns a function that says of any of these runs whether its repeats agree with it. A string is why a run has none. */
export function reproducibility(all: (Repeat | string)[]): (repeat: Repeat | string) => Outcome {
  const repeats = all.filter((repeat) => typeof repeat !== "string");
  const judges = new Map(groupBy(repeats, ({ key }) => key).map((group) => [group[0].key, judgeOf(group)]));
  return (repeat) => (typeof repeat === "string" ? outcome([], repeat) : (judges.get(repeat.key) as Judge)(repeat));
}

function whyNoRepeat(run: Run): string | undefined {
  if (run.replay_of || run.resume) return "A run that branches off or continues another is no repeat of its task.";
  const hasEnded = hasPath(run) && run.status !== "unfinished" && run.status !== "paused";
  return hasEnded ? unseenSteps(run) : "The run did not reach its end, so it cannot be compared with repeats.";
}

/** The same words, such as "yes", are another task in another conversation. */
function historyOf(run: Run): string[] {
  const first = run.task_id === null ? run.steps.find((step) => step.type === "llm_decision") : undefined;
  return (first && requestOf(run, first)?.request.messages.map(({ content }) => contentText(content))) ?? [];
}

/** The run as a repeat of its task, or why it is none. */
export function repeatOf(run: Run): Repeat | string {
  const apart = whyNoRepeat(run);
  if (apart) return apart;
  // One call a turn, since making calls together or one by one is the same behaviour.
  const turns = turnsOf(run).flatMap(({ step, calls }): Turn[] => {
    const acts = calls.filter(({ tool }) => !NOTEPAD.test(tool));
    const each = acts.map(({ tool, arguments: given }) => ({ step, calls: [{ tool, arguments: exactPart(given) }] }));
    return calls.length === 0 ? [{ step, calls }] : each;
  });
  const answer = answerOf(run) ?? "";
  return {
    key: fingerprint(JSON.stringify([taskKeyOf(run), run.model, run.harness, historyOf(run)])),
    turns,
    answer: fingerprint(plainText(answer)),
    isBrief: BRIEF.test(answer),
    passed: isRewarded(run),
    isHidden: answer === OMITTED || run.excluded.some((part) => part !== "prompts"),
  };
}

/** Free text is worded anew each time, so only the other arguments have to agree. */
function exactPart(given: Json): string {
  const exact = leaves(given).filter(([, value]) => typeof value !== "string" || !PROSE.test(value.slice(0, 200)));
  return fingerprint(JSON.stringify(exact));
}

function judgeOf(group: Repeat[]): Judge {
  if (group.length < 2) return () => outcome([], "No other run has the same task, model and harness.");
  const subject = `The ${group.length} runs of this task`;
  const flagged = (text: string, turn: Turn | undefined): Outcome => ({
    flags: [turn?.step ? { text, step: turn.step } : { text }],
  });
  const passes = group.filter(({ passed }) => passed).length;
  const isMixed = passes > 0 && group.some(({ passed }) => passed === false);
  const callSets = new Set(group.map(({ turns }) => fingerprint(turns.map(callsKey).sort().join())));
  const parting = callSets.size > 1 && firstDivergence(group.map(({ turns }) => turns));
  if (parting) {
    const ways = parting.branches.map(({ tools, runs }) => `${tools[0] ?? "no further call"} in ${runs.length}`);
    const how =
      parting.kind === "tools"
        ? `${ways.slice(0, MAX_BRANCHES).join(", ")}${ways.length > MAX_BRANCHES ? ", and others" : ""}`
        : `they call ${parting.branches[0]?.tools[0]} with different arguments`;
    const text = `${subject} part ways here (${how})${isMixed ? `, and only ${passes} succeeded` : ""}.`;
    return ({ turns }) => flagged(text, turns[parting.turn - 1]);
  }
  if (isMixed)
    return ({ turns }) => flagged(`${subject} make the same calls, but only ${passes} succeeded.`, turns.at(-1));
  if (group.some(({ isHidden }) => isHidden)) return () => outcome([], LEFT_OUT);
  const agree = new Set(group.map(({ answer }) => answer)).size === 1 || group.every(({ passed }) => passed !== null);
  if (agree) return () => ({ flags: [] });
  if (group.every(({ isBrief }) => isBrief))
    return ({ turns }) => flagged(`${subject} give different answers.`, turns.at(-1));
  return () =>
    outcome([], "The repeats make the same calls, but whether their differently worded answers agree takes a reader.");
}

/** 64 bits that tell texts apart. It proves nothing, so it need not be cryptographic. */
function fingerprint(text: string): string {
  let [a, b] = [0x811c9dc5, text.length];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    a = Math.imul(a ^ code, 0x01000193);
    b = Math.imul(b ^ (b >>> 15) ^ code, 0x5bd1e995);
  }
  return `${a.toString(36)} ${b.toString(36)}`;
}
