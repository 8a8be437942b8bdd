import { statSync } from "node:fs";
import { expect, test } from "@jest/globals";
import { RunnableLambda } from "@langchain/core/runnables";
import { MemorySaver } from "@langchain/langgraph";
import { createAgent, createMiddleware } from "langchain";
import { requestOf } from "../../../src/trace/request.js";
import { act, textAgent } from "../../support/text-agent.js";
import { call, decisions, inTurn, keyTool, rebuiltRequests, sentRequests, traced } from "../../support/traced.js";

const page = (key) => `${key}: ${"一行文字 and a line of text. ".repeat(30)}`;
const lookup = keyTool("lookup", page);
const turns = (count) =>
  Array.from({ length: count }, (_, i) => ({
    text: `Now ${i}.`,
    reasoning: `Think ${i}.`,
    calls: [call("lookup", { key: `k${i}` })],
  }));

const rewriteInPlace = createMiddleware({
  name: "rewrite",
  wrapModelCall(request, handler) {
    const [task, reply, result] = request.messages;
    if (request.messages.length === 5) {
      result.content = "[cleared]";
      reply.tool_calls[0].args.key = "changed";
    }
    if (request.messages.length === 7) task.content[0].text = "Another task.";
    const messages = request.messages.length > 7 ? [task, ...request.messages.slice(-2)] : request.messages;
    return handler({ ...request, messages });
  },
});
const blockTask = () => ({ messages: [{ role: "user", content: [{ type: "text", text: "Find it." }] }] });

test("each rebuilt request equals what the gateway received, though middleware rewrites and trims in place", async () => {
  const { model, callbacks, run, gateway } = await traced(inTurn(...turns(5), "Done."));
  await createAgent({ model, tools: [lookup], systemPrompt: "Be brief.", middleware: [rewriteInPlace] }).invoke(
    blockTask(),
    { callbacks },
  );
  const recorded = await run();
  expect(JSON.stringify(sentRequests(gateway)[3])).toMatch(/Another task.*changed.*cleared/);
  expect(rebuiltRequests(recorded)).toEqual(sentRequests(gateway));
  for (const step of decisions(recorded))
    expect(requestOf(recorded, step)).toMatchObject({ basis: "sent", altered: [] });
});

test("for another model, requests are rebuilt from what it was handed, and marked so", async () => {
  const { plainModel, callbacks, run, gateway } = await traced(inTurn(...turns(5), "Done."));
  const model = plainModel({ temperature: 0.3 });
  await createAgent({ model, tools: [lookup], middleware: [rewriteInPlace] }).invoke(blockTask(), { callbacks });
  const recorded = await run();
  expect(rebuiltRequests(recorded)).toEqual(sentRequests(gateway).map(({ stream, ...body }) => body));
  expect(requestOf(recorded, recorded.steps[0]).basis).toBe("handed");
});

test.each([
  ["streamMode messages", (agent, input, config) => agent.stream(input, { ...config, streamMode: "messages" })],
  ["streamEvents v2", (agent, input, config) => agent.streamEvents(input, { ...config, version: "v2" })],
  ["streamEvents v3", (agent, input, config) => agent.streamEvents(input, { ...config, version: "v3" })],
])("a run through %s, on a thread with history, is exact and whole", async (_, stream) => {
  const { model, callbacks, run, gateway } = await traced(inTurn("Hello.", ...turns(2), "Done."));
  const agent = createAgent({ model, tools: [lookup], checkpointer: new MemorySaver() });
  const config = { callbacks, configurable: { thread_id: "t1" } };
  await agent.invoke({ messages: "Hi." }, config);
  for await (const _chunk of await stream(agent, { messages: "Find it." }, config));
  const recorded = await run();
  expect(recorded).toMatchObject({ task: "Find it.", final_output: "Done.", status: "ok" });
  expect(rebuiltRequests(recorded)).toEqual(sentRequests(gateway).slice(1));
  expect(recorded.steps[0].reply).toMatchObject({
    text: "Now 0.",
    reasoning: { text: "Think 0." },
    usage: { input_tokens: expect.any(Number) },
  });
});

test("each prompt of a batch gets its own request", async () => {
  const { model, callbacks, runs } = await traced(({ messages }) => `to ${messages[0].content}`);
  await model.generate([["a"], ["b"], ["c"]], { callbacks });
  const rows = (await runs()).map((run) => [run.task, rebuiltRequests(run)[0].messages[0].content, run.final_output]);
  expect(rows.sort()).toEqual([
    ["a", "a", "to a"],
    ["b", "b", "to b"],
    ["c", "c", "to c"],
  ]);
});

async function graphRun(steps) {
  const setup = await traced(inTurn(...turns(steps), "Done."));
  await createAgent({ model: setup.model, tools: [lookup] }).invoke(
    { messages: "Go." },
    { callbacks: setup.callbacks, recursionLimit: 500 },
  );
  return setup;
}

async function textRun(steps) {
  const actions = Array.from({ length: steps }, (_, i) => act(`Now ${i}.`, "lookup", `k${i}`));
  const setup = await traced(inTurn(...actions, "Final Answer: done"));
  await (await textAgent(setup.model, page, { maxIterations: 500 })).invoke(
    { input: "Go." },
    { callbacks: setup.callbacks },
  );
  return setup;
}

test.each([
  ["createAgent", graphRun],
  ["a text ReAct executor", textRun],
])("with %s, 100 steps take about ten times the bytes of 10, and stay exact", async (_, runOf) => {
  const [short, long] = [await runOf(10), await runOf(100)];
  const ratio = statSync(long.file).size / statSync(short.file).size;
  expect(ratio).toBeGreaterThan(8);
  expect(ratio).toBeLessThan(10.5);
  expect(JSON.stringify(rebuiltRequests(await long.run()).at(-1).messages).length).toBeGreaterThan(60_000);
  expect(rebuiltRequests(await long.run())).toEqual(sentRequests(long.gateway));
});

test("a task, result, reasoning and tool description each stand in the file once", async () => {
  const { text } = await graphRun(3);
  for (const once of ['"Go."', "k1: 一行", "Think 1.", "Now 1.", "The lookup tool."])
    expect([once, text().split(once).length - 1]).toEqual([once, 1]);
});

test("a prompt that grows inside a text part is stored as what it adds", async () => {
  const { model, callbacks, run, gateway, text } = await traced(inTurn("More."));
  await RunnableLambda.from(async () => {
    for (let prompt = page("first"), i = 0; i < 5; prompt += page(i++)) {
      await model.invoke([{ role: "user", content: [{ type: "text", text: prompt }] }]);
    }
  }).invoke({}, { callbacks });
  expect(text().split("first: ")).toHaveLength(2);
  expect(rebuiltRequests(await run())).toEqual(sentRequests(gateway));
});
