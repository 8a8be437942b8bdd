import { expect, test } from "@jest/globals";
import { Command, MemorySaver } from "@langchain/langgraph";
import {
  createAgent,
  humanInTheLoopMiddleware,
  summarizationMiddleware,
  toolCallLimitMiddleware,
  toolStrategy,
} from "langchain";
import { z } from "zod";
import { buildAgent } from "../../../src/langchain/agent/build-agent.js";
import { call, inTurn, keyTool, toolSteps, traced } from "../../support/traced.js";

const lookup = keyTool("lookup", () => "TOOL-MARK");
const turn = { calls: [call("lookup", { key: "甲" })] };
const ask = { messages: "PROMPT-MARK" };
const thread = { configurable: { thread_id: "t1" } };

test.each([
  [{ type: "approve" }, { input: '{"key":"甲"}', output: "TOOL-MARK", error: null }],
  [
    { type: "edit", editedAction: { name: "lookup", args: { key: "乙" } } },
    { input: '{"key":"乙"}', error: null },
  ],
  [
    { type: "reject", message: "不行" },
    { input: '{"key":"甲"}', output: expect.stringContaining("不行"), error: { code: "rejected" } },
  ],
])("a reviewer's %j is one step of the resumed run, whose text stays with prompts off", async (decision, step) => {
  const { model, callbacks, runs, text } = await traced(inTurn(turn, "Done."), { includePrompts: false });
  const middleware = [humanInTheLoopMiddleware({ interruptOn: { lookup: true } })];
  const agent = createAgent({ model, tools: [lookup], middleware, checkpointer: new MemorySaver() });
  await agent.invoke(ask, { callbacks, ...thread });
  await agent.invoke(new Command({ resume: { decisions: [decision] } }), { callbacks, ...thread });
  expect((await runs()).map(toolSteps)).toMatchObject([[], [{ tool: "lookup", decision_step: null, ...step }]]);
  expect(text()).not.toContain("PROMPT-MARK");
});

test("a run that ends on a call refused at the tool call limit is not ok", async () => {
  const { model, callbacks, run } = await traced(inTurn(turn));
  const middleware = [toolCallLimitMiddleware({ runLimit: 1 })];
  await createAgent({ model, tools: [lookup], middleware }).invoke(ask, { callbacks });
  expect((await run()).status).toBe("step_limit");
});

test.each([1, 2])("max_steps holds though summaries keep only %i messages", async (messages) => {
  const next = inTurn(...Array(9).fill(turn), "Done.");
  const script = ({ tools }) => (tools ? next() : "A summary.");
  const { model, config, gateway, run } = await traced(script, {}, { harness: { max_steps: 4 } });
  const middleware = [summarizationMiddleware({ model, trigger: { messages: 4 }, keep: { messages } })];
  await expect(buildAgent("default", { config, tools: [lookup], middleware }).invoke(ask)).rejects.toThrow("max_steps");
  expect([(await run()).status, gateway.requests.filter(({ body }) => body.tools).length]).toEqual(["step_limit", 4]);
});

test("a summary of a thread's earlier runs does not bring excluded results into later ones", async () => {
  const next = inTurn(turn, "Done.");
  const script = ({ tools }) => (tools ? next() : "A summary.");
  const { model, callbacks, gateway, text } = await traced(script, { includeToolIo: false });
  const middleware = [summarizationMiddleware({ model, trigger: { messages: 5 }, keep: { messages: 1 } })];
  const agent = createAgent({ model, tools: [lookup], middleware, checkpointer: new MemorySaver() });
  for (const _ of [1, 2]) await agent.invoke(ask, { callbacks, ...thread });
  expect(gateway.requests.find(({ body }) => !body.tools).body.messages[0].content).toContain("TOOL-MARK");
  expect(text()).not.toContain("TOOL-MARK");
});

test("a structured response that fails its schema is a rejected step", async () => {
  const next = inTurn({}, { key: "a" });
  const { model, callbacks, run } = await traced(({ tools }) => ({ calls: [call(tools[0].function.name, next())] }));
  const responseFormat = toolStrategy(z.object({ key: z.string() }));
  await createAgent({ model, tools: [], responseFormat }).invoke(ask, { callbacks });
  expect(await run()).toMatchObject({
    status: "ok",
    final_output: '{"key":"a"}',
    steps: [{}, { error: { code: "rejected" } }, {}],
  });
});
