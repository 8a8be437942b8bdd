import { bisect, type Field } from "./bisect.js";
import type { Candidate } from "./posterior.js";
import { ascending } from "./prober.js";
import { simplify } from "./simplify.js";
import type { SearchOptions, Theory } from "./types.js";

/** Hints share at most this much of the prior, so the worst one costs under two halvings. */
const HINTS_SHARE = 0.7;
const MOST_REVISIONS = 20;

/** Orders a pool and gives it prior weights. Held pieces are in it only as the prime suspects. */
export function rank(pieces: SearchOptions["pieces"], pool: readonly number[]): Candidate[] {
  const pull = (piece: number): number => (pieces[piece]?.hint ?? 0) ** 2 + (pieces[piece]?.held ? 1 : 0);
  const total = pool.reduce((all, piece) => all + pull(piece), 0);
  const perPull = HINTS_SHARE / Math.max(1, total);
  const even = (1 - perPull * total) / pool.length;
  return pool.map((piece) => ({ piece, weight: even + perPull * pull(piece) })).sort((a, b) => b.weight - a.weight);
}

/** Grows and simplifies a theory until nothing more is found. */
export async function theorize(field: Field, start: Theory): Promise<Theory> {
  let theory = tidy(simplify(field, start));
  for (let revisions = 0; revisions < MOST_REVISIONS; revisions++) {
    const revised = await grow(field, theory);
    if (!revised) break;
    theory = tidy(simplify(field, revised));
    if (theory.length === 0) break;
  }
  return theory;
}

/** Adds a piece that a set needs in order to be enough, or else a backup for all the sets. */
async function grow(field: Field, theory: Theory): Promise<Theory | null> {
  for (const partners of [...theory, []]) {
    const others = theory.filter((set) => set !== partners);
    const found = await bisect(field, { partners, others });
    if (found !== null) return [...others, [...partners, found]];
  }
  return null;
}

function tidy(theory: Theory): Theory {
  return theory.map(ascending).sort((a, b) => (a[0] ?? 0) - (b[0] ?? 0));
}
