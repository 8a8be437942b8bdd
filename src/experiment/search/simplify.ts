import { candidatesFor, type Field, posteriorOf } from "./bisect.js";
import { logGap, tallyOf } from "./evidence.js";
import { isIntact } from "./posterior.js";
import type { Theory } from "./types.js";

/**
 * Swaps a theory for a smaller one that explains the outcomes better, at no cost in samples.
 * A few lucky hits can lead bisection to pile up strays that no single swap would clear.
 */
export function simplify(field: Field, theory: Theory): Theory {
  let best = { theory, score: score(field, theory) };
  for (const rival of smallerTheories(field, theory)) {
    const rivalScore = score(field, rival);
    if (rivalScore > best.score) best = { theory: rival, score: rivalScore };
  }
  return best.theory;
}

function* smallerTheories(field: Field, theory: Theory): Generator<Theory> {
  for (const set of theory) {
    const others = theory.filter((other) => other !== set);
    if (others.length > 0) yield others;
    for (const partners of cores(set)) {
      const question = { partners, others };
      const candidates = candidatesFor(field, question);
      const { pieces } = posteriorOf(field, question, candidates).belief();
      const likeliest = candidates[pieces.indexOf(pieces.reduce((a, b) => Math.max(a, b), 0))];
      if (likeliest) yield [...others, [...partners, likeliest.piece]];
    }
  }
}

/** The subsets of up to two pieces that, with one piece added, are still smaller than the set. */
function cores(set: readonly number[]): number[][] {
  const pairs = set.flatMap((a, index) => set.slice(index + 1).map((b) => [a, b]));
  return [[], ...set.map((a) => [a]), ...pairs].filter((core) => core.length + 1 < set.length);
}

/** The log posterior of a theory, up to a constant. */
function score(field: Field, theory: Theory): number {
  const high: boolean[] = [];
  const low: boolean[] = [];
  for (const { probe, hit } of field.observations()) {
    (theory.some((set) => isIntact(set, probe.removed)) ? high : low).push(hit);
  }
  const members = new Set(theory.flat());
  const prior = field.candidates
    .filter(({ piece }) => members.has(piece))
    .reduce((total, { weight }) => total + Math.log(weight), 0);
  return prior + logGap(tallyOf(high), tallyOf(low));
}
