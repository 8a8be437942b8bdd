import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import { messageOf } from "../../errors/message-of.js";
import type { RunEnd } from "../../record/run-recorder.js";
import type { StepRecorder } from "../../record/step-recorder.js";
import { parseArguments } from "../../trace/chat.js";
import type { RunStatus } from "../../trace/events.js";

// LangChain ends these runs with an ordinary-looking answer that no model wrote.
const LIMIT_NOTICE =
  /^(?:Agent stopped due to|Model call limits? exceeded|Sorry, need more steps|[^\n]{0,100}[Tt]ool call limit)/;
const REFUSED_AT_LIMIT = /^Tool call limit exceeded\. Do not /;
const FAILURE_NOTICE = /^Model call failed after/;

export function statusOfError(error: unknown): RunStatus {
  const { name } = Object(error);
  if (isBubbleUp(error)) return "paused";
  if (DecisionTracerError.find(error)?.code === "step_limit") return "step_limit";
  if (name === "GraphRecursionError" || /CallLimit\w*Error$/.test(name)) return "step_limit";
  return /Abort|^TimeoutError$/.test(name) || /^Abort(?:ed|Error)?$/.test(messageOf(error)) ? "aborted" : "error";
}

/** How a run that returned really went. */
export function outcomeOf(steps: StepRecorder, output: unknown): Pick<RunEnd, "status" | "error"> {
  const { last } = steps;
  const notice = typeof output === "string" && steps.run.originOf(output) === "mixed" ? output : "";
  const endsOnRefusal = typeof output === "string" && output !== last?.reply?.text && REFUSED_AT_LIMIT.test(output);
  if (endsOnRefusal || LIMIT_NOTICE.test(notice)) return { status: "step_limit" };
  if (last && !last.reply && (!output || FAILURE_NOTICE.test(notice))) return { status: "error", error: last.error };
  const malformed = steps.notBegun.find(
    ({ id, input }) => last?.reply?.tool_calls.some((call) => call.id === id) && parseArguments(input) === undefined,
  );
  if (!malformed) return { status: "ok" };
  const error = new DecisionTracerError({
    code: "malformed_arguments",
    problem: `The run ended on a call of ${malformed.tool} whose arguments are not JSON, so the tool never ran.`,
    fix: "Raise the model's token limit if the reply was cut off, or try again.",
  });
  return { status: "error", error };
}

/** LangGraph pauses, drains and hands off to a parent graph by throwing. */
export function isBubbleUp(error: unknown): boolean {
  return Object(error).is_bubble_up === true;
}
