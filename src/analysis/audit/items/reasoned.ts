import { OMITTED } from "../../../trace/events.js";
import type { Run } from "../../../trace/run.js";
import { readReply, testedSteps } from "../../chain/reasoning.js";
import type { Flag, Outcome } from "../types.js";
import { LEFT_OUT, outcome, unseenSteps } from "./outcome.js";

/** Which decisions to use a tool have neither a stated nor a tested reason? */
export function reasoned(run: Run): Outcome {
  const tested = testedSteps(run);
  const flags: Flag[] = [];
  let unchecked = unseenSteps(run);
  for (const step of run.steps) {
    if (step.type !== "llm_decision" || step.error || tested.has(step.step) || readReply(step).reason) continue;
    const { reply, calls } = step;
    if (reply?.text === OMITTED || reply?.reasoning?.text === OMITTED) unchecked ??= LEFT_OUT;
    else if (calls.length > 0) {
      const tools = [...new Set(calls.map(({ tool }) => tool))].join(" and ");
      flags.push({ text: `The decision to call ${tools} has no stated or tested reason.`, step: step.step });
    }
  }
  return outcome(flags, unchecked);
}
