import { expect, test } from "@jest/globals";
import { compareRuns } from "../../../src/analysis/compare/compare-runs.js";
import { loadRun } from "../../../src/read/read-runs.js";

const run = await loadRun("examples/traces/smollm2-default-model.jsonl");
const tasksOf = async (...changes: object[]) => {
  const runs = changes.map((change, index) => ({ ...run, task_id: null, trace_id: `run${index}`, ...change }));
  return (await compareRuns(runs)).tasks;
};

test("a run without a task_id joins the one task that has its text", async () => {
  expect((await tasksOf({}, { task_id: "a" })).map(({ task_id, runs }) => [task_id, runs.length])).toEqual([["a", 2]]);
  expect(await tasksOf({}, { task_id: "a" }, { task_id: "b" })).toHaveLength(3);
});

test("one call fewer of a tool is not told as leaving the tool out", async () => {
  const steps = [...run.steps.slice(0, -1), ...run.steps];
  const [task] = await tasksOf({ steps }, {});
  expect(task?.differences[0]?.text).toMatch(/^left out \w+ ×1/);
});

test("a live replay is no repeat of its task", async () => {
  const tasks = await tasksOf({}, {}, { replay_of: { trace_id: "run0", step: 1 } });
  expect(tasks.map(({ runs }) => runs.length)).toEqual([2, 1]);
});

test("a resumed run is no repeat of the run that paused", async () => {
  const tasks = await tasksOf({ status: "paused" }, { resume: true });
  expect(tasks.map(({ runs }) => runs.length)).toEqual([1, 1]);
});

test.each([
  ["was killed", { status: "unfinished", steps: run.steps.slice(0, 1) }],
  ["was recorded without its steps", { steps: [], notes: [{ code: "partial", text: "" }] }],
])("a run that %s is no other path", async (_, change) => {
  expect(await tasksOf({}, change)).toMatchObject([
    { runs: [{}, {}], paths: [{ runs: [0] }], first_divergence: null, differences: [] },
  ]);
});
