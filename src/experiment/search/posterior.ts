import { logFlat, logGap, sum } from "./evidence.js";
import type { Observation } from "./prober.js";
import type { Tally, Theory } from "./types.js";

export interface Candidate {
  piece: number;
  /** The prior chance of being a given part of a cause. */
  weight: number;
}

/** Which piece, if any, completes `partners` to a set that is enough, beside the `others`? */
export interface Question {
  partners: readonly number[];
  others: Theory;
}

export interface Belief {
  /** One probability per candidate. */
  pieces: number[];
  /** No piece does: the partners are enough already or, with no partners, there is no such set. */
  nobody: number;
  likeliest: { piece: number | null; chance: number };
}

export function isIntact(set: readonly number[], removed: readonly number[]): boolean {
  return !set.some((piece) => removed.includes(piece));
}

/** Scores every answer to one question against all outcomes, whatever they were sampled for. */
export class Posterior {
  /** Outcomes that the other sets explain, or that a missing partner does. */
  private readonly high: Tally = { hits: 0, samples: 0 };
  private readonly low: Tally = { hits: 0, samples: 0 };
  /** Outcomes that turn on the answer; and, by piece, those of them that lacked it. */
  private readonly open: Tally = { hits: 0, samples: 0 };
  private readonly lacking: Tally[] = [];

  constructor(
    private readonly question: Question,
    readonly candidates: readonly Candidate[],
  ) {}

  add({ removed, hit }: Observation): void {
    const count = (tally: Tally): void => {
      tally.hits += Number(hit);
      tally.samples += 1;
    };
    const intact = (set: readonly number[]): boolean => isIntact(set, removed);
    if (this.question.others.some(intact)) count(this.high);
    else if (!intact(this.question.partners)) count(this.low);
    else {
      count(this.open);
      for (const piece of removed) {
        this.lacking[piece] ??= { hits: 0, samples: 0 };
        count(this.lacking[piece]);
      }
    }
  }

  belief(): Belief {
    const totalWeight = this.candidates.reduce((total, { weight }) => total + weight, 0);
    const flat = logFlat(sum(this.high, this.low, this.open));
    // Neighbours mostly share their counts, so even a long context needs few evaluations.
    let last = { hits: -1, samples: -1, likelihood: 0 };
    const pieces = this.candidates.map(({ piece, weight }) => {
      const lacking = this.lacking[piece] ?? { hits: 0, samples: 0 };
      if (lacking.hits !== last.hits || lacking.samples !== last.samples) {
        last = { ...lacking, likelihood: Math.exp(this.logLikelihood(lacking) - flat) };
      }
      return (weight / totalWeight) * last.likelihood;
    });
    // Beforehand, nobody is as likely as all the candidates together.
    const nobody = Math.exp(this.logNobody(flat) - flat);
    const total = pieces.reduce((a, b) => a + b, nobody);
    const most = pieces.reduce((a, b) => Math.max(a, b), 0);
    return {
      pieces: pieces.map((mass) => mass / total),
      nobody: nobody / total,
      likeliest: { piece: this.candidates[pieces.indexOf(most)]?.piece ?? null, chance: most / total },
    };
  }

  private logLikelihood(lacking: Tally): number {
    const having = {
      hits: this.open.hits - lacking.hits,
      samples: this.open.samples - lacking.samples,
    };
    return logGap(sum(this.high, having), sum(this.low, lacking));
  }

  private logNobody(flat: number): number {
    if (this.question.partners.length > 0) return this.logLikelihood({ hits: 0, samples: 0 });
    return this.question.others.length > 0 ? this.logLikelihood(this.open) : flat;
  }
}
