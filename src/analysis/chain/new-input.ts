import type { DecisionStep, Run } from "../../trace/run.js";
import { without } from "../context/id-ranges.js";
import type { RunContext } from "../context/passages.js";
import { excerpt } from "./excerpt.js";
import type { ChainDecision, NewInput } from "./types.js";

/** What a decision saw that the same agent's `previous` one did not, apart from its own last reply. */
export function newInput(
  { run, additions, passages }: RunContext,
  { request }: DecisionStep,
  previous: DecisionStep | undefined,
): Pick<ChainDecision, "input_summary" | "new_input" | "dropped_messages"> {
  if (!request) return { input_summary: "Not recorded", new_input: null, dropped_messages: 0 };
  const before = previous?.request?.messages ?? [];
  const added = without(request.messages, before);
  const gone = without(before, request.messages);
  const continued = new Set(added.map((id) => additions[id]?.base));
  const fresh = added.flatMap((id) => {
    const all = passages[id] ?? [];
    const results = all.filter(({ kind, step }) => kind === "tool_result" && (step ?? 0) > (previous?.step ?? 0));
    // A text prompt that is stored whole repeats all that came before.
    if (!previous || all.length < 2 || results.length === 0) return all;
    if (additions[id]?.base === null) continued.add(gone.at(-1));
    return results;
  });
  const new_input = fresh
    .filter(({ kind, message }, index) => kind !== "system" || fresh[index - 2]?.message !== message)
    .map(({ kind, step, text }) => ({ kind, step, excerpt: excerpt(text) }));
  const told = new_input.filter(({ kind }) => kind !== "system");
  const parts = (told.length > 0 ? told : new_input).map((input) => `${labelOf(run, input)}: ${input.excerpt}`);
  return {
    input_summary: excerpt(parts.join(" | "), 480) || "Nothing new",
    new_input,
    dropped_messages: gone.filter((id) => !continued.has(id)).length,
  };
}

function labelOf(run: Run, { kind, step }: NewInput): string {
  if (kind !== "tool_result") return { task: "Task", user: "User", system: "System prompt" }[kind];
  const from = step === null ? undefined : run.steps[step - 1];
  return from?.type === "tool_call" ? `Result of step ${step} (${from.tool})` : "Tool result";
}
