import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { evidenceNeeded, payoff } from "../../../src/experiment/search/bet.js";

test("no forecast gains on average where the piece does not raise the rate", () => {
  const chance = fc.integer({ min: 1, max: 99 }).map((percent) => percent / 100);
  const fair = fc.property(chance, chance, chance, chance, (high, low, a, b) => {
    const [withRate, withoutRate] = [Math.min(a, b), Math.max(a, b)];
    let mean = 0;
    for (const x of [true, false]) {
      for (const y of [true, false]) {
        const weight = (x ? withRate : 1 - withRate) * (y ? withoutRate : 1 - withoutRate);
        mean += weight * payoff(high, low, x, y);
      }
    }
    expect(mean).toBeLessThanOrEqual(1 + 1e-12);
  });
  fc.assert(fair, { seed: 1, numRuns: 500 });
});

test("any number of tests together stay within a false-claim rate of 2%", () => {
  const shares = Array.from({ length: 1000 }, (_, index) => 1 / evidenceNeeded(index + 1));
  expect(shares.reduce((a, b) => a + b)).toBeLessThan(0.02);
});
