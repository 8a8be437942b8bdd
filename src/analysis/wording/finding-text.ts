// The words for a finding, shared by every report that shows one.
import type { Finding, FoundPiece, Rate, Spent } from "../../trace/finding.js";
import { count, dollars, percent, tokens } from "./units.js";

export function rateText({ hits, samples, low, high }: Rate): string {
  if (samples === 0) return "not sampled";
  return `${hits} of ${samples} (${Math.round(low * 100)} to ${percent(high)})`;
}

/** What a finding tested, where that is not simply the step's own model and decision. */
export function testedText({ match, model }: Finding, recordedModel: string | null): string {
  return `tested${match === null ? "" : ` for "${match}"`}${model === recordedModel ? "" : ` on ${model}`}`;
}

export function placeText({ kind, step, tool }: FoundPiece): string {
  if (kind === "tool_description") return `the description of ${tool}`;
  if (kind === "tool_result")
    return step === null ? "a tool result" : `the result of step ${step}${tool ? ` (${tool})` : ""}`;
  if (kind === "own_words") return `the model's own words${step === null ? "" : ` at step ${step}`}`;
  return { task: "the task", user: "a user message", system: "the system prompt" }[kind];
}

/** What follows a piece's place where it is a precondition as much as a cause. */
export function roleText({ supplies, kind }: FoundPiece): string {
  if (supplies) return `; it is the only source of ${supplies}, so the call needs it`;
  return kind === "task" ? "; without it the model was asked something else" : "";
}

/** Why there is no cause, or why there may be more. */
export function reasonText({ reason, full, emptied, causes }: Finding): string | null {
  const more = causes.length > 0 ? "There may be other causes: the" : "The";
  switch (reason) {
    case "not_reproduced":
      return `With the same context the decision came only ${full.hits} of ${full.samples} times, too seldom to trace. It may have been chance.`;
    case "no_gap":
      return `The decision came ${full.hits} of ${full.samples} times with the whole context, and ${emptied.hits} of ${emptied.samples} with its text taken out. It may follow the model itself, chance, or what cannot be taken out: the tools' names and earlier calls.`;
    case "not_confirmed":
      return `${more} context matters, but no further piece of it held up on fresh samples.`;
    case "budget":
      return `${more} budget ran out. With a larger --budget the search goes on from the samples it has.`;
    case "stopped":
      return `${more} experiment was stopped. The same command goes on from the samples it has.`;
    default:
      return null;
  }
}

export function spentText({ samples, reused_samples, failed_calls, usage, cost_usd }: Spent): string {
  return [
    count(samples, "sample") + (reused_samples > 0 ? ` (${reused_samples} from before)` : ""),
    failed_calls > 0 && `${count(failed_calls, "failed call")} not counted`,
    usage && tokens(usage),
    cost_usd === null ? "cost unknown" : dollars(cost_usd),
  ]
    .filter(Boolean)
    .join(" · ");
}
