import { expect, test } from "@jest/globals";
import { Confirmation } from "../../../src/experiment/search/confirm.js";
import { Prober } from "../../../src/experiment/search/prober.js";
import { type Model, planted, simulated } from "./planted.js";

function confirmationOf(model: Model, seed = 0) {
  return new Confirmation(new Prober({ pieces: [], baseline: [], sample: simulated(model, seed), budget: 1000 }));
}

test("a test is charged for earlier ones that did not pass, and not for those that did", async () => {
  const pairsAfter = async (earlier: number) => {
    const confirmation = confirmationOf(planted([[1, 2]], 1, 0));
    await confirmation.run([[earlier]]);
    await confirmation.run([[2]]);
    return confirmation.causes([[2]])[0]?.without.samples;
  };
  expect([await pairsAfter(1), await pairsAfter(3)]).toEqual([4, 6]);
});

test("idle pieces pass in under 2% of searches, however many are tried beside a true one", async () => {
  const trials = 1500;
  let wrong = 0;
  for (let seed = 0; seed < trials; seed++) {
    const confirmation = confirmationOf(planted([[1]], 0.5, 0), seed);
    for (let idle = 2; idle < 6; idle++) {
      await confirmation.run([[1, idle]]);
      if (confirmation.causes([[1, idle]])[0]?.pieces.includes(idle)) wrong++;
    }
  }
  expect(wrong / trials).toBeLessThan(0.02);
});
