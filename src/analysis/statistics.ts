import type { Rate } from "../trace/finding.js";

const Z_95 = 1.959964;

export function rateOf({ hits, samples }: Pick<Rate, "hits" | "samples">): Rate {
  if (samples === 0) return { hits, samples, low: 0, high: 1 };
  const pull = Z_95 ** 2;
  const centre = (hits + pull / 2) / (samples + pull);
  const reach = (Z_95 * Math.sqrt((hits * (samples - hits)) / samples + pull / 4)) / (samples + pull);
  const round = (value: number): number => Math.abs(Math.round(value * 1000) / 1000);
  return { hits, samples, low: round(centre - reach), high: round(centre + reach) };
}

/** Fisher's exact test, two-sided: the chance of a split this uneven if both have the same true rate. */
export function fisherP(a: Pick<Rate, "hits" | "samples">, b: Pick<Rate, "hits" | "samples">): number {
  const hits = a.hits + b.hits;
  const all = logChoose(a.samples + b.samples, hits);
  const chance = (inA: number): number => Math.exp(logChoose(a.samples, inA) + logChoose(b.samples, hits - inA) - all);
  const seen = chance(a.hits) * (1 + 1e-9);
  let total = 0;
  for (let inA = Math.max(0, hits - b.samples); inA <= Math.min(hits, a.samples); inA++) {
    const other = chance(inA);
    if (other <= seen) total += other;
  }
  return Math.min(1, total);
}

function logChoose(n: number, k: number): number {
  let sum = 0;
  for (let i = 1; i <= Math.min(k, n - k); i++) sum += Math.log((n - i + 1) / i);
  return sum;
}
