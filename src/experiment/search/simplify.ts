import { type Field, posteriorOf } from "./bisect.js";
import { logFlat, logGap, tallyOf } from "./evidence.js";
import { isIntact } from "./posterior.js";
import type { Theory } from "./types.js";

const ODDS_OF_NO_CAUSE = 0.1;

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

/** No cause, one piece alone, the theory less a set, or the theory with a set cut down to one or two pieces. */
function* smallerTheories(field: Field, theory: Theory): Generator<Theory> {
  function* completed(partners: number[], others: Theory): Generator<Theory> {
    const { piece } = posteriorOf(field, { partners, others }).belief().likeliest;
    if (piece !== null) yield [...others, [...partners, piece]];
  }
  yield [];
  if (theory.length > 1) yield* completed([], []);
  for (const set of theory) {
    const others = theory.filter((other) => other !== set);
    yield others;
    if (set.length > 1) yield* completed([], others);
    if (set.length > 2) for (const piece of set) yield* completed([piece], others);
  }
}

/** The log posterior of a theory, up to a constant. Each further piece is as likely as not. */
function score(field: Field, theory: Theory): number {
  const high: boolean[] = [];
  const low: boolean[] = [];
  for (const { removed, hit } of field.observations()) {
    (theory.some((set) => isIntact(set, removed)) ? high : low).push(hit);
  }
  if (theory.length === 0) return Math.log(ODDS_OF_NO_CAUSE) + logFlat(tallyOf(low));
  const members = new Set(theory.flat());
  const prior = field.candidates
    .filter(({ piece }) => members.has(piece))
    .reduce((total, { weight }) => total + Math.log(weight / 2), 0);
  return prior + logGap(tallyOf(high), tallyOf(low));
}
