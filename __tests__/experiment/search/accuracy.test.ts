import { expect, test } from "@jest/globals";
import { lines, type Model, planted, search, setsOf } from "./planted.js";

/** Plants the cause at other places in each trial. */
async function measure(
  truthAt: (a: number, b: number) => number[][],
  { model, hinted, trials = 60 }: { model?: Model; hinted?: "cause" | "other"; trials?: number } = {},
) {
  const samples: number[] = [];
  let exact = 0;
  let wrong = 0;
  for (let seed = 0; seed < trials; seed++) {
    const [a = 0, b = 0, c = 0] = [0, 23, 41].map((step) => 1 + ((seed * 7 + step) % 64));
    const truth = truthAt(a, b);
    const pieces = lines(hinted ? { [hinted === "cause" ? a : c]: 1 } : {});
    const result = await search(model ?? planted(truth), { pieces }, seed);
    const spell = (sets: number[][]) => String(sets.map((set) => set.toSorted().join("+")).sort());
    samples.push(result.samples);
    exact += Number(spell(setsOf(result)) === spell(truth));
    wrong += Number(
      setsOf(result)
        .flat()
        .some((piece) => !truth.flat().includes(piece)),
    );
  }
  return { median: samples.sort((x, y) => x - y)[trials / 2], exact: exact / trials, wrong: wrong / trials };
}

test.each([
  ["one line", (a: number) => [[a]], undefined, 40, 0.95],
  ["either of two", (a: number, b: number) => [[a], [b]], undefined, 68, 0.9],
  ["both of two", (a: number, b: number) => [[a, b]], undefined, 68, 0.9],
  ["a hinted line", (a: number) => [[a]], "cause", 26, 0.95],
  ["a line that the hint points away from", (a: number) => [[a]], "other", 44, 0.95],
] as const)("finds %s under noise in few samples", async (_, truthAt, hinted, most, share) => {
  const { median, exact, wrong } = await measure(truthAt, { hinted });
  expect(median).toBeLessThanOrEqual(most);
  expect(exact).toBeGreaterThanOrEqual(share);
  expect(wrong).toBe(0);
});

test.each([0.9, 0.5, 0.1])("gives up early when the rate is %d whatever is removed", async (rate) => {
  const { median, wrong } = await measure(() => [], { model: () => rate });
  expect(median).toBeLessThanOrEqual(24);
  expect(wrong).toBeLessThan(0.02);
});

test("claims a cause in under 2% of searches when the search is fooled and only confirmation is not", async () => {
  const fooled = planted([[20]], 1, 0);
  const model: Model = (has, probe) => (probe.phase === "confirm" ? 0.5 : fooled(has, probe));
  const { wrong } = await measure(() => [], { model, trials: 400 });
  expect(wrong).toBeLessThan(0.02);
});
