import { findCauses } from "../../../src/experiment/search/find-causes.js";
import type { Probe, SearchOptions, SearchResult } from "../../../src/experiment/search/types.js";

/** A simulated model: the chance of the decision, given which pieces are present. */
export type Model = (has: (piece: number) => boolean, probe: Probe) => number;

export function planted(sets: number[][], high = 0.9, low = 0.1): Model {
  return (has) => (sets.some((set) => set.every(has)) ? high : low);
}

/** 64 lines after one held task sentence. */
export function lines(hints: Record<number, number> = {}, count = 65) {
  return Array.from({ length: count }, (_, at) => ({ hint: hints[at] ?? 0, held: at === 0 }));
}

export function simulated(model: Model, seed: number): SearchOptions["sample"] {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return async (probe) => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    const chance = model((piece) => !probe.removed.includes(piece), probe);
    return (state >>> 0) / 2 ** 32 < chance;
  };
}

export function search(model: Model, options: Partial<SearchOptions> = {}, seed = 0) {
  const sample = simulated(model, seed);
  return findCauses({ pieces: lines(), baseline: [], sample, budget: 250, ...options });
}

export function setsOf(result: SearchResult) {
  return result.causes.map((cause) => cause.pieces);
}
