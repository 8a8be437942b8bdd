import { redactRun } from "../analysis/redact-run.js";
import { fisherP, rateOf } from "../analysis/statistics.js";
import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import { loadSettings } from "../settings/load-settings.js";
import { isScriptedId } from "../trace/chat.js";
import type { RecordedError } from "../trace/events.js";
import type { Choice, Rate, Spent } from "../trace/finding.js";
import type { Run } from "../trace/run.js";
import { checkEdits, type Edits, editor, hasEdits } from "./edits.js";
import { type Action, actionOf, actionText, choicesOf } from "./sampling/action.js";
import { patternTest, sameAs } from "./sampling/same-decision.js";
import { type ExperimentOptions, type Question, Sampler } from "./sampling/sampler.js";
import { questionFor, subjectOf } from "./subject.js";
import { ownTarget, targetFor } from "./target.js";

export interface WhatifOptions extends ExperimentOptions, Edits {
  /** Default: the agent's last decision. */
  step?: number;
  /** Text or a regular expression that marks the decision of interest. */
  match?: string;
  /** Another model to ask, by its key in the settings. */
  model?: string;
  /** Samples on each side. */
  samples?: number;
}

export interface Arm {
  model: string;
  /** How often the decision came. */
  rate: Rate;
  choices: Choice[];
}

export interface WhatifResult extends Spent {
  trace_id: string;
  step: number;
  scripted: boolean;
  /** What the recorded reply did, and what counts as that decision. */
  recorded: string;
  decision: string;
  /** Null where only the model changes, and the recorded one is not in the settings. */
  before: Arm | null;
  after: Arm;
  /** Whether the two rates differ at the 5% level, by Fisher's exact test. Null where a side has no samples, or the decision never came. */
  changed: boolean | null;
  p_value: number | null;
  notes: string[];
  error: RecordedError | null;
}

export const DEFAULT_SAMPLES = 10;
export const SIGNIFICANT = 0.05;

/** Asks one step again, as it was and as changed, several times each. */
export async function whatif(given: Run, options: WhatifOptions): Promise<WhatifResult> {
  const { match, samples = DEFAULT_SAMPLES } = options;
  if (!hasEdits(options) && options.model === undefined) {
    const fix = "Give at least one of --drop, --replace, --result, --system, --describe and --model.";
    throw new DecisionTracerError({ code: "no_edit", problem: "Nothing is changed.", fix });
  }
  const settings = loadSettings(options);
  const run = redactRun(given, { settings });
  const { step, reply, request, notes } = subjectOf(run, options.step);
  checkEdits(run, options, request);
  const target = targetFor(settings, step.model, options.model);
  const earlier = ownTarget(settings, step.model) ?? (hasEdits(options) ? target : undefined);
  const before = earlier && questionFor(run, request, earlier);
  const after = questionFor(run, editor(run, options)(request), target);

  const sampler = new Sampler(run, `whatif ${step.step}`, settings, options);
  await sampler.announce(before ? [before, after] : [after], samples, reply.usage);
  const [was, now] = await Promise.all([
    before ? sampler.samples(before, samples) : [],
    sampler.samples(after, samples),
  ]);
  sampler.notebook.close(sampler.error === null);

  const recorded = sampler.redacted(actionOf(reply));
  const test = match === undefined ? sameAs(recorded, before ? was : now) : patternTest(match);
  const armOf = ({ target: { id } }: Question, actions: Action[]): Arm => ({
    model: id,
    rate: rateOf({ hits: actions.filter(test.holds).length, samples: actions.length }),
    choices: choicesOf(actions),
  });
  const arms = { before: before ? armOf(before, was) : null, after: armOf(after, now) };
  const isSampled = was.length > 0 && now.length > 0;
  const neverCame = isSampled && ![...was, ...now].some(test.holds);
  if (neverCame)
    notes.push("That decision came on neither side, so this says nothing about the change. Check --step and --match.");
  const p_value = arms.before && isSampled && !neverCame ? fisherP(arms.before.rate, arms.after.rate) : null;
  return {
    trace_id: run.trace_id,
    step: step.step,
    scripted: isScriptedId(target.id) || isScriptedId(earlier?.id ?? null),
    recorded: actionText(recorded),
    decision: test.description,
    ...arms,
    changed: p_value === null ? null : p_value < SIGNIFICANT,
    p_value,
    ...(await sampler.spent()),
    notes: test.note ? [...notes, test.note] : notes,
    error: sampler.error,
  };
}
