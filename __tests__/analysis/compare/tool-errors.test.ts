import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { compareRuns } from "../../../src/analysis/compare/compare-runs.js";
import { loadRun } from "../../../src/read/read-runs.js";
import { scratch } from "../../support/scratch.js";

test("a result that reads as an error counts in a message log, and in format 1 only if recorded as one", async () => {
  const turns = ["Error: no such card", "错误：订单不存在", "Refunded."].flatMap((content, at) => [
    { role: "assistant", tool_calls: [{ id: `c${at}`, type: "function", function: { name: "pay", arguments: "{}" } }] },
    { role: "tool", tool_call_id: `c${at}`, content },
  ]);
  const log = JSON.stringify({ model: "m", messages: [{ role: "user", content: "Refund." }, ...turns] });
  const run = await loadRun(join(scratch({ "log.jsonl": log }), "log.jsonl"));
  expect((await compareRuns([run])).models[0].tool_errors).toBe(2);
  expect((await compareRuns([{ ...run, source: "trace" }])).models[0].tool_errors).toBe(0);
});
