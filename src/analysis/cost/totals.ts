import type { Usage } from "../../trace/chat.js";

export interface Spending {
  usage: Usage | null;
  cost_usd: number | null;
}

export interface Totals extends Spending {
  model_calls: number;
  /** Where only some calls report usage or have a price, that total is null and their sum is here. */
  at_least: (Spending & { calls_with_usage: number; calls_with_cost: number }) | null;
}

const NO_TOKENS: Usage = { input_tokens: 0, output_tokens: 0, cached_tokens: 0, reasoning_tokens: 0 };

export function totalsOf(calls: Spending[]): Totals {
  let usage: Usage | null = null;
  let cost = 0;
  let calls_with_usage = 0;
  let calls_with_cost = 0;
  for (const call of calls) {
    if (call.usage) {
      usage = addUsage(usage ?? NO_TOKENS, call.usage);
      calls_with_usage++;
    }
    if (call.cost_usd !== null) {
      cost += call.cost_usd;
      calls_with_cost++;
    }
  }
  // Twelve digits drop the noise of adding binary fractions.
  const cost_usd = calls_with_cost > 0 ? Number(cost.toPrecision(12)) : null;
  const lacksUsage = calls_with_usage > 0 && calls_with_usage < calls.length;
  const lacksCost = calls_with_cost > 0 && calls_with_cost < calls.length;
  return {
    usage: lacksUsage ? null : usage,
    cost_usd: lacksCost ? null : cost_usd,
    model_calls: calls.length,
    at_least: lacksUsage || lacksCost ? { usage, cost_usd, calls_with_usage, calls_with_cost } : null,
  };
}

function addUsage(a: Usage, b: Usage): Usage {
  return {
    input_tokens: add(a.input_tokens, b.input_tokens),
    output_tokens: add(a.output_tokens, b.output_tokens),
    cached_tokens: add(a.cached_tokens, b.cached_tokens),
    reasoning_tokens: add(a.reasoning_tokens, b.reasoning_tokens),
  };
}

function add(a: number | null, b: number | null): number | null {
  return typeof a === "number" && typeof b === "number" ? a + b : null;
}
