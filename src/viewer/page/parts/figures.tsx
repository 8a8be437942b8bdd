import type { VNode } from "preact";
import type { Totals } from "../../../analysis/cost/totals.js";
import { count, dollars } from "../../../analysis/wording/units.js";
import type { Usage } from "../../../trace/chat.js";

export function tokenTotal(usage: Usage | null | undefined): number | null {
  return usage?.input_tokens == null || usage.output_tokens === null ? null : usage.input_tokens + usage.output_tokens;
}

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

export function known(value: number | null, format: (value: number) => string): string | null {
  return value === null ? null : format(value);
}

export function Figure({ text }: { text: string | null }): VNode {
  return text === null ? <span class="faint">unknown</span> : <span>{text}</span>;
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}
