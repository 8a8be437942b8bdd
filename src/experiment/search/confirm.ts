import { evidenceNeeded, payoff } from "./bet.js";
import { rate, sum, tallyOf } from "./evidence.js";
import { ascending, fillerFor, type Sampler } from "./sampler.js";
import type { Cause, Tally, Theory } from "./types.js";

const FORECAST_WITH: Tally = { hits: 7.3, samples: 8 };
const FORECAST_WITHOUT: Tally = { hits: 0.7, samples: 8 };
/** A test with less evidence than this waits, and resumes only if the search stands by it. */
const DOUBT = 0.15;
const HOPELESS = 0.003;
const MOST_PAIRS = 50;

/** Is the decision more frequent with `piece` than without, while `absent` is out? */
interface Test {
  piece: number;
  absent: number[];
  with: boolean[];
  without: boolean[];
  evidence: number;
  needed: number;
}

/** Owns the tests of one search, so that each new one is charged for those before it. */
export class Confirmation {
  private readonly tests = new Map<string, Test>();

  constructor(private readonly sampler: Sampler) {}

  /** Samples until the theory is confirmed, a piece falls into doubt, or no test can go on. */
  async run(theory: Theory): Promise<"confirmed" | "doubted" | "failed"> {
    const tests = theory.flatMap((set) => this.testsOf(set, theory));
    for (;;) {
      const live = tests.filter((test) => !passed(test) && !failed(test));
      if (live.length === 0) return tests.every(passed) ? "confirmed" : "failed";
      await this.samplePairs(live);
      if (live.some((test) => test.evidence < DOUBT)) return "doubted";
    }
  }

  /** The parts of a theory that have passed. */
  causes(theory: Theory): Cause[] {
    return theory.flatMap((set) => {
      const tests = this.testsOf(set, theory).filter(passed);
      // The pieces of a set share their `with` samples, which must not be counted twice.
      const [longest] = tests.toSorted((a, b) => b.with.length - a.with.length);
      if (!longest) return [];
      return {
        pieces: tests.map(({ piece }) => piece),
        absent: longest.absent,
        with: tallyOf(longest.with),
        without: tallyOf(tests.flatMap((test) => test.without)),
      };
    });
  }

  private testsOf(set: readonly number[], theory: Theory): Test[] {
    const absent = ascending(new Set(theory.flat().filter((piece) => !set.includes(piece))));
    return set.map((piece) => {
      const key = `${piece}/${absent}`;
      const needed = evidenceNeeded(this.tests.size + 1);
      const fresh = { piece, absent, with: [], without: [], evidence: 1, needed };
      const test = this.tests.get(key) ?? fresh;
      this.tests.set(key, test);
      return test;
    });
  }

  /** One pair for each test. Tests that need the same probe share it; each stays valid alone. */
  private async samplePairs(tests: readonly Test[]): Promise<void> {
    const arms = new Map<string, { removed: number[]; filler: 0 | 1 }>();
    const pairs = tests.map((test) => {
      const filler = fillerFor(test.with.length);
      const keys = [test.absent, ascending([...test.absent, test.piece])].map((removed) => {
        const key = `${removed}/${filler}`;
        arms.set(key, { removed, filler });
        return key;
      });
      return { test, keys };
    });
    const hits = await this.sampler.round([...arms.values()].map((arm) => ({ ...arm, phase: "confirm" })));
    const order = [...arms.keys()];
    for (const { test, keys } of pairs) {
      const [withHit = false, withoutHit = false] = keys.map((key) => hits[order.indexOf(key)]);
      const high = rate(sum(FORECAST_WITH, tallyOf(test.with)));
      const low = rate(sum(FORECAST_WITHOUT, tallyOf(test.without)));
      test.evidence *= payoff(high, low, withHit, withoutHit);
      test.with.push(withHit);
      test.without.push(withoutHit);
    }
  }
}

function passed(test: Test): boolean {
  return test.evidence >= test.needed && holdsWithBothFillers(test);
}

function failed(test: Test): boolean {
  return test.evidence < HOPELESS || test.with.length >= MOST_PAIRS;
}

/** A gap that only one filler shows is the filler's doing. */
function holdsWithBothFillers(test: Test): boolean {
  const gaps = [0, 1].map((filler) => {
    const rateOf = (arm: boolean[]): number => rate(tallyOf(arm.filter((_, turn) => fillerFor(turn) === filler)));
    return rateOf(test.with) - rateOf(test.without);
  });
  return Math.min(...gaps) >= Math.max(...gaps) / 2;
}
