import { join } from "node:path";
import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { compareRuns } from "../../src/analysis/compare/compare-runs.js";
import { align } from "../../src/analysis/compare/divergence.js";
import { loadRuns } from "../../src/read/read-runs.js";
import { compareBlocks } from "../../src/report/compare-blocks.js";
import { toMarkdown } from "../../src/report/document/to-markdown.js";
import { toTerminal } from "../../src/report/document/to-terminal.js";
import { scratch } from "../support/scratch.js";

/** Each turn is a list of calls, and each call is a tool's name with an optional `:path`. */
function log(turns, fields = {}) {
  const messages = turns.flatMap((calls) => {
    const tool_calls = calls.map((call, id) => {
      const [name, path] = call.split(":");
      return { id: `c${id}`, type: "function", function: { name, arguments: JSON.stringify({ path }) } };
    });
    return [
      { role: "assistant", tool_calls },
      ...tool_calls.map(({ id }) => ({ role: "tool", tool_call_id: id, content: "ok" })),
    ];
  });
  const { answer = "Done.", task = "Go.", ...rest } = fields;
  return {
    model: "m",
    ...rest,
    messages: [{ role: "user", content: task }, ...messages, { role: "assistant", content: answer }],
  };
}
const compared = async (logs, options) =>
  compareRuns(await loadRuns(join(scratch({ "log.json": JSON.stringify(logs) }), "log.json")), options);

test("the order of parallel calls is another path, but no divergence and no difference", async () => {
  const [task] = (await compared([log([["read:a", "list"]]), log([["list", "read:a"]])])).tasks;
  expect(task).toMatchObject({ distinct_paths: 2, first_divergence: null, differences: [] });
  expect(task.alignment.rows.map(({ same }) => same)).toEqual([true, true]);
});

test.each([
  ["tools", [["list"], ["search"], ["read:a"]], { turn: 2, step: 3, kind: "tools" }, ["tools"]],
  ["order", [["read:a"], ["list"]], { turn: 1, kind: "tools" }, ["order"]],
  ["arguments", [["list"], ["read:b"]], { turn: 2, kind: "arguments" }, ["arguments"]],
  ["reading nothing", [], { turn: 1, branches: [{ action: "list()" }, { action: "(answers)" }] }, ["no_tools"]],
])("a difference in %s is found and named", async (_, turns, divergence, kinds) => {
  const [task] = (await compared([log([["list"], ["read:a"]]), log(turns)])).tasks;
  expect(task.first_divergence).toMatchObject(divergence);
  expect(task.differences.map(({ kind }) => kind)).toEqual(kinds);
});

test("answers differ by their words, not by case or punctuation", async () => {
  const [task] = (await compared(["Use A.", "use a", "Use B."].map((answer) => log([], { answer })))).tasks;
  expect(task.differences).toEqual([{ kind: "answer", run: 2, text: "answered: Use B." }]);
});

test.each([
  ["C++", "C#", 1],
  ["-5", "5", 1],
  ["1.5", "1 5", 1],
  ["5%", "5", 1],
  ["x > 5", "x < 5", 1],
  ["✅", "❌", 1],
  ["काम", "कीम", 1],
  ["**`Ａ１`**。", "a1", 0],
  ["# A well-known one: 5.", "a well known one, 5", 0],
])("the answers %s and %s make %d differences", async (first, second, differences) => {
  const [task] = (await compared([first, second].map((answer) => log([], { answer })))).tasks;
  expect(task.differences).toHaveLength(differences);
});

test("an answer that was not recorded neither meets nor fails an expectation", async () => {
  const { tasks, models } = await compared([log([], { answer: "[omitted]" })], { match: "done" });
  expect([tasks[0].runs[0].passed, models[0].pass_hat_k]).toEqual([null, []]);
});

test("runs that are compared as one task are repeats for pass^k too", async () => {
  const logs = ["a", "b"].map((task) => log([], { task, reward: 1 }));
  expect((await compared(logs, { asOneTask: true })).models[0].pass_hat_k).toEqual([1, 1]);
});

test("pass^k is the mean over tasks, from rewards or from an expectation", async () => {
  const logs = [
    [1, 1, 0],
    [1, 0, 0],
  ].flatMap((rewards, task_id) => rewards.map((reward) => log([], { task_id, reward })));
  expect((await compared(logs)).models[0].pass_hat_k).toEqual([0.5, expect.closeTo(1 / 6, 9), 0]);
  expect((await compared(logs, { match: "done" })).models[0].pass_hat_k).toEqual([1, 1, 1]);
  expect((await compared([log([])])).models[0].pass_hat_k).toEqual([]);
});

test("three runs that agree are not called stable, and sixteen are", async () => {
  const report = async (runs) => toTerminal(compareBlocks(await compared(Array(runs).fill(log([["list"]])))));
  expect(await report(3)).toContain("3 of 3 (44 to 100%) took the commonest path. That is too few runs");
  expect(await report(16)).toContain("That is stable.");
});

test("text from a trace stays text in Markdown", async () => {
  const hostile = "a|b <img src=x> [c](http://d) `e` @f";
  const markdown = toMarkdown(
    compareBlocks(
      await compared([
        log([[`read:${hostile}`]], { model: hostile, task: `${hostile}\n# g` }),
        log([], { task: `${hostile}\n# g` }),
      ]),
    ),
  );
  expect(markdown).toContain("a\\|b &lt;img src=x&gt; \\[c\\](http\\://d) \\`e\\` @<!-- -->f");
  expect(markdown).not.toMatch(/<img|a\|b|^# g/m);
});

test("an alignment holds every turn of every run once, in order", () => {
  const turn = fc.constantFrom("a", "b", "c").map((tool) => ({ step: 1, calls: [{ tool, arguments: {} }] }));
  const property = fc.property(fc.array(fc.array(turn, { maxLength: 8 }), { minLength: 1, maxLength: 4 }), (runs) => {
    const rows = align(runs);
    expect(runs.map((_, column) => rows.map((row) => row[column]).filter((cell) => cell !== null))).toEqual(runs);
  });
  fc.assert(property, { seed: 20270102 });
});
