import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { editor } from "../../src/experiment/edits.js";
import { swapModels } from "../../src/experiment/swap.js";
import { whatif } from "../../src/experiment/whatif.js";
import { why } from "../../src/experiment/why.js";
import { loadRun } from "../../src/read/read-runs.js";
import { startScriptedGateway } from "../../src/testing/scripted-gateway.js";

const folder = mkdtempSync(join(tmpdir(), "whatif-"));
const call = { id: "1", type: "function", function: { name: "refund", arguments: '{"id":"A7"}' } };
const messages = [
  { role: "user", content: "Order A7 is damaged." },
  { role: "assistant", content: "", tool_calls: [call] },
  { role: "tool", tool_call_id: "1", content: "ok" },
  { role: "assistant", content: "Done." },
];
writeFileSync(join(folder, "log.jsonl"), JSON.stringify({ model: "scripted", messages }));
const run = await loadRun(join(folder, "log.jsonl"));
const gateway = await startScriptedGateway({
  models: {
    scripted: ({ tools, messages: seen }) =>
      tools?.[0]?.function?.name === "refund" && JSON.stringify(seen).includes("damaged")
        ? { calls: [{ tool: "refund", arguments: { id: "A7" } }] }
        : "No.",
  },
});
afterAll(async () => {
  await gateway.close();
  rmSync(folder, { recursive: true });
});

test("a log without tools is probed with those that the run called", async () => {
  const result = await whatif(run, { config: gateway.settings(), step: 1, drop: ["damaged"] });
  expect([result.before?.rate.hits, result.after.rate.hits, result.changed]).toEqual([10, 0, true]);
  expect(result.notes.join()).toContain("does not hold its tools");
});

test.each([
  ["whatif", (config) => whatif(run, { config, step: 1, drop: ["damaged"], samples: 2 })],
  ["why", (config) => why(run, { config, step: 1 })],
  ["a swap", (config) => swapModels(run, run, { config, samples: 2 })],
])("%s neither sends nor shows what redact_patterns hides in another program's log", async (_, experiment) => {
  const before = gateway.requests.length;
  const result = await experiment(gateway.settings({ tracing: { redact_patterns: ["Order A\\d"] } }));
  const sent = JSON.stringify(gateway.requests.slice(before).map(({ body }) => body));
  expect(sent).toContain("[redacted] is damaged");
  expect(sent + JSON.stringify(result)).not.toContain("Order A7");
});

test("a decision that comes on neither side gets no verdict", async () => {
  const result = await whatif(run, { config: gateway.settings(), step: 1, drop: ["damaged"], match: "Oracle" });
  expect(result).toMatchObject({ changed: null, p_value: null });
  expect(result.notes.join()).toContain("neither side");
});

test.each([
  ["log in to go into it", "in to", "on to", "log on to go into it"],
  ["note: no way", " no ", " one ", "note: one way"],
  ["a  b\nc", "a b c", "x", "x"],
  ["包裹破损", "包裹\n    破损", "完好", "完好"],
])("in %j, replacing %j with %j gives %j", (content, from, to, expected) => {
  const edited = editor(run, { replace: [{ from, to }] })({ messages: [{ role: "user", content }] });
  expect(edited.messages[0]?.content).toBe(expected);
});
