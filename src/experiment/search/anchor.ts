import { logFlat, logGap, sum } from "./evidence.js";
import { isSame, type Prober, probeOf } from "./prober.js";
import type { SearchOptions } from "./types.js";

const HITS_TO_GO_ON = 2;
const MOST_TRIES = 8;
const STRONG_HINT = 0.5;
/** A pool's promise is its odds, cut by this for each sample spent on it: a gap that is slow to show is too small to search in. */
const FADING = 0.85;
const LEAST_PROMISE = 0.025;
const HALVES = 8;

/** Pieces to take out together, and the odds beforehand that the decision then becomes rare. */
interface Pool {
  pieces: number[];
  odds: number;
}

/** Whether the full context brings the decision back often enough to experiment on. */
export async function reproduces(prober: Prober): Promise<boolean> {
  for (;;) {
    const { hits, samples } = prober.tally([]);
    const lacking = HITS_TO_GO_ON - hits;
    if (lacking <= 0 || samples + lacking > MOST_TRIES) return lacking <= 0;
    await prober.round(Array(lacking).fill(probeOf("anchor", [], 0)));
  }
}

/**
 * The groups of pieces to look for a gap in. A cause that only overrides some other line shows no gap when both are
 * removed, so after the whole come the hinted pieces alone, and then halves that part the two.
 */
export function poolsOf(pieces: SearchOptions["pieces"]): Pool[] {
  const all = [...pieces.keys()];
  const free = all.filter((index) => !pieces[index]?.held);
  const hinted = free.filter((index) => (pieces[index]?.hint ?? 0) >= STRONG_HINT);
  const pools = [
    { pieces: free, odds: 1 },
    { pieces: all, odds: free.length > 0 ? 0.1 : 1 },
    { pieces: hinted, odds: 0.1 },
    ...halvesOf(free).map((half) => ({ pieces: half, odds: 0.025 })),
  ];
  return pools.filter(
    (pool) => pool.pieces.length > 0 && pool === pools.find((other) => isSame(other.pieces, pool.pieces)),
  );
}

/**
 * Each piece is in four of the eight halves, and any 70 neighbours in different fours.
 * So for any two of them, some half holds the first and not the second.
 */
function halvesOf(pool: number[]): number[][] {
  const halves = [...Array(HALVES).keys()];
  const choices = Array.from({ length: 2 ** HALVES }, (_, bits) => halves.filter((half) => (bits >> half) & 1));
  const fours = choices.filter(({ length }) => length === HALVES / 2);
  return halves.map((half) => pool.filter((_, place) => fours[place % fours.length]?.includes(half)));
}

/** Samples the most promising pool, one probe at a time, until one shows a gap at these odds or none is worth more. */
export async function findGap(prober: Prober, pools: Pool[], needed: number): Promise<number[] | undefined> {
  for (;;) {
    // A pool is compared with the full context and with the pools before it, which would be searched if they had a gap.
    let high = prober.tally([]);
    const weighed = pools.map(({ pieces, odds: prior }) => {
      const low = prober.tally(pieces);
      const odds = prior * Math.exp(logGap(high, low) - logFlat(sum(high, low)));
      const next = high.samples < low.samples ? [] : pieces;
      high = sum(high, low);
      return { pieces, odds, next, isTried: low.samples > 0, promise: odds * FADING ** low.samples };
    });
    const showing = (least: number): number[] | undefined =>
      weighed.find(({ odds, isTried }) => isTried && odds >= least)?.pieces;
    const [best] = weighed.toSorted((a, b) => b.promise - a.promise);
    const found = showing(needed);
    if (found) return found;
    if (!best || best.promise < LEAST_PROMISE) return showing(1);
    await prober.round([probeOf("anchor", best.next, prober.tally(best.next).samples)]);
  }
}
