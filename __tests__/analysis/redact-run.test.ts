import { expect, test } from "@jest/globals";
import { compareRuns } from "../../src/analysis/compare/compare-runs.js";
import { explainRun, explainStep, summarizeRun } from "../../src/analysis/explain-run.js";
import { auditTraces } from "../../src/audit/audit-traces.js";
import { messageRun } from "../../src/read/formats/message-run.js";
import { loadRuns } from "../../src/read/read-runs.js";
import { settingsFrom } from "../../src/settings/load-settings.js";
import type { Run } from "../../src/trace/run.js";
import { writeReport } from "../../src/viewer/index.js";
import { logFile, oneCall } from "../support/message-log.js";
import { reportJson } from "../support/report-data.js";
import { setEnv } from "../support/set-env.js";

const KEY = `ghp_${"A1b2C3d4E5".repeat(4).slice(0, 36)}`;

function foreignRun(padding = 0) {
  const login = { name: "login", arguments: JSON.stringify({ user_id: "ana_17", password: "hunter2xyz" }) };
  return messageRun("run", {
    metadata: { password: "hunter2xyz" },
    messages: [
      { role: "user", content: "Sign in as ana_17." },
      { role: "assistant", tool_calls: [{ id: "1", type: "function", function: login }] },
      { role: "tool", tool_call_id: "1", content: `${"x ".repeat(padding)}${KEY} is the new key` },
      { role: "assistant", content: "Done." },
    ],
  }) as Run;
}

test("a password in a foreign log is in no chain, step or summary, and the run is left as it was", async () => {
  const run = foreignRun();
  const results = [explainRun(run), summarizeRun(run), ...[1, 2, 3].map((step) => explainStep(run, step))];
  expect(JSON.stringify(await Promise.all(results))).not.toContain("hunter2");
  expect(run).toEqual(foreignRun());
});

test("no part of a key shows where a summary cuts it", async () => {
  for (let padding = 100; padding < 120; padding++) {
    expect(JSON.stringify(await explainRun(foreignRun(padding)))).not.toContain("ghp_A");
  }
});

test("what was redacted is marked, and the other arguments keep their sources", async () => {
  expect(await explainStep(foreignRun(), 3)).toMatchObject({ request_altered: ["redacted"] });
  expect(await explainStep(foreignRun(), 2)).toMatchObject({
    altered: ["redacted"],
    evidence: [{ source: { kind: "task" } }, { source: { kind: "unknown", because: "redacted" }, made_up: null }],
  });
});

test("the configured key and redact_patterns are hidden before any report cuts a text", async () => {
  const key = "tt0Qx7Lm2Vb9Rc4Yd5Hf8Jk1As4Zp6Wn3Ee";
  setEnv({ TAOTOKEN_API_KEY: key });
  const config = { tracing: { redact_patterns: ["EMP-\\d+", "[\\da-f]{12}"] } };
  const settings = settingsFrom(config, { file: null, root: "." });
  const result = `Error: EMP-17 ${"x ".repeat(32)}${key}`;
  const file = logFile(oneCall({ task: "Pay EMP-17.", result, answer: `${"z ".repeat(68)}${key}` }));
  const [run] = await loadRuns(file);
  const audit = await auditTraces(file, { config: settings });
  expect(audit.checks.find(({ id }) => id === "errors").findings).toHaveLength(1);
  const chain = await explainRun(run, { settings });
  const { file: report } = await writeReport(file, `${file}.html`, { config: settings });
  const shown = JSON.stringify([audit, chain, await compareRuns([run], { settings })]) + reportJson(report);
  expect(shown).not.toMatch(/tt0Qx7|EMP-17/);
  expect(chain.trace_id).toBe(run.trace_id);
});
