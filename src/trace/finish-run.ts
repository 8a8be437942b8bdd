import { contentText, systemPromptOf } from "./chat.js";
import type { RunHeader } from "./events.js";
import { EXECUTOR_ONLY, MODEL_ONLY } from "./notes.js";
import { leadingDecision, modelOf } from "./outline.js";
import { MISSING_MESSAGE, requestOf } from "./request.js";
import type { DecisionStep, Run, RunNote } from "./run.js";

export interface FoldFacts {
  header: RunHeader | null;
  lossReason: string | null;
  lostElsewhere: number;
}

/** Fills in what only the whole of a run shows: its harness, its labels and its caveats. */
export function finishRun(run: Run, facts: FoldFacts): Run {
  const decisions = run.steps.filter((step) => step.type === "llm_decision");
  adoptHarness(run);
  const { task_id, trial, reward } = run.metadata;
  if (typeof task_id === "string" || typeof task_id === "number") run.task_id = String(task_id);
  if (typeof trial === "number") run.trial = trial;
  if (typeof reward === "number") run.reward = reward;
  run.notes = [...partialNotes(run, decisions, facts.header), ...lossNotes(run, facts)];
  return run;
}

/** Takes the model, prompt and tools from the first request, where the run did not state them. */
export function adoptHarness(run: Run): void {
  const decisions = run.steps.filter((step) => step.type === "llm_decision");
  const first = leadingDecision(decisions);
  const request = first && requestOf(run, first)?.request;
  if (!request) return;
  // A resumed or streamed run does not begin with its task.
  const asked = request.messages.findLast(({ role }) => role === "user")?.content;
  if (asked !== MISSING_MESSAGE.content) run.task ??= contentText(asked) || null;
  run.model ??= modelOf(first);
  run.harness.tools ??= request.tools ?? null;
  run.harness.system_prompt ??= systemPromptOf(request);
}

function partialNotes(run: Run, decisions: DecisionStep[], header: RunHeader | null): RunNote[] {
  const choseTool = decisions.some((step) => step.calls.length > 0);
  const hadResults = run.messages.some((entry) => entry?.message.role === "tool");
  if (header?.partial || (header?.root === "llm" && (choseTool || hadResults))) return [MODEL_ONLY];
  const blind = run.steps.every((step) => step.type === "llm_decision" && step.request === null);
  const isAgent = choseTool || header?.name === "AgentExecutor";
  return blind && isAgent && run.lost_events === 0 && run.status !== "unfinished" ? [EXECUTOR_ONLY] : [];
}

function lossNotes({ lost_events }: Run, { lossReason, lostElsewhere }: FoldFacts): RunNote[] {
  const notes: RunNote[] = [];
  if (lost_events > 0) {
    const why = lossReason
      ? `they could not be written (${lossReason}).`
      : "their lines are damaged or not in the files that were read. If the log was rotated, pass its folder.";
    notes.push({ code: "lost_events", text: `${lost_events} of this run's events are missing: ${why}` });
  }
  if (lostElsewhere > 0) {
    const text = `${lostElsewhere} events of earlier runs could not be written (${lossReason}).`;
    notes.push({ code: "other_runs_lost", text });
  }
  return notes;
}
