import { expect, test } from "@jest/globals";
import { createAgent } from "langchain";
import { repeatOf, reproducibility } from "../../../../src/analysis/audit/items/reproducible.js";
import { call, inTurn, keyTool, traced } from "../../../support/traced.js";

const asks = (key, tool = "lookup") => ({ calls: [call(tool, { key })] });

async function twoRuns(...replies) {
  const t = await traced(inTurn(...replies));
  const agent = createAgent({ model: t.model, tools: ["lookup", "refund"].map((name) => keyTool(name, () => "ok")) });
  for (const _ of [1, 2]) await agent.invoke({ messages: "Is it paid?" }, { callbacks: t.callbacks });
  return t.runs();
}

function judged(runs) {
  const repeats = runs.map(repeatOf);
  return repeats.map(reproducibility(repeats));
}

test("repeats agree though they word their free text differently", async () => {
  const runs = await twoRuns(asks("is this order paid for"), "Yes.", asks("has the order been paid"), "yes");
  expect(judged(runs)).toEqual([{ flags: [] }, { flags: [] }]);
});

test.each([
  [[asks("a"), "Yes", asks("a", "refund"), "Yes"], 1, /lookup in 1, refund in 1/],
  [[asks("a"), "Yes", asks("b"), "Yes"], 1, /lookup with different arguments/],
  [[asks("a"), "是", asks("a"), "否"], 3, /different answers/],
])("flags both runs where they part (%#)", async (replies, step, text) => {
  expect(judged(await twoRuns(...replies))).toEqual(
    Array(2).fill({ flags: [{ step, text: expect.stringMatching(text) }] }),
  );
});

test("differently worded answers are left to a reader", async () => {
  expect(judged(await twoRuns("It was paid today.", "It has not been paid."))[0].unchecked).toMatch(/reader/);
});

test("another model, another harness and a replay are no repeats", async () => {
  const [first, second] = await twoRuns("Yes", "No");
  const harness = { ...second.harness, system_prompt: "Be brief." };
  for (const change of [{ model: "other" }, { harness }, { replay_of: { trace_id: first.trace_id, step: 1 } }]) {
    expect(judged([first, { ...second, ...change }])).toEqual(
      Array(2).fill({ flags: [], unchecked: expect.any(String) }),
    );
  }
});

test("the same calls agree whether made together or one by one", async () => {
  const together = { calls: [...asks("a").calls, ...asks("b").calls] };
  expect(judged(await twoRuns(together, "Yes", asks("b"), asks("a"), "Yes"))).toEqual([{ flags: [] }, { flags: [] }]);
});
