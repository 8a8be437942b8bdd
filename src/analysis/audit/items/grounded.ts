import { OMITTED } from "../../../trace/events.js";
import type { DecisionStep, Run, ToolStep } from "../../../trace/run.js";
import { readReply } from "../../chain/reasoning.js";
import { contextOf } from "../../context/passages.js";
import { looksLikeIdentifier, madeUp, variants } from "../../evidence/made-up.js";
import { sourceFinder } from "../../evidence/source-finder.js";
import { toolEvidence } from "../../evidence/tool-evidence.js";
import type { Flag, Outcome } from "../types.js";
import { LEFT_OUT, outcome, unseenSteps } from "./outcome.js";
import { hasFailed } from "./tool-failure.js";

const GAP = "Part of what the model saw is not in the trace, so a value's source is unknown.";
// Code and examples are composed, and a web address is no path.
const COMPOSED =
  /```[^`]*```|https?:\/\/\S+|(?:\be\.g\.|\bfor example|\b(?:example|format)\W{0,3}:|\bsuch as|(?<!\b(?:would|you|'d) )\blike(?= \W{0,3}\S*\d)|例如|比如|格式)[^\n)）。]{0,120}/gi;
const PLACEHOLDER = /(?<!\d)0{5,}$|x{4}|\.\.\.|^(?:you|your\w*|name|user)@/i;
const PATH = /^[\w.-]*(?:\/[\w.-]+)*\/[\w-][\w.-]*\.[a-z]{1,5}$/;
const MAX_WORD = 300;

/** Did identifiers and paths, in arguments and in what the user was told, come from the context? */
export function grounded(run: Run): Outcome {
  const finder = sourceFinder(contextOf(run));
  const flags: Flag[] = [];
  // Each value is flagged once. One that a tool has accepted, such as a new file's name, exists from then on.
  const settled = new Set<string>();
  let unchecked = unseenSteps(run);

  function checkCall(step: ToolStep): void {
    for (const { argument, value, source, made_up } of toolEvidence(run, step, finder)) {
      if (value === OMITTED) unchecked ??= LEFT_OUT;
      const key = argument.replace(/(?:\[\d+\])+$/, "").replace(/^.*\./, "");
      if (source?.kind === "unknown" && madeUp(step, key, value, () => false)) unchecked ??= GAP;
      if (made_up && !settled.has(String(value))) {
        const text = `The ${made_up} "${value}", given to ${step.tool} as ${argument}, stood nowhere in what the model had seen.`;
        flags.push({ text, step: step.step });
      }
      if (made_up || !hasFailed(step)) settled.add(String(value));
    }
  }

  function checkAnswer(step: DecisionStep): void {
    const { said } = readReply(step);
    if (said === OMITTED) unchecked ??= LEFT_OUT;
    const stood = (text: string): boolean => finder.find(step, text) !== null;
    for (const word of wordsIn(said)) {
      const kind = PATH.test(word) ? "path" : looksLikeIdentifier(word) ? "identifier" : null;
      if (!kind || settled.has(word) || stood(word)) continue;
      const parts = word.split(kind === "path" ? "/" : "-").filter((part) => /\w/.test(part));
      if (parts.every(stood) || variants(word).some(stood)) continue;
      settled.add(word);
      const text = `The answer names the ${kind} "${word}", which stood nowhere in what the model had seen.`;
      if (finder.gapIn(step)) unchecked ??= GAP;
      else flags.push({ text, step: step.step });
    }
  }

  for (const step of run.steps) {
    if (step.type === "tool_call") {
      if (step.decision_step !== null) checkCall(step);
    } else if (step.inside_step === null && step.calls.length === 0 && !step.error) checkAnswer(step);
  }
  return outcome(flags, unchecked);
}

function wordsIn(answer: string): Set<string> {
  const words = answer.replace(COMPOSED, " ").match(/[\w#@./+-]+/g) ?? [];
  const short = words
    .filter(({ length }) => length <= MAX_WORD)
    .filter((word) => !PLACEHOLDER.test(word.replace(/\.$/, "")));
  return new Set(short.map((word) => word.replace(/^[_+-]+|[_./+-]+$/g, "")));
}
