import { expect, test } from "@jest/globals";
import { loadRun } from "../../../src/read/read-runs.js";
import { requestOf } from "../../../src/trace/request.js";
import { cleanRuns, fileOf, jsonl, readText } from "../samples.js";

const call = (id, name) => ({ id, type: "function", function: { name, arguments: `{"for":"${name}"}` } });
const asks = (...tool_calls) => ({ role: "assistant", content: null, tool_calls });
const result = (tool_call_id, content) => ({ role: "tool", tool_call_id, content });
const USER = { role: "user", content: "改签" };
const LOG = {
  model: "m",
  task_id: 7,
  trial: 0,
  reward: 1,
  suite: "s",
  tools: [{ type: "function", function: { name: "find" } }],
  messages: [
    { role: "system", content: "Be brief." },
    USER,
    { ...asks(call("1", "find")), reasoning_content: "Look first." },
    result("1", "found"),
    { role: "assistant", content: "Done." },
  ],
};
const oneRun = async (...messages) => (await cleanRuns(jsonl({ messages })))[0];
const joins = (run) => run.steps.filter(({ tool }) => tool).map((step) => [step.decision_step, step.tool, step.output]);

test("each assistant message is a decision on the messages before it", async () => {
  const [run] = await cleanRuns(jsonl(LOG));
  expect(run).toMatchObject({ task: "改签", task_id: "7", trial: 0, reward: 1, status: "ok", final_output: "Done." });
  expect(run).toMatchObject({ started_at: null, metadata: { suite: "s" }, harness: { system_prompt: "Be brief." } });
  expect(run.steps[0]).toMatchObject({ latency_ms: null, reply: { usage: null, reasoning: { text: "Look first." } } });
  const request = { model: "m", messages: LOG.messages.slice(0, 4), tools: LOG.tools };
  expect(requestOf(run, run.steps[2])).toEqual({ basis: "handed", altered: [], request });
  expect(run.messages.map(({ step }) => step)).toEqual([null, null, 1, 2, 3]);
});

test("results join by id within their turn, and then by order", async () => {
  const run = await oneRun(
    asks(call("1", "a"), call("2", "b")),
    result("2", "B"),
    result("1", "A"),
    asks(call("1", "c"), call("", "d"), call("1", "e")),
    result(undefined, "D"),
    result("1", "C"),
    result("1", "E"),
  );
  expect(joins(run).map(String)).toEqual(["1,b,B", "1,a,A", "4,d,D", "4,c,C", "4,e,E"]);
});

test("arguments and results logged as data, and the older function calls, are read", async () => {
  const run = await oneRun(
    asks({ name: "a", args: { n: 1 } }),
    result(undefined, { ok: true }),
    { role: "assistant", function_call: { name: "b", arguments: "{}" }, usage: { prompt_tokens: 9 } },
    { role: "function", name: "b", content: "B" },
  );
  expect(joins(run).map(String)).toEqual(['1,a,{"ok":true}', "3,b,B"]);
  expect(run.steps[0].calls[0].arguments).toEqual({ n: 1 });
  expect(run.steps[2].reply.usage).toMatchObject({ input_tokens: 9, output_tokens: null });
});

test("a log that stops at a call is unfinished", async () => {
  expect(await oneRun(USER, asks(call("1", "a")))).toMatchObject({ status: "unfinished", final_output: null });
});

test.each([
  ["an array", JSON.stringify([LOG, LOG])],
  ["an indented array with CRLF and a BOM", `\uFEFF${JSON.stringify([LOG, LOG], null, 2).replaceAll("\n", "\r\n")}`],
  ["indented objects", `${JSON.stringify(LOG, null, "\t")}\n`.repeat(2)],
  ["objects wrapped by hand", jsonl(LOG, LOG).replaceAll('"messages":[', '"messages":[\n  ')],
])("%s gives the same runs and ids as JSON Lines", async (_, text) => {
  const expected = await cleanRuns(jsonl(LOG, LOG));
  expect(expected[0].trace_id).not.toBe(expected[1].trace_id);
  expect(await cleanRuns(text)).toEqual(expected);
});

test("without times, the newest run is the last", async () => {
  expect((await loadRun(fileOf(jsonl(LOG, { ...LOG, trial: 1 })))).trial).toBe(1);
});

test.each([
  ["a message without a role", jsonl({ messages: [USER, {}] }, LOG), 1],
  ["another vendor's blocks", jsonl(LOG, { messages: [{ role: "assistant", content: [{ type: "tool_use" }] }] }), 2],
  ["Python's NaN", jsonl(LOG, LOG).replace('"reward":1', '"reward": NaN'), 1],
  ["a cut-off array", JSON.stringify([LOG, LOG]).slice(0, -30), 1],
  ["a lost brace in an array", JSON.stringify([LOG, LOG], null, 2).replace("      },\n", ""), 2],
])("%s costs that run only", async (_, text, line) => {
  const { runs, damaged } = await readText(text);
  expect([runs.map(({ final_output }) => final_output), damaged]).toEqual([["Done."], [line]]);
});
