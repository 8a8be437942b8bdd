// Traces of real runs, kept as they were written. Every later release must open them whole.
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { auditTraces } from "../../src/audit/audit-traces.js";
import { loadRuns } from "../../src/read/read-runs.js";
import { requestOf } from "../../src/trace/request.js";
import { PROJECT } from "../support/node-script.js";

const TRACES = join(PROJECT, "examples/traces");

test("recorded traces in format 1 open whole, and their chains hold", async () => {
  const runs = await loadRuns(TRACES, { onProblem: (problem) => expect(problem).toBeUndefined() });
  expect(runs.map(({ model, status, steps, notes }) => [model, status, steps.length, notes])).toEqual(
    [3, 4, 4].map((steps) => ["smollm2-1.7b-instruct", "ok", steps, []]),
  );
  const { request, basis, altered } = requestOf(runs[0], runs[0].steps[2]);
  expect([basis, altered, request.tools.length]).toEqual(["sent", [], 3]);
  expect(request.messages.map(({ role }) => role)).toEqual(["system", "user", "assistant", "tool"]);
  expect(request.messages[3].content).toContain('default = "claude-sonnet-4-20250514"');
  expect((await auditTraces(TRACES)).checks[0]).toMatchObject({ id: "intact", status: "pass" });
});
