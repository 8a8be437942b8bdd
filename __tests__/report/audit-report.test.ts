import { expect, test } from "@jest/globals";
import { reasoned } from "../../src/analysis/audit/items/reasoned.js";
import { explainRun } from "../../src/analysis/explain-run.js";
import { auditTraces } from "../../src/audit/audit-traces.js";
import { loadRun } from "../../src/read/read-runs.js";
import { formatAuditReport } from "../../src/report/audit-report.js";

const file = "examples/traces/smollm2-default-model.jsonl";
const run = await loadRun(file);
const audit = await auditTraces(file);
const rate = { hits: 4, samples: 4, low: 0.5, high: 1 };
const causes = [{ pieces: [{ kind: "task", text: "Which" }], with: rate, without: rate }];
const testedOn = (model) => ({ ...run, findings: [{ step: 1, model, match: null, verdict: "cause", causes }] });

test("a cause that was tested on another model names it, and is no reason for the run's own", async () => {
  expect(formatAuditReport(audit, [await explainRun(testedOn("other"))], [file])).toContain("(tested on other)");
  const silent = (given) => ({
    ...given,
    steps: [{ ...given.steps[0], thought: null, reply: { ...given.steps[0].reply, text: "", reasoning: null } }],
  });
  expect(reasoned(silent(testedOn("other"))).flags).toHaveLength(1);
  expect(reasoned(silent(testedOn(run.model))).flags).toHaveLength(0);
});

test("the verdict says how many items were not checked", () => {
  const unchecked = audit.checks.filter(({ status }) => status === "not_checked").length;
  expect(formatAuditReport(audit, [], [file])).toContain(`Not checked: ${unchecked} of 11 items.`);
});

test("files outside the working folder are named from the folder that holds them all", () => {
  expect(formatAuditReport(audit, [], ["/srv/a/t.jsonl", "/srv/b/t.jsonl"])).toContain("audit a/t.jsonl b/t.jsonl --");
});
