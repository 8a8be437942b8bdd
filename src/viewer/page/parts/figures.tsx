import type { VNode } from "preact";
import type { Totals } from "../../../analysis/cost/totals.js";
import { count, dollars, tokenTotal } from "../../../analysis/wording/units.js";

export function spentOf({
  usage,
  cost_usd,
  at_least,
}: Omit<Totals, "model_calls">): Record<"tokens" | "cost", string | null> {
  const text = (whole: number | null, part: number | null, format: (value: number) => string): string | null =>
    whole !== null ? format(whole) : part === null ? null : `≥ ${format(part)}`;
  return {
    tokens: text(tokenTotal(usage), tokenTotal(at_least?.usage), count),
    cost: text(cost_usd, at_least?.cost_usd ?? null, dollars),
  };
}

export function Figure({ text }: { text: string | null }): VNode {
  return text === null ? <span class="faint">unknown</span> : <span>{text}</span>;
}
