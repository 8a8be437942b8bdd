import { expect, test } from "@jest/globals";
import { explainRun, explainStep, summarizeRun } from "../../src/analysis/explain-run.js";
import { messageRun } from "../../src/read/formats/message-run.js";
import type { Run } from "../../src/trace/run.js";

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
