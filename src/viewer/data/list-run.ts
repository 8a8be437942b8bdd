import { hasFailed } from "../../analysis/audit/items/tool-failure.js";
import { testedSteps } from "../../analysis/chain/reasoning.js";
import { runSummary } from "../../analysis/chain/run-summary.js";
import type { Pricer } from "../../analysis/cost/pricer.js";
import type { Run } from "../../trace/run.js";
import { packRun, shorten } from "./packed-run.js";
import type { Pool } from "./pool.js";
import type { ListedRun } from "./types.js";

export function listRun(run: Run, price: Pricer, pool: Pool): Omit<ListedRun, "file"> {
  const { trace_id, model, scripted, status, started_at, steps } = run;
  const { total_steps, total_latency_ms, usage, cost_usd, at_least, tool_sequence } = runSummary(run, price);
  return {
    ...{ trace_id, model, scripted, status, started_at },
    ...{ total_steps, total_latency_ms, usage, cost_usd, at_least, tool_sequence },
    failed_steps: steps.filter((step) => (step.type === "tool_call" ? hasFailed(step) : step.error)).length,
    has_cause: testedSteps(run).size > 0,
    costs: steps.map((step) => (step.type === "llm_decision" ? price(step) : null)),
    packed: packRun(shorten(run), pool),
  };
}
