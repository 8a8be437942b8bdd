import { evidenceNeeded, payoff } from "./bet.js";
import { forecast, rate, tallyOf } from "./evidence.js";
import { ascending, isSame, type Prober, probeOf } from "./prober.js";
import type { Cause, Probe, Theory } from "./types.js";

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
  passed: boolean;
}

/** Owns the tests of one search, so that each is charged for those before it. */
export class Confirmation {
  private readonly tests = new Map<string, Test>();

  constructor(private readonly prober: Prober) {}

  /** Samples until the theory is confirmed, a piece falls into doubt, or no test can go on. */
  async run(theory: Theory): Promise<"confirmed" | "doubted" | "failed"> {
    const tests = theory.flatMap((set) => this.testsOf(set, theory));
    for (;;) {
      const live = tests.filter((test) => !test.passed && !failed(test));
      if (live.length === 0) return tests.every((test) => test.passed) ? "confirmed" : "failed";
      // A test rests if it would pass once those that are gaining have.
      const gaining = live.filter((test) => test.evidence > 1);
      await this.samplePairs(live.filter((test) => !holds(test, this.rankOf(test, gaining))));
      for (const test of this.tests.values()) test.passed ||= holds(test, this.rankOf(test));
      if (live.some((test) => test.evidence < DOUBT)) return "doubted";
    }
  }

  /** The parts of a theory that have passed. */
  causes(theory: Theory): Cause[] {
    return theory.flatMap((set) => {
      const tests = this.testsOf(set, theory).filter((test) => test.passed);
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

  /**
   * Its place among the tests that have not passed. Until a false claim is made, the nth test of an idle
   * piece has the other n - 1 before it and so a rank of n or more: no share of the error rate is used twice.
   */
  private rankOf(test: Test, asIfPassed: Test[] = []): number {
    const all = [...this.tests.values()];
    return 1 + all.slice(0, all.indexOf(test)).filter((other) => !other.passed && !asIfPassed.includes(other)).length;
  }

  private testsOf(set: readonly number[], theory: Theory): Test[] {
    const absent = ascending(new Set(theory.flat().filter((piece) => !set.includes(piece))));
    return set.map((piece) => {
      const key = `${piece}/${absent}`;
      const test = this.tests.get(key) ?? { piece, absent, with: [], without: [], evidence: 1, passed: false };
      this.tests.set(key, test);
      return test;
    });
  }

  /** One pair for each test. Tests that need the same probe share it; each stays valid alone. */
  private async samplePairs(tests: readonly Test[]): Promise<void> {
    const probes: Probe[] = [];
    const placeOf = (removed: number[], turn: number): number => {
      const probe = probeOf("confirm", removed, turn);
      const shared = probes.findIndex((other) => other.filler === probe.filler && isSame(other.removed, removed));
      return shared >= 0 ? shared : probes.push(probe) - 1;
    };
    const pairs = tests.map((test) => ({
      test,
      places: [test.absent, ascending([...test.absent, test.piece])].map((arm) => placeOf(arm, test.with.length)),
    }));
    const observed = await this.prober.round(probes);
    for (const { test, places } of pairs) {
      const [withHit = false, withoutHit = false] = places.map((place) => observed[place]?.hit);
      const { high, low } = forecast(tallyOf(test.with), tallyOf(test.without));
      test.evidence *= payoff(high, low, withHit, withoutHit);
      test.with.push(withHit);
      test.without.push(withoutHit);
    }
  }
}

function holds(test: Test, rank: number): boolean {
  return test.evidence >= evidenceNeeded(rank) && holdsWithBothFillers(test);
}

function failed(test: Test): boolean {
  return test.evidence < HOPELESS || test.with.length >= MOST_PAIRS;
}

/** A gap that only one filler shows is the filler's doing. */
function holdsWithBothFillers(test: Test): boolean {
  const gaps = [0, 1].map((filler) => {
    const rateOf = (arm: boolean[]): number => rate(tallyOf(arm.filter((_, turn) => turn % 2 === filler)));
    return rateOf(test.with) - rateOf(test.without);
  });
  return Math.min(...gaps) >= Math.max(...gaps) / 2;
}
