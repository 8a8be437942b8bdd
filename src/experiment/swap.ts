import { firstDivergence } from "../analysis/compare/divergence.js";
import { sortedCalls, toolsKey, turnsOf } from "../analysis/compare/turns.js";
import { redactRun } from "../analysis/redact-run.js";
import { fisherP, rateOf } from "../analysis/statistics.js";
import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import { loadSettings } from "../settings/load-settings.js";
import type { ResolvedModel } from "../settings/resolve-model.js";
import { type ChatRequest, contentText, isScriptedId } from "../trace/chat.js";
import type { RecordedError } from "../trace/events.js";
import type { Rate, Spent } from "../trace/finding.js";
import type { Run } from "../trace/run.js";
import { type Action, actionOf, actionText } from "./sampling/action.js";
import { patternTest, sameAs } from "./sampling/same-decision.js";
import { type ExperimentOptions, Sampler } from "./sampling/sampler.js";
import { sum } from "./search/evidence.js";
import type { Tally } from "./search/types.js";
import { questionFor, type Subject, subjectOf } from "./subject.js";
import { targetFor } from "./target.js";
import { DEFAULT_SAMPLES, SIGNIFICANT } from "./whatif.js";

export interface SwapOptions extends ExperimentOptions {
  /** Samples for each model in each context. */
  samples?: number;
  /** Where only the answers differ: what marks the first run's answer. */
  match?: string;
}

interface SwapSide {
  trace_id: string;
  step: number;
  model: string;
  action: string;
}

export interface SwapResult extends Spent {
  /** What the difference follows. */
  verdict: "model" | "context" | "both" | "chance" | "inconclusive";
  sides: [SwapSide, SwapSide];
  scripted: boolean;
  /** How often each model, in each side's context, did what the first run did. A shared context is side 0's. */
  cells: { model: string; context: number; rate: Rate }[];
  p_model: number | null;
  p_context: number | null;
  error: RecordedError | null;
}

type Side = Subject & { run: Run; target: ResolvedModel; action: Action };

/** Puts each run's model in the other's place at their first divergence, and says what the difference follows. */
export async function swapModels(first: Run, second: Run, options: SwapOptions = {}): Promise<SwapResult> {
  const { samples = DEFAULT_SAMPLES, match } = options;
  const settings = loadSettings(options);
  const split = firstDivergence([turnsOf(first), turnsOf(second)]);
  const sideOf = (run: Run): Side => {
    const step = turnsOf(run).at(split ? split.turn - 1 : -1)?.step;
    if (step == null) {
      const problem = `Run ${run.trace_id} stopped there without a decision, so there is none to ask again.`;
      throw new DecisionTracerError({ code: "not_repeatable", problem, fix: "Name two other runs with --run ID,ID." });
    }
    const subject = subjectOf(run, step);
    return { run, ...subject, target: targetFor(settings, subject.step.model), action: actionOf(subject.reply) };
  };
  const [a, b] = [sideOf(redactRun(first, { settings })), sideOf(redactRun(second, { settings }))];
  const models = a.target.id === b.target.id ? [a] : [a, b];
  const contexts = contextKey(a.request, models.length) === contextKey(b.request, models.length) ? [a] : [a, b];
  const asked = models.flatMap(({ target }, model) =>
    contexts.map((side, context) => {
      // With a shared context, each model still gets its own run's request, and with it its own settings.
      const { run, request } = contexts.length === 1 ? (models[model] ?? side) : side;
      return { model, context, question: questionFor(run, request, target) };
    }),
  );

  const sampler = new Sampler(first, `swap ${second.trace_id}`, settings, options);
  await sampler.announce(
    asked.map(({ question }) => question),
    samples,
    a.reply.usage,
  );
  const taken = await Promise.all(asked.map(({ question }) => sampler.samples(question, samples)));
  sampler.notebook.close(sampler.error === null);

  const tools = (action: Action): string => toolsKey({ calls: sortedCalls(action.calls) });
  const byContent =
    !split && match !== undefined ? patternTest(match) : sameAs(sampler.redacted(a.action), taken[0] ?? []);
  const wanted = byContent.holds(sampler.redacted(a.action));
  const likeFirst = (action: Action): boolean =>
    split?.kind === "tools" ? tools(action) === tools(a.action) : byContent.holds(action) === wanted;
  const cells = asked.map((cell, index) => ({
    ...cell,
    hits: taken[index]?.filter(likeFirst).length ?? 0,
    samples: taken[index]?.length ?? 0,
  }));
  const effectOf = (factor: "model" | "context"): number | null => {
    const pooled = (level: number): Tally => sum(...cells.filter((cell) => cell[factor] === level));
    return pooled(1).samples > 0 ? fisherP(pooled(0), pooled(1)) : null;
  };
  const [p_model, p_context] = [effectOf("model"), effectOf("context")];
  // Where even the first run's model does not repeat what told the runs apart, that was chance as well.
  const varies =
    cells.some(({ hits, samples: count }) => hits > 0 && hits < count) || likeFirst(sampler.redacted(b.action));
  const sideFacts = ({ run, step, target, action }: Side): SwapSide => ({
    trace_id: run.trace_id,
    step: step.step,
    model: target.id,
    action: actionText(sampler.redacted(action)),
  });
  return {
    verdict: sampler.error ? "inconclusive" : verdictOf(p_model, p_context, varies),
    sides: [sideFacts(a), sideFacts(b)],
    scripted: models.some(({ target }) => isScriptedId(target.id)),
    cells: cells.map((cell) => ({ model: cell.question.target.id, context: cell.context, rate: rateOf(cell) })),
    p_model,
    p_context,
    ...(await sampler.spent()),
    error: sampler.error,
  };
}

function verdictOf(model: number | null, context: number | null, varies: boolean): SwapResult["verdict"] {
  const level = model !== null && context !== null ? SIGNIFICANT / 2 : SIGNIFICANT;
  const [byModel, byContext] = [(model ?? 1) < level, (context ?? 1) < level];
  if (byModel || byContext) return byModel && byContext ? "both" : byModel ? "model" : "context";
  return varies ? "chance" : "inconclusive";
}

/** What a model reads, without call ids. For one model, its sampling settings are part of the harness too. */
function contextKey({ messages, tools, temperature, top_p }: ChatRequest, models: number): string {
  const read = messages.map(({ role, content, tool_calls }) => [
    role,
    contentText(content),
    tool_calls?.map((call) => call.function),
  ]);
  return JSON.stringify([read, tools, models === 1 && [temperature, top_p]]);
}
