import { logFlat, logGap, sum, tallyOf } from "./evidence.js";
import { fillerFor, type Sampler } from "./sampler.js";
import type { Probe, SearchOptions, Tally } from "./types.js";

const FIRST_SAMPLES = 4;
const ODDS_TO_SEARCH = 8;
const FIRST_ODDS_TO_GIVE_UP = 0.02;
const MOST_SAMPLES = 14;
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

/**
 * The groups of pieces to look for a gap in, in turn. The hinted pieces come last, alone: a cause
 * that only overrides some other line shows no gap when both are removed.
 */
export function poolsOf(pieces: SearchOptions["pieces"]): number[][] {
  const all = [...pieces.keys()];
  const free = all.filter((index) => !pieces[index]?.held);
  const hinted = free.filter((index) => (pieces[index]?.hint ?? 0) >= STRONG_HINT);
  return [free, free.length < all.length ? all : [], hinted.length < free.length ? hinted : []].filter(
    (pool) => pool.length > 0,
  );
}

/** Whether removing the pool makes the decision rare. Pools with no gap count as the baseline. */
export async function showsGap(
  sampler: Sampler,
  pool: readonly number[],
  gapless: readonly (readonly number[])[],
): Promise<boolean> {
  const baseline = (): Tally => sum(...[[], ...gapless].map((removed) => anchorTally(sampler, removed)));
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
