import type { Tally } from "./types.js";

export function tallyOf(outcomes: readonly boolean[]): Tally {
  return { hits: outcomes.filter(Boolean).length, samples: outcomes.length };
}

export function sum(...tallies: Tally[]): Tally {
  return tallies.reduce((a, b) => ({ hits: a.hits + b.hits, samples: a.samples + b.samples }), {
    hits: 0,
    samples: 0,
  });
}

export function rate({ hits, samples }: Tally): number {
  return hits / samples;
}

/** Beta priors, as imagined samples: the decision is usual with its cause and rare without. */
const USUAL: Tally = { hits: 4.4, samples: 5 };
const RARE: Tally = { hits: 0.6, samples: 5 };
const ANY: Tally = { hits: 1, samples: 2 };

/** The log probability of some outcomes, averaged over the unknown rate behind them. */
function logMarginal({ hits, samples }: Tally, prior: Tally): number {
  let total = 0;
  for (let i = 0; i < samples; i++) {
    const alike = i < hits ? prior.hits + i : prior.samples - prior.hits + i - hits;
    total += Math.log(alike / (prior.samples + i));
  }
  return total;
}

/** How well two rates, a high and a low one, explain the outcomes. */
export function logGap(high: Tally, low: Tally): number {
  return logMarginal(high, USUAL) + logMarginal(low, RARE);
}

/** How well one rate explains them. */
export function logFlat(all: Tally): number {
  return logMarginal(all, ANY);
}
