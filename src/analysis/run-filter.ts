import { contentText } from "../trace/chat.js";
import type { RunStatus } from "../trace/events.js";
import type { RunDetails, RunOutline } from "../trace/outline.js";
import type { Run, Step } from "../trace/run.js";
import { additionsOf } from "./context/growing-prompts.js";
import { fold, haystackOf } from "./evidence/match.js";

/** A run must meet every condition that is given. Of a list, any one will do. */
export interface RunFilter {
  /** Part of the id of any model that it called. */
  model?: string | string[];
  status?: RunStatus[];
  /** The name of a tool that it or a subagent chose. */
  tool?: string | string[];
  tag?: string | string[];
  taskId?: string | string[];
  /** Text in the conversation, a call or an error, in any case. System prompts are not searched. */
  text?: string;
  /** Unix seconds. A run without a time does not match. */
  since?: number;
}

export function matchesFilter(run: Run, filter: RunFilter): boolean {
  const { tool, text } = filter;
  const chose = (step: Step, name: string): boolean =>
    step.type === "llm_decision" ? step.calls.some((call) => call.tool === name) : step.tool === name;
  return (
    outlineMatches(run, run, filter) &&
    meets(tool, (name) => run.steps.some((step) => chose(step, name))) &&
    (text === undefined || mentions(run, fold(text)))
  );
}

/** How much of a run it takes to tell whether it matches. */
export function needsOf({ tool, tag, taskId, text }: RunFilter): "outline" | "details" | "run" {
  if ((tool ?? text) !== undefined) return "run";
  return (tag ?? taskId) === undefined ? "outline" : "details";
}

/** The conditions that need less than the whole run. */
export function outlineMatches(run: RunOutline, details: RunDetails | undefined, filter: RunFilter): boolean {
  const { model, status, since, tag, taskId } = filter;
  return (
    meets(tag, (name) => details?.tags.includes(name) === true) &&
    meets(taskId, (id) => details?.task_id === id) &&
    (status === undefined || status.includes(run.status)) &&
    (since === undefined || (run.started_at !== null && run.started_at >= since)) &&
    meets(model, (part) => called(run, fold(part)))
  );
}

function meets(wanted: string | string[] | undefined, test: (one: string) => boolean): boolean {
  return wanted === undefined || (typeof wanted === "string" ? test(wanted) : wanted.some(test));
}

function called({ model, steps }: RunOutline, wanted: string): boolean {
  const models = new Set([model, ...steps.map((step) => (step.type === "llm_decision" ? step.model : null))]);
  return [...models].some((id) => id !== null && fold(id).includes(wanted));
}

function mentions(run: Run, wanted: string): boolean {
  const fromUsers = additionsOf(run).map((added, id) => (run.messages[id]?.message.role === "user" ? added?.text : ""));
  const fromSteps = run.steps.flatMap((step) => [
    step.error?.message,
    ...(step.type === "tool_call" ? [step.input, step.output] : [step.reply?.text, step.reply?.reasoning?.text]),
  ]);
  return [run.task, run.final_output, run.error?.message, ...fromUsers, ...fromSteps].some((text) => {
    const { folded, unescaped } = haystackOf(contentText(text), 1);
    return folded.includes(wanted) || unescaped?.folded.includes(wanted);
  });
}
