import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "@jest/globals";
import { Command, interrupt, MemorySaver } from "@langchain/langgraph";
import { DecisionTracer } from "../../../src/handler.js";
import { buildAgent, REASON_INSTRUCTION } from "../../../src/langchain/agent/build-agent.js";
import {
  call,
  decisions,
  inTurn,
  keyTool,
  rebuiltRequests,
  sentRequests,
  toolSteps,
  traced,
} from "../../support/traced.js";

const lookup = keyTool("lookup", (key) => `value of ${key}`);
const turn = { calls: [call("lookup", { key: "a" })] };
const needing = (modelCalls) => inTurn(...Array(modelCalls - 1).fill(turn), "Done.");
const ask = { messages: "Find it." };

test("a task that needs 15 model calls is ok, and the next on its thread gets 15 of its own", async () => {
  const script = [...Array(14).fill(turn), "Done."];
  const { config, runs } = await traced(inTurn(...script, ...script));
  const agent = buildAgent("default", { config, tools: [lookup], checkpointer: new MemorySaver() });
  for (const _ of [1, 2]) await agent.invoke(ask, { configurable: { thread_id: "t1" } });
  expect((await runs()).map((run) => [run.status, decisions(run).length])).toEqual([
    ["ok", 15],
    ["ok", 15],
  ]);
});

test("a task that needs 16 stops at the limit, without the 16th call", async () => {
  const { config, run, gateway } = await traced(needing(16));
  await expect(buildAgent("default", { config, tools: [lookup] }).invoke(ask)).rejects.toThrow("max_steps");
  expect([(await run()).status, gateway.requests.length]).toEqual(["step_limit", 15]);
});

test("the first event states the model and the harness, and the prompt asks for reasons", async () => {
  const { config, events, text, run, gateway } = await traced(needing(2));
  await buildAgent("default", { config, tools: [lookup], systemPrompt: "Be brief." }).invoke(ask);
  expect(events()[0].payload.run).toMatchObject({
    format: 1,
    model: "scripted",
    harness: {
      prompt: { message: { content: `Be brief.\n\n${REASON_INSTRUCTION}` } },
      tools: [{ tool: { function: { name: "lookup" } } }],
      limits: { max_steps: 15, tool_timeout_seconds: 30 },
    },
  });
  for (const once of ["Be brief.", "The lookup tool."]) expect(text().split(once)).toHaveLength(2);
  expect(rebuiltRequests(await run())).toEqual(sentRequests(gateway));
});

test("a tool that hangs is signalled and given up on, and the model is told", async () => {
  const { config, run, gateway } = await traced(needing(2), {}, { harness: { tool_timeout_seconds: 0.05 } });
  let signal;
  const hanging = keyTool("lookup", (_, config) => {
    signal = config.signal;
    return new Promise(() => {});
  });
  await buildAgent("default", { config, tools: [hanging] }).invoke(ask);
  await sleep(10);
  expect(signal.aborted).toBe(true);
  expect(gateway.requests[1].body.messages.at(-1).content).toContain("timed out after 0.05 seconds");
  expect(await run()).toMatchObject({ status: "ok", steps: [{}, { error: expect.any(Object) }, {}] });
});

test("exceptions and bad arguments come back as results, without a stack trace", async () => {
  const { config, gateway, run } = await traced(
    inTurn({ calls: [call("broken", { key: "a" }), call("lookup", { key: 1 })] }, "Done."),
  );
  const broken = keyTool("broken", () => Promise.reject(new Error("disk on fire")));
  await buildAgent("default", { config, tools: [lookup, broken] }).invoke(ask);
  const [thrown, rejected] = gateway.requests[1].body.messages.slice(-2).map(({ content }) => content);
  expect(thrown).toBe("Error: disk on fire");
  expect(rejected).toMatch(/expected string/);
  expect(rejected).not.toMatch(/node_modules/);
  expect(toolSteps(await run())).toHaveLength(2);
});

test("an interrupt in a tool still pauses the agent", async () => {
  const { config, runs } = await traced(needing(2));
  const agent = buildAgent("default", {
    config,
    tools: [keyTool("lookup", () => interrupt("Sure?"))],
    checkpointer: new MemorySaver(),
  });
  for (const input of [ask, new Command({ resume: "yes" })])
    await agent.invoke(input, { configurable: { thread_id: "t1" } });
  expect((await runs()).map(({ status }) => status)).toEqual(["paused", "ok"]);
});

test("a tracer passed at invoke takes the run over, with its own privacy options", async () => {
  const { config, runs, text } = await traced(needing(2));
  const callbacks = [new DecisionTracer({ config, includePrompts: false })];
  await buildAgent("default", { config, tools: [lookup] }).invoke(ask, { callbacks });
  expect(await runs()).toMatchObject([{ steps: [{}, {}, {}], harness: { limits: { max_steps: 15 } } }]);
  expect(text()).not.toContain("Find it.");
});

test("used as a subagent, it is nested in the outer run and not recorded twice", async () => {
  const { config, runs } = await traced({ scripted: needing(2), "scripted-inner": () => "Inner." });
  const inner = buildAgent("scripted-inner", { config });
  const delegate = keyTool("lookup", (key) => inner.invoke({ messages: key }).then(() => "fine"));
  await buildAgent("default", { config, tools: [delegate] }).invoke(ask);
  expect(await runs()).toMatchObject([{ steps: [{}, {}, { model: "scripted-inner", parent_step: 2 }, {}] }]);
});
