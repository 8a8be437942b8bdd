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

/** For k from 1 to the fewest runs that any task has: the mean over tasks of C(passes, k) / C(runs, k). */
export function passHatK(tasks: Pick<Rate, "hits" | "samples">[]): number[] {
  const fewest = tasks.reduce((least, { samples }) => Math.min(least, samples), tasks[0]?.samples ?? 0);
  const chances = tasks.map(() => 1);
  return Array.from({ length: fewest }, (_, drawn) => {
    for (const [index, { hits, samples }] of tasks.entries())
      chances[index] = ((chances[index] ?? 0) * Math.max(0, hits - drawn)) / (samples - drawn);
    return mean(chances) ?? 0;
  });
}

export function mean(values: number[]): number | null {
  // Twelve digits drop the noise of adding binary fractions.
  return values.length === 0
    ? null
    : Number((values.reduce((sum, value) => sum + value, 0) / values.length).toPrecision(12));
}

export function median(values: number[]): number | null {
  const sorted = values.toSorted((a, b) => a - b);
  return mean(sorted.slice(Math.ceil(sorted.length / 2) - 1, Math.floor(sorted.length / 2) + 1));
}
