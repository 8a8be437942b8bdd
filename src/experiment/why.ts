import { readReply } from "../analysis/chain/reasoning.js";
import { redactRun } from "../analysis/redact-run.js";
import { rateOf } from "../analysis/statistics.js";
import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import { loadSettings } from "../settings/load-settings.js";
import { type ChatRequest, isScriptedId } from "../trace/chat.js";
import type { Finding, FoundCause } from "../trace/finding.js";
import type { Run } from "../trace/run.js";
import { type Hint, hintsFor } from "./context/hints.js";
import { type Piece, piecesOf, withoutPieces } from "./context/pieces.js";
import { type Action, actionOf, choicesOf } from "./sampling/action.js";
import { patternTest, sameAs } from "./sampling/same-decision.js";
import { type ExperimentOptions, type Question, Sampler } from "./sampling/sampler.js";
import { findCauses } from "./search/find-causes.js";
import type { Cause, Probe } from "./search/types.js";
import { questionFor, subjectOf } from "./subject.js";
import { targetFor } from "./target.js";

export interface WhyOptions extends ExperimentOptions {
  /** Default: the agent's last decision. */
  step?: number;
  /** Text or a regular expression that the answer or the call must hold to count as the same decision. */
  match?: string;
  /** A key from the settings. Default: the candidate whose id is the recorded model. */
  model?: string;
  /** The most samples to take. */
  budget?: number;
}

export const DEFAULT_BUDGET = 250;
const HALF_BASELINE = 2;

interface Miss {
  removed: readonly number[];
  action: Action;
}

/** Finds the smallest pieces of context that cause a decision, by asking the model again without them. */
export async function why(given: Run, options: WhyOptions = {}): Promise<Finding> {
  const { match, budget = DEFAULT_BUDGET } = options;
  const settings = loadSettings(options);
  const run = redactRun(given, { settings });
  const { step, reply, request, notes } = subjectOf(run, options.step);
  const target = targetFor(settings, step.model, options.model);
  const sampler = new Sampler(run, `why ${step.step} ${target.id}`, settings, options);
  const recorded = sampler.redacted(actionOf(reply));
  if (match !== undefined && (match === "" || !patternTest(match).holds(recorded))) {
    const fix = "Give text from its answer or call, or choose another step with --step.";
    throw new DecisionTracerError({
      code: "no_match",
      problem: `The reply at step ${step.step} does not match "${match}".`,
      fix,
    });
  }
  const question = questionFor(run, request, target);
  const pieces = piecesOf(run, step, question.request);
  const stated_reason = readReply(step).reason?.text ?? null;
  const hints = hintsFor(pieces, recorded, stated_reason);

  await sampler.announce([question], budget, reply.usage);
  const baseline = match === undefined ? await baselineOf(sampler, question, recorded, budget) : [];
  const test = match === undefined ? sameAs(recorded, baseline) : patternTest(match);
  const misses: Miss[] = [];
  async function sample({ removed, filler, phase }: Probe): Promise<boolean> {
    const gone = removed.flatMap((index) => pieces[index] ?? []);
    const action = await sampler.sample({ target, request: withoutPieces(question.request, gone, filler) });
    const holds = test.holds(action);
    if (!holds && phase === "confirm") misses.push({ removed, action });
    return holds;
  }
  const result = await findCauses({ pieces: hints, baseline: baseline.map(test.holds), sample, budget });
  if (result.reason === "stopped" && !sampler.error) throw result.error;

  const finding: Finding = {
    trace_id: run.trace_id,
    step: step.step,
    timestamp: Date.now() / 1000,
    model: target.id,
    scripted: isScriptedId(target.id),
    decision: test.description,
    match: match ?? null,
    stated_reason,
    // Where what the answer says went untested, it may well have a cause.
    verdict: result.verdict === "no_cause" && test.note ? "inconclusive" : result.verdict,
    reason: result.reason,
    causes: result.causes.map((cause) => foundCause(cause, pieces, hints, misses)),
    pieces: pieces.length,
    full: rateOf(result.full),
    emptied: rateOf(result.emptied),
    ...(await sampler.spent()),
    notes: [...notes, ...(test.note ? [test.note] : []), ...caveats(question.request, step.model)],
    error: sampler.error,
  };
  const safe = sampler.redacted(finding);
  const isCutShort = result.reason === "stopped" || result.reason === "budget";
  sampler.notebook.close(!isCutShort, isCutShort && result.causes.length === 0 ? undefined : safe);
  return safe;
}

/** Shows how much of the decision the model repeats. If the first half repeats it all, the rest cannot change that. */
async function baselineOf(sampler: Sampler, question: Question, recorded: Action, budget: number): Promise<Action[]> {
  const first = await sampler.samples(question, Math.min(HALF_BASELINE, budget));
  if (first.every(sameAs(recorded, []).holds)) return first;
  return [...first, ...(await sampler.samples(question, Math.min(HALF_BASELINE, budget - first.length)))];
}

function foundCause(cause: Cause, pieces: Piece[], hints: Hint[], misses: Miss[]): FoundCause {
  const own = cause.pieces.flatMap((index) => {
    const found = pieces[index]?.found;
    return found ? { ...found, supplies: hints[index]?.supplies } : [];
  });
  const lacking = misses.filter(({ removed }) => cause.pieces.some((index) => removed.includes(index)));
  return {
    text: own.map(({ text }) => text).join("\n"),
    pieces: own,
    with: rateOf(cause.with),
    without: rateOf(cause.without),
    absent: cause.absent.flatMap((index) => pieces[index]?.found.text ?? []),
    instead: choicesOf(lacking.map(({ action }) => action)),
  };
}

function caveats(request: ChatRequest, recordedModel: string | null): string[] {
  const isSealed = request.messages.some((message) => message.reasoning_details ?? message.thinking_blocks);
  return [
    request.model !== recordedModel &&
      `This tests ${request.model}; the run's own model was ${recordedModel ?? "not recorded"}.`,
    (request.temperature === 0 || request.seed !== undefined) &&
      "The run used temperature 0 or a seed, so repeats are not independent and the intervals overstate what is known of other wordings.",
    isSealed && "Signed reasoning from earlier turns cannot be edited, and may have kept removed text alive.",
  ].filter((note) => typeof note === "string");
}
