import { type Belief, type Candidate, Posterior, type Question } from "./posterior.js";
import { ascending, type Observation, type Prober, probeOf } from "./prober.js";

/** A find need not be certain: the probes that follow test it again. */
const SURE_OF_PIECE = 0.8;
/** The odds of a further piece that may be left open. Confirmation would expose a missed backup, but not a partner. */
const OPEN_PARTNER = 0.01;
const OPEN_BACKUP = 0.1;
/** Those odds grow by this with each sample: a further piece that is slow to show has a slight effect at most. */
const IMPATIENCE = 1.2;

export interface Field {
  prober: Prober;
  /** The pieces that may be removed, likeliest first. All others stay in every probe. */
  candidates: readonly Candidate[];
  /** The outcomes so far, less those of probes that took out other pieces too. */
  observations(): Observation[];
  /** Samples to leave for confirmation. */
  reserve: number;
}

export function posteriorOf(field: Field, question: Question): Posterior {
  const taken = new Set([...question.partners, ...question.others.flat()]);
  const candidates = field.candidates.filter(({ piece }) => !taken.has(piece));
  const posterior = new Posterior(question, candidates);
  for (const observation of field.observations()) posterior.add(observation);
  return posterior;
}

/**
 * Answers one question by bisection under noise: each probe keeps the partners and the candidates
 * up to the posterior's median. One probe a round, since a second would be chosen knowing less.
 */
export async function bisect(field: Field, question: Question): Promise<number | null> {
  const { prober } = field;
  const { partners, others } = question;
  const broken = new Set(others.flat().filter((piece) => !partners.includes(piece)));
  const posterior = posteriorOf(field, question);
  const isFirst = partners.length + others.length === 0;
  const patience = 12 + 6 * Math.log2(posterior.candidates.length);
  for (let spent = 0; ; spent++) {
    const belief = posterior.belief();
    const { nobody, likeliest } = belief;
    const open = (partners.length > 0 ? OPEN_PARTNER : OPEN_BACKUP) * (isFirst ? 1 : IMPATIENCE ** spent);
    if (1 - nobody <= open * nobody) return null;
    if (likeliest.chance >= SURE_OF_PIECE || spent >= patience || prober.remaining <= field.reserve) {
      return likeliest.chance > nobody ? likeliest.piece : null;
    }
    const cut = posterior.candidates.slice(median(belief, isFirst || partners.length > 0)).map(({ piece }) => piece);
    const probe = probeOf("search", ascending([...broken, ...cut]), prober.observations.length);
    for (const observation of await prober.round([probe])) posterior.add(observation);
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
