import { tallyOf } from "./evidence.js";
import type { Probe, SearchOptions, Tally } from "./types.js";

export interface Observation {
  removed: readonly number[];
  hit: boolean;
}

/** Unwinds the search when no further sample can be taken. */
export class Halt extends Error {
  constructor(
    readonly reason: "budget" | "stopped",
    cause?: unknown,
  ) {
    super(reason, { cause });
  }
}

/** Owns the budget and every outcome so far. */
export class Prober {
  readonly observations: Observation[];

  constructor(private readonly options: SearchOptions) {
    this.observations = options.baseline.map((hit) => ({ removed: [], hit }));
  }

  get remaining(): number {
    return Math.max(0, this.options.budget - this.observations.length);
  }

  /** The outcomes with exactly these pieces out. */
  tally(pieces: readonly number[]): Tally {
    const alike = this.observations.filter(({ removed }) => isSame(removed, pieces));
    return tallyOf(alike.map(({ hit }) => hit));
  }

  /** Outcomes are kept in the order asked, so that timing never steers the search. */
  async round(probes: readonly Probe[]): Promise<Observation[]> {
    const observe = async (probe: Probe): Promise<Observation> => ({
      removed: probe.removed,
      hit: await this.options.sample(probe),
    });
    const settled = await Promise.allSettled(probes.slice(0, this.remaining).map(observe));
    const observed = settled.flatMap((result) => (result.status === "fulfilled" ? result.value : []));
    this.observations.push(...observed);
    const failure = settled.find((result) => result.status === "rejected");
    if (failure) throw new Halt("stopped", failure.reason);
    if (observed.length < probes.length) throw new Halt("budget");
    return observed;
  }
}

/** The two fillers take turns. */
export function probeOf(phase: Probe["phase"], removed: readonly number[], turn: number): Probe {
  return { removed, filler: removed.length === 0 || turn % 2 === 0 ? 0 : 1, phase };
}

export function isSame(a: readonly number[], b: readonly number[]): boolean {
  return a.length === b.length && a.every((piece, index) => piece === b[index]);
}

export function ascending(pieces: Iterable<number>): number[] {
  return [...pieces].sort((a, b) => a - b);
}
