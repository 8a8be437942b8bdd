import type { Probe, SearchOptions } from "./types.js";

export interface Observation {
  probe: Probe;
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
export class Sampler {
  readonly observations: Observation[] = [];

  constructor(private readonly options: SearchOptions) {}

  get remaining(): number {
    return Math.max(0, this.options.budget - this.observations.length);
  }

  /** Outcomes are kept in the order asked, so that timing never steers the search. */
  async round(probes: readonly Probe[]): Promise<boolean[]> {
    const affordable = probes.slice(0, this.remaining);
    const queue = affordable.entries();
    const hits: boolean[] = [];
    let halt: Halt | undefined;
    const work = async (): Promise<void> => {
      for (const [index, probe] of queue) {
        if (halt) return;
        try {
          hits[index] = await this.options.sample(probe);
        } catch (error) {
          halt ??= new Halt("stopped", error);
        }
      }
    };
    const workers = Math.max(1, Math.min(this.options.concurrency, affordable.length));
    await Promise.all(Array.from({ length: workers }, work));
    for (const [index, probe] of affordable.entries()) {
      const hit = hits[index];
      if (hit !== undefined) this.observations.push({ probe, hit });
    }
    if (halt) throw halt;
    if (affordable.length < probes.length) throw new Halt("budget");
    return hits;
  }
}

export function fillerFor(turn: number): 0 | 1 {
  return turn % 2 === 0 ? 0 : 1;
}

export function ascending(pieces: Iterable<number>): number[] {
  return [...pieces].sort((a, b) => a - b);
}
