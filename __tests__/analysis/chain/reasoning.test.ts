import { expect, test } from "@jest/globals";
import { brokenExpectations } from "../../../src/analysis/check/expectations.js";
import { compareRuns } from "../../../src/analysis/compare/compare-runs.js";
import { explainRun } from "../../../src/analysis/explain-run.js";
import { inTurn, traced } from "../../support/traced.js";

test("what a model only thought is no part of its answer", async () => {
  const { model, callbacks, runs } = await traced(
    inTurn("<think>PostgreSQL is too much.</think>\n\nSQLite", "Not PostgreSQL.</think>SQLite"),
  );
  for (const _ of [1, 2]) await model.invoke("Which database?", { callbacks });
  const both = await runs();
  expect(await explainRun(both[0])).toMatchObject({
    final_output: "SQLite",
    steps: [{ reasoning_trace: "PostgreSQL is too much." }],
  });
  expect(await compareRuns(both, { match: "PostgreSQL" })).toMatchObject({
    models: [{ pass_hat_k: [0, 0] }],
    tasks: [{ differences: [] }],
  });
  expect(brokenExpectations(both[0], { answer: ["PostgreSQL"] })).toEqual([
    'The answer does not match "PostgreSQL": SQLite',
  ]);
});
