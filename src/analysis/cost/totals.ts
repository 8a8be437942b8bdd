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

export function totalsOf(calls: Spending[]): Totals {
  const usages = calls.flatMap(({ usage }) => usage ?? []);
  const costs = calls.flatMap(({ cost_usd }) => cost_usd ?? []);
  const count = (key: keyof Usage): number | null => sum(usages.map((usage) => usage[key] ?? null));
  const usage = usages[0]
    ? {
        input_tokens: count("input_tokens"),
        output_tokens: count("output_tokens"),
        cached_tokens: count("cached_tokens"),
        reasoning_tokens: count("reasoning_tokens"),
      }
    : null;
  const cost_usd = sum(costs);
  const isPart = ({ length }: unknown[]): boolean => length > 0 && length < calls.length;
  const known = { usage, cost_usd, calls_with_usage: usages.length, calls_with_cost: costs.length };
  return {
    usage: isPart(usages) ? null : usage,
    cost_usd: isPart(costs) ? null : cost_usd,
    model_calls: calls.length,
    at_least: isPart(usages) || isPart(costs) ? known : null,
  };
}

function sum(values: (number | null)[]): number | null {
  if (values.length === 0 || values.includes(null)) return null;
  // Twelve digits drop the noise of adding binary fractions.
  return Number(values.reduce<number>((total, value) => total + (value ?? 0), 0).toPrecision(12));
}
