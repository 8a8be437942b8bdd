import type { Tally } from "./types.js";

export function tallyOf(outcomes: readonly boolean[]): Tally {
  return { hits: outcomes.filter(Boolean).length, samples: outcomes.length };
}

export function sum(...tallies: Tally[]): Tally {
  return tallies.reduce((a, b) => ({ hits: a.hits + b.hits, samples: a.samples + b.samples }), {
    hits: 0,
    samples: 0,
  });
}

export function rate({ hits, samples }: Tally): number {
  return hits / samples;
}

/**
 * The decision's rates with its cause and without, and how likely each pair is beforehand. None has both rates
 * low or both high: a search that could learn such a pair would take some slight effect for the cause.
 */
const GAPS = [
  { high: 0.95, low: 0.05, prior: 0.4 },
  { high: 0.85, low: 0.15, prior: 0.35 },
  { high: 0.7, low: 0.3, prior: 0.15 },
  { high: 0.92, low: 0.5, prior: 0.05 },
  { high: 0.55, low: 0.06, prior: 0.05 },
];

/** The log probability of the outcomes if a high and a low rate are behind them. */
export function logGap(high: Tally, low: Tally): number {
  const logs = GAPS.map((gap) => logJoint(gap, high, low));
  const most = Math.max(...logs);
  return most + Math.log(logs.reduce((total, log) => total + Math.exp(log - most), 0));
}

/** The same if one rate is, which may be any. */
export function logFlat({ hits, samples }: Tally): number {
  let total = -Math.log(samples + 1);
  for (let hit = 1; hit <= hits; hit++) total += Math.log(hit / (samples - hits + hit));
  return total;
}

/** The two rates to expect, after these outcomes. */
export function forecast(high: Tally, low: Tally): { high: number; low: number } {
  const whole = logGap(high, low);
  const mean = (side: "high" | "low"): number =>
    GAPS.reduce((total, gap) => total + gap[side] * Math.exp(logJoint(gap, high, low) - whole), 0);
  return { high: mean("high"), low: mean("low") };
}

function logJoint(gap: (typeof GAPS)[number], high: Tally, low: Tally): number {
  const log = ({ hits, samples }: Tally, chance: number): number =>
    hits * Math.log(chance) + (samples - hits) * Math.log(1 - chance);
  return Math.log(gap.prior) + log(high, gap.high) + log(low, gap.low);
}
