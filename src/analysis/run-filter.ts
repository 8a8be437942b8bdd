import { contentText } from "../trace/chat.js";
import type { RunStatus } from "../trace/events.js";
import type { Run } from "../trace/run.js";
import { additionsOf } from "./context/growing-prompts.js";
import { fold, haystackOf } from "./evidence/match.js";

/** A run must meet every condition that is given. */
export interface RunFilter {
  /** Part of the id of any model that it called. */
  model?: string;
  /** Any of these. */
  status?: RunStatus[];
  /** The name of a tool that it or a subagent chose. */
  tool?: string;
  tag?: string;
  taskId?: string;
  /** Text in the conversation, a call or an error, in any case. System prompts are not searched. */
  text?: string;
  /** Unix seconds. A run without a time does not match. */
  since?: number;
}

export function matchesFilter(run: Run, { model, status, tool, tag, taskId, text, since }: RunFilter): boolean {
  const models = [run.model, ...run.steps.map((step) => (step.type === "llm_decision" ? step.model : null))];
  const tools = run.steps.flatMap<{ tool: string }>((step) => (step.type === "llm_decision" ? step.calls : step));
  return (
    (model === undefined || models.some((id) => id !== null && fold(id).includes(fold(model)))) &&
    (status === undefined || status.includes(run.status)) &&
    (tool === undefined || tools.some((call) => call.tool === tool)) &&
    (tag === undefined || run.tags.includes(tag)) &&
    (taskId === undefined || run.task_id === taskId) &&
    (since === undefined || (run.started_at !== null && run.started_at >= since)) &&
    (text === undefined || mentions(run, fold(text)))
  );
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
