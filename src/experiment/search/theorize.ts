import { bisect, type Field } from "./bisect.js";
import type { Candidate } from "./posterior.js";
import { ascending } from "./sampler.js";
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

/** Revises a theory until no question changes it. */
export async function theorize(field: Field, start: Theory): Promise<Theory> {
  let theory = tidy(simplify(field, start));
  for (let revisions = 0; revisions < MOST_REVISIONS; revisions++) {
    const revised = (await grow(field, theory)) ?? (await recheck(field, theory));
    if (!revised) break;
    theory = tidy(simplify(field, tidy(revised)));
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

/** Asks for each piece again, in the light of all that came since: a stray is swapped or dropped. */
async function recheck(field: Field, theory: Theory): Promise<Theory | null> {
  for (const set of theory) {
    const others = theory.filter((other) => other !== set);
    for (const piece of set) {
      const partners = set.filter((other) => other !== piece);
      const found = await bisect(field, { partners, others });
      if (found !== piece) return [...others, found === null ? partners : [...partners, found]];
    }
  }
  return null;
}

function tidy(theory: Theory): Theory {
  return theory
    .filter((set) => set.length > 0)
    .map(ascending)
    .sort((a, b) => (a[0] ?? 0) - (b[0] ?? 0));
}
