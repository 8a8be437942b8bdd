import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import { requestOf } from "../trace/request.js";
import type { Run } from "../trace/run.js";
import { stepExplainer } from "./chain/chain-steps.js";
import { runSummary } from "./chain/run-summary.js";
import type { ChainDecision, ChainToolCall, DecisionChain, RunSummary, WholeStep } from "./chain/types.js";
import { loadPricer, type PriceOptions } from "./cost/pricer.js";
import { type RedactOptions, redactFacts, redactRun } from "./redact-run.js";

export type ExplainOptions = PriceOptions & RedactOptions;

/** The decision chain. It calls no model; it is asynchronous because the price table loads on demand. */
export async function explainRun(given: Run, options?: ExplainOptions): Promise<DecisionChain> {
  const run = redactRun(given, options);
  const price = await loadPricer(run, options);
  return { ...runSummary(run, price), steps: run.steps.map(stepExplainer(run, price)) };
}

/** The decision chain without its steps. */
export async function summarizeRun(run: Run, options?: ExplainOptions): Promise<RunSummary> {
  return runSummary(redactFacts(run, options), await loadPricer(run, options));
}

/** One step whole: a decision with its request and reply, or a tool call with its result. */
export async function explainStep(given: Run, number: number, options?: ExplainOptions): Promise<WholeStep> {
  const run = redactRun(given, options);
  const step = run.steps[number - 1];
  if (!step) {
    throw new DecisionTracerError({
      code: "unknown_step",
      problem: `Run ${run.trace_id} has no step ${number}.`,
      fix:
        run.steps.length > 0 ? `Choose a step from 1 to ${run.steps.length}.` : "It has no steps; choose another run.",
    });
  }
  const explained = stepExplainer(run, await loadPricer(run, options))(step);
  const origin = { trace_id: run.trace_id, scripted: run.scripted };
  if (step.type === "tool_call") {
    return { ...origin, ...(explained as ChainToolCall), output: step.output, artifact: step.artifact };
  }
  const rebuilt = requestOf(run, step);
  return {
    ...origin,
    ...(explained as ChainDecision),
    request: rebuilt?.request ?? null,
    request_basis: rebuilt?.basis ?? null,
    request_altered: rebuilt?.altered ?? [],
    reply: step.reply,
  };
}
