import { expect, test } from "@jest/globals";
import type { Probe } from "../../../src/experiment/search/types.js";
import { lines, type Model, planted, search, setsOf, simulated } from "./planted.js";

const certain = (...sets: number[][]) => planted(sets, 1, 0);

test("begins with two full samples and reports only confirmation samples, with both fillers", async () => {
  const probes: Probe[] = [];
  const result = await search((has, probe) => {
    probes.push(probe);
    return Number(has(20));
  });
  expect(probes.slice(0, 2)).toEqual(Array(2).fill({ removed: [], filler: 0, phase: "anchor" }));
  const confirming = probes.filter(({ phase }) => phase === "confirm");
  const without = confirming.filter(({ removed }) => String(removed) === "20");
  expect(new Set(without.map(({ filler }) => filler))).toEqual(new Set([0, 1]));
  const kept = confirming.length - without.length;
  expect(result).toMatchObject({ verdict: "cause", reason: null, samples: probes.length });
  expect(result.causes).toEqual([
    {
      pieces: [20],
      absent: [],
      with: { hits: kept, samples: kept },
      without: { hits: 0, samples: without.length },
    },
  ]);
  expect(probes.some(({ removed }) => removed.includes(0))).toBe(false);
});

test("confirms each redundant cause with the others taken out", async () => {
  const { causes } = await search(certain([5], [30, 31], [60]));
  expect(causes).toMatchObject([
    { pieces: [5], absent: [30, 31, 60] },
    { pieces: [30, 31], absent: [5, 60] },
    { pieces: [60], absent: [5, 30, 31] },
  ]);
});

test("does not claim a line that only rides along in a set", async () => {
  const model: Model = (has, { phase }) => Number(has(40) && (phase === "confirm" || has(10)));
  expect(setsOf(await search(model))).toEqual([[40]]);
});

test("does not claim what only one filler brings about", async () => {
  const model: Model = (has, { filler, phase }) => Number(has(20) || (phase === "confirm" && filler === 1));
  expect(await search(model)).toMatchObject({ verdict: "inconclusive", causes: [] });
});

test("turns to the held pieces when nothing else matters", async () => {
  expect(setsOf(await search(certain([0])))).toEqual([[0]]);
});

test("finds a hinted line that matters only by overriding another", async () => {
  const model: Model = (has) => Number(has(9) || !has(50));
  expect(setsOf(await search(model, { pieces: lines({ 9: 1 }) }))).toEqual([[9]]);
});

test("finds a line that only overrides another, wherever the two stand", async () => {
  for (let cause = 1; cause <= 12; cause++) {
    for (let other = 1; other <= 12; other++) {
      const model: Model = (has) => Number(has(cause) || (other !== cause && !has(other)));
      expect(setsOf(await search(model, { pieces: lines({}, 13) }))).toEqual([[cause]]);
    }
  }
});

test("counts samples that were taken before it as its own", async () => {
  const probes: Probe[] = [];
  const result = await search((_, probe) => Math.min(1, probes.push(probe)), { baseline: [true, false, true] });
  expect(probes[0]?.removed).toHaveLength(64);
  expect(result.samples).toBe(probes.length + 3);
});

test("tells a decision that does not come back from one that always does", async () => {
  expect(await search(() => 0)).toMatchObject({ verdict: "inconclusive", reason: "not_reproduced" });
  expect(await search(() => 1)).toMatchObject({ verdict: "no_cause", reason: "no_gap" });
});

test("copes with no piece, one piece and 20,000", async () => {
  expect(await search(() => 1, { pieces: [] })).toMatchObject({ reason: "no_gap", samples: 2 });
  expect(setsOf(await search(certain([0]), { pieces: lines({}, 1) }))).toEqual([[0]]);
  expect(setsOf(await search(certain([12345]), { pieces: lines({}, 20000) }))).toEqual([[12345]]);
});

test.each([0, 3, 10, 20])("stops at a budget of %d and says so", async (budget) => {
  const result = await search(certain([20]), { budget });
  expect(result).toMatchObject({ verdict: "inconclusive", reason: "budget", samples: budget });
});

test("asks the same probes whatever order the calls finish in", async () => {
  const run = async (lag: number) => {
    const answer = simulated(planted([[7, 50]]), 3);
    const probes: Probe[] = [];
    const sample = async (probe: Probe) => {
      const hit = answer(probe);
      const delay = (4 - (probes.push(probe) % 4)) * lag;
      for (let tick = 0; tick < delay; tick++) await Promise.resolve();
      return hit;
    };
    return { result: await search(() => 0, { sample }), probes };
  };
  expect(await run(5)).toEqual(await run(0));
});

test("on a failure, waits for the calls in flight and keeps what is confirmed", async () => {
  // One stray miss puts off the second cause's confirmation.
  const withOneMiss = (): Model => {
    let misses = 1;
    return (has, { phase }) => Number(has(5) || (has(60) && (phase !== "confirm" || misses-- <= 0)));
  };
  const { samples } = await search(withOneMiss());
  const answer = simulated(withOneMiss(), 0);
  const error = new Error("gateway down");
  let calls = 0;
  const sample = async (probe: Probe) => {
    if (++calls === samples - 1) throw error;
    await new Promise(setImmediate);
    return answer(probe);
  };
  const result = await search(() => 0, { sample });
  expect(result).toMatchObject({ verdict: "cause", reason: "stopped", error, samples: calls - 1 });
  expect(setsOf(result)).toEqual([[5]]);
});
