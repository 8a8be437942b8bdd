import { type Belief, type Candidate, Posterior, type Question } from "./posterior.js";
import { ascending, fillerFor, type Observation, type Sampler } from "./sampler.js";

/** A find need not be certain: the questions that follow it test it again. */
const SURE_OF_PIECE = 0.8;
/** Confirmation would expose a missed backup but not a missed partner, so that takes more. */
const SURE_OF_NO_PARTNER = 0.99;
const SURE_OF_NO_BACKUP = 0.9;
const PRIOR_OF_NOBODY = 0.5;

export interface Field {
  sampler: Sampler;
  /** The pieces that may be removed, likeliest first. All others stay in every probe. */
  candidates: readonly Candidate[];
  /** The outcomes so far, less those of probes that took out other pieces too. */
  observations(): Observation[];
  /** Samples to leave for confirmation. */
  reserve: number;
}

export function candidatesFor(field: Field, { partners, others }: Question): Candidate[] {
  const taken = new Set([...partners, ...others.flat()]);
  return field.candidates.filter(({ piece }) => !taken.has(piece));
}

export function posteriorOf(field: Field, question: Question, candidates: Candidate[]): Posterior {
  const posterior = new Posterior(question, candidates, PRIOR_OF_NOBODY);
  for (const observation of field.observations()) posterior.add(observation);
  return posterior;
}

/**
 * Answers one question by bisection under noise: each probe keeps the partners and the candidates
 * up to the posterior's median. One probe a round, since a second would be chosen knowing less.
 */
export async function bisect(field: Field, question: Question): Promise<number | null> {
  const { sampler } = field;
  const { partners, others } = question;
  const broken = new Set(others.flat().filter((piece) => !partners.includes(piece)));
  const candidates = candidatesFor(field, question);
  if (candidates.length === 0) return null;
  const posterior = posteriorOf(field, question, candidates);
  const sureOfNobody = partners.length > 0 ? SURE_OF_NO_PARTNER : SURE_OF_NO_BACKUP;
  const patience = 12 + 6 * Math.log2(candidates.length);
  for (let spent = 0; ; spent++) {
    const belief = posterior.belief();
    if (belief.nobody >= sureOfNobody) return null;
    const best = belief.pieces.reduce((a, b) => Math.max(a, b));
    if (best >= SURE_OF_PIECE || spent >= patience || sampler.remaining <= field.reserve) {
      return best > belief.nobody ? (candidates[belief.pieces.indexOf(best)]?.piece ?? null) : null;
    }
    const cut = candidates.slice(median(belief, partners.length > 0)).map(({ piece }) => piece);
    const probe = {
      removed: ascending([...broken, ...cut]),
      filler: fillerFor(sampler.observations.length),
      phase: "search",
    } as const;
    const [hit = false] = await sampler.round([probe]);
    posterior.add({ probe, hit });
  }
}

/** How many candidates to keep for the decision to be as likely to come back as not. */
function median({ pieces, nobody }: Belief, nobodyMeansEnough: boolean): number {
  let mass = nobodyMeansEnough ? nobody : 0;
  let best = { keep: 0, distance: Math.abs(mass - 0.5) };
  for (const [index, share] of pieces.entries()) {
    mass += share;
    const distance = Math.abs(mass - 0.5);
    if (distance <= best.distance) best = { keep: index + 1, distance };
    if (mass >= 0.5) break;
  }
  return best.keep;
}
