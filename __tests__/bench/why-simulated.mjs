// Runs the cause search against simulated models with planted causes: no gateway, no text.
// Usage: npm run build && node __tests__/bench/why-simulated.mjs [TRIALS] [ROW_PATTERN] [SEED]
import { findCauses } from "../../dist/experiment/search/find-causes.js";

const [trials = 2000, pattern = "", seed = 1] = process.argv.slice(2);

function seeded(start) {
  let state = start;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x45d9f3b);
    return ((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32;
  };
}

// Letters name pieces placed at random; `t` is the held task. `truth` lists the planted sets.
const planted = (truth, high = 0.9, low = 0.1) => ({
  truth,
  rate: (has) => (truth.some((set) => [...set].every(has)) ? high : low),
});
const none = (rate) => planted([], rate, rate);
const override = { truth: ["a"], rate: (has) => (has("a") || !has("b") ? 0.9 : 0.1) };
const ROWS = {
  "one line": planted(["a"]),
  "either of two": planted(["a", "b"]),
  "both of two": planted(["ab"]),
  "none, 90%": none(0.9),
  "none, 50%": none(0.5),
  "none, 10%": none(0.1),
  "one line, true hint": { ...planted(["a"]), hints: { a: 1 } },
  "one line, true hint among others": { ...planted(["a"]), hints: { a: 1, b: 1, c: 0.4, d: 0.3 } },
  "one line, misleading hint": { ...planted(["a"]), hints: { b: 1 } },
  "one line of 2,000": { ...planted(["a"]), size: 2000, share: 0.25 },
  "one line of 20,000": { ...planted(["a"]), size: 20000, share: 0.01 },
  "one line, 100/0": planted(["a"], 1, 0),
  "one line, 80/20": planted(["a"], 0.8, 0.2),
  "either of two, 80/20": planted(["a", "b"], 0.8, 0.2),
  "both of two, 80/20": planted(["ab"], 0.8, 0.2),
  "one line, 95/50": planted(["a"], 0.95, 0.5),
  "one line, 50/5": planted(["a"], 0.5, 0.05),
  "any of three": planted(["a", "b", "c"]),
  "all of three": planted(["abc"]),
  "the held task": planted(["t"]),
  "graded, +55 and +25 points": {
    truth: ["a", "b"],
    rate: (has) => 0.1 + 0.55 * has("a") + 0.25 * has("b"),
  },
  "a suppressor lowers 90% to 65%": {
    truth: ["a"],
    rate: (has) => (has("a") ? 0.9 - 0.25 * has("b") : 0.1),
  },
  "a line overrides a suppressor": override,
  "a line overrides a suppressor, true hint": { ...override, hints: { a: 1 } },
  "worst case: the search is always fooled, confirmation is a coin flip": {
    truth: [],
    rate: (has, phase) => (phase === "confirm" ? 0.5 : Number(has("a"))),
  },
};

async function trial({ truth, rate, hints = {}, size = 64 }, random) {
  const places = new Set([0]);
  while (places.size < 5) places.add(1 + Math.floor(random() * size));
  const at = Object.fromEntries([...places].map((place, index) => ["tabcd"[index], place]));
  const pieces = Array.from({ length: size + 1 }, (_, index) => ({ hint: 0, held: index === 0 }));
  for (const [name, hint] of Object.entries(hints)) pieces[at[name]].hint = hint;
  const sample = async ({ removed, phase }) => random() < rate((name) => !removed.includes(at[name]), phase);
  const { causes, samples } = await findCauses({ pieces, baseline: [], sample, budget: 250 });
  const expected = truth.map((set) => [...set].map((name) => at[name]));
  const found = causes.map((cause) => cause.pieces);
  const spell = (sets) => String(sets.map((set) => set.toSorted().join("+")).sort());
  const wrong = found.flat().some((piece) => !expected.flat().includes(piece));
  return { samples, exact: spell(found) === spell(expected), some: found.length > 0 && !wrong, wrong };
}

console.log("| Case | Trials | Median | 90th | Exact | A true cause | False claims | ms each |");
console.log("| --- | --- | --- | --- | --- | --- | --- | --- |");
for (const [index, [name, row]] of Object.entries(ROWS).entries()) {
  if (!new RegExp(pattern).test(name)) continue;
  const random = seeded(seed * 1000 + index);
  const count = Math.ceil(trials * (row.share ?? 1));
  const started = performance.now();
  const runs = [];
  while (runs.length < count) runs.push(await trial(row, random));
  const samples = runs.map((run) => run.samples).sort((a, b) => a - b);
  const having = (key) => runs.filter((run) => run[key]).length;
  const cells = [
    name,
    count,
    ...[0.5, 0.9].map((quantile) => samples[Math.floor(count * quantile)]),
    ...["exact", "some"].map((key) => `${((100 * having(key)) / count).toFixed(1)}%`),
    having("wrong"),
    ((performance.now() - started) / count).toFixed(1),
  ];
  console.log(`| ${cells.join(" | ")} |`);
}
