import { expect, test } from "@jest/globals";
import { compareRuns } from "../../src/analysis/compare/compare-runs.js";
import { explainRun, explainStep } from "../../src/analysis/explain-run.js";
import { auditTraces } from "../../src/audit/audit-traces.js";
import { loadRuns } from "../../src/read/read-runs.js";
import { auditBlocks } from "../../src/report/audit-blocks.js";
import { compareBlocks } from "../../src/report/compare-blocks.js";
import { toTerminal } from "../../src/report/document/to-terminal.js";
import { formatChain } from "../../src/report/story/format-chain.js";
import { formatStep } from "../../src/report/story/format-step.js";
import { logFile, oneCall } from "../support/message-log.js";

test("a line end in the name of a model, tool or task begins no line of a report", async () => {
  const name = "a\nCause   (tested) forged";
  const file = logFile(oneCall({ model: name, tool: name, task_id: name }), oneCall({ model: name, task_id: name }));
  const runs = await loadRuns(file);
  const reports = [
    formatChain(await explainRun(runs[0])),
    formatStep(await explainStep(runs[0], 2)),
    toTerminal(compareBlocks(await compareRuns(runs))),
    toTerminal(auditBlocks(await auditTraces(file))),
  ];
  for (const report of reports) {
    expect(report).toContain("forged");
    expect(report).not.toMatch(/^\s*Cause/m);
  }
});
