// Lists and explains the public runs that stand beside the project, and checks the values published with them.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { compareRuns, explainRun, explainStep, formatChain, formatStep, loadRuns } from "../../dist/index.js";

const path = (name) => fileURLToPath(new URL(name, import.meta.url));
const DATA = path("../../../shared/data");

test("every run lists and explains", async () => {
  const listed = execFileSync(process.execPath, [path("../../dist/cli/main.js"), "list", DATA, "--json"], {
    maxBuffer: 1e9,
  });
  assert.equal(JSON.parse(listed).length, 328);

  for (const run of await loadRuns(DATA)) {
    assert.match(
      formatChain(await explainRun(run), { width: 100, color: false }),
      run.steps.length > 0 ? /^1\. {2}Decision/m : /0 steps/,
    );
    if (run.steps.length > 0) assert.match(formatStep(await explainStep(run, 1)), /What the model saw/);
  }
});

test("exactly the four made-up identifiers have no source", async () => {
  const airline = await Promise.all((await loadRuns(`${DATA}/tau-bench-airline`)).map((run) => explainRun(run)));
  const identifiers = airline.flatMap(({ task_id, trial, steps }) =>
    steps
      .flatMap(({ tool, evidence = [] }) => evidence.map((entry) => ({ task_id, trial, tool, ...entry })))
      .filter(({ argument }) => /(?:_id|flight_number)$/.test(argument)),
  );
  assert.equal(identifiers.length, 1346);
  assert.deepEqual(
    identifiers
      .filter(({ source }) => source === null)
      .map(({ task_id, trial, tool, argument, made_up }) => `${task_id} ${trial} ${tool} ${argument} ${made_up}`)
      .sort(),
    ["20 1", "20 3", "26 0", "26 2"].map((run) => `${run} update_reservation_flights payment_id identifier`),
  );
});

test("the airline runs give the published pass^k and path counts", async () => {
  const { models, tasks } = await compareRuns(await loadRuns(`${DATA}/tau-bench-airline`));
  assert.deepEqual(
    models[0].pass_hat_k.map((chance) => chance.toFixed(3)),
    ["0.420", "0.273", "0.220", "0.200"],
  );
  assert.deepEqual(
    [1, 2, 3, 4].map((count) => tasks.filter(({ distinct_paths }) => distinct_paths === count).length),
    [2, 7, 17, 24],
  );
});
