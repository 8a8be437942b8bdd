import { logFlat, logGap, sum, tallyOf } from "./evidence.js";
import { fillerFor, type Sampler } from "./sampler.js";
import type { Probe, SearchOptions, Tally } from "./types.js";

const FIRST_SAMPLES = 4;
const ODDS_TO_SEARCH = 8;
const FIRST_ODDS_TO_GIVE_UP = 0.02;
const MOST_SAMPLES = 14;
const STEADY = 0.7;
const STRONG_HINT = 0.5;

/** The anchor's samples with exactly these pieces out. */
export function anchorTally(sampler: Sampler, removed: readonly number[]): Tally {
  const matches = ({ phase, removed: other }: Probe): boolean =>
    phase === "anchor" && other.length === removed.length && other.every((piece, index) => piece === removed[index]);
  return tallyOf(sampler.observations.filter(({ probe }) => matches(probe)).map(({ hit }) => hit));
}

function probes(removed: readonly number[], count: number): Probe[] {
  return Array.from({ length: count }, (_, turn) => ({
    removed,
    filler: removed.length === 0 ? 0 : fillerFor(turn),
    phase: "anchor",
  }));
}

/** Whether the full context brings the decision back often enough to experiment on. */
export async function reproduces(sampler: Sampler): Promise<boolean> {
  await sampler.round(probes([], FIRST_SAMPLES));
  if (anchorTally(sampler, []).hits >= 2) return true;
  await sampler.round(probes([], FIRST_SAMPLES));
  return anchorTally(sampler, []).hits >= 3;
}

export interface Pool {
  pieces: number[];
  /** Whether a few probes speak for testing it in full. */
  isPromising(sampler: Sampler, gapless: readonly (readonly number[])[]): Promise<boolean>;
}

/**
 * The groups of pieces to look for a gap in, in turn. A cause that only overrides some other line shows no gap when
 * both are removed, so after the whole come the hinted pieces alone, and then halves that may part the two.
 */
export function poolsOf(pieces: SearchOptions["pieces"]): Pool[] {
  const all = [...pieces.keys()];
  const free = all.filter((index) => !pieces[index]?.held);
  const hinted = free.filter((index) => (pieces[index]?.hint ?? 0) >= STRONG_HINT);
  const isPart = (pool: number[]): boolean => pool.length < free.length;
  return [
    { pieces: free, isPromising: async () => true },
    ...(free.length < all.length ? [mostlyMisses(all)] : []),
    ...[hinted].filter(isPart).map(mostlyMisses),
    ...halvesOf(free).filter(isPart).map(missesTwice),
  ].filter((pool) => pool.pieces.length > 0);
}

/** Three ways to halve, which part seven pairs in eight: by position, by alternate pieces, and by alternate quarters and pairs. */
function halvesOf(pool: number[]): number[][] {
  const part = (place: number, parts: number): number => Math.floor((place * parts) / pool.length);
  const splits = [
    (place: number) => part(place, 2),
    (place: number) => place,
    (place: number) => part(place, 4) + (place >> 1),
  ];
  return splits.flatMap((side) => [0, 1].map((kept) => pool.filter((_, place) => side(place) % 2 !== kept)));
}

/** Two misses out of at most three. */
function mostlyMisses(pool: number[]): Pool {
  return {
    pieces: pool,
    async isPromising(sampler) {
      const [first, second] = await sampler.round(probes(pool, 2));
      return first === second ? !first : (await sampler.round(probes(pool, 1))).includes(false);
    },
  };
}

/** Where the decision is unsteady anyway, single misses say nothing. */
function missesTwice(pool: number[]): Pool {
  return {
    pieces: pool,
    async isPromising(sampler, gapless) {
      const { hits, samples } = baselineOf(sampler, gapless);
      if (hits < STEADY * samples) return false;
      for (const probe of probes(pool, 2)) if ((await sampler.round([probe])).includes(true)) return false;
      return true;
    },
  };
}

/** Pools with no gap count as the full context does. */
function baselineOf(sampler: Sampler, gapless: readonly (readonly number[])[]): Tally {
  return sum(...[[], ...gapless].map((removed) => anchorTally(sampler, removed)));
}

/** Whether removing the pool makes the decision rare. */
export async function showsGap(
  sampler: Sampler,
  pool: readonly number[],
  gapless: readonly (readonly number[])[],
): Promise<boolean> {
  const baseline = (): Tally => baselineOf(sampler, gapless);
  for (;;) {
    await sampler.round(probes(pool, 2));
    const low = anchorTally(sampler, pool);
    if (baseline().samples < low.samples) await sampler.round(probes([], 2));
    const high = baseline();
    const odds = Math.exp(logGap(high, low) - logFlat(sum(high, low)));
    if (odds >= ODDS_TO_SEARCH) return true;
    if (low.samples >= MOST_SAMPLES) return odds > 1;
    if (low.samples >= FIRST_SAMPLES && odds < oddsToGiveUp(low.samples)) return false;
  }
}

/** Rises with the samples spent: a gap that is slow to show is too small to search in. */
function oddsToGiveUp(samples: number): number {
  return Math.min(1, FIRST_ODDS_TO_GIVE_UP * 2 ** (samples - FIRST_SAMPLES));
}
