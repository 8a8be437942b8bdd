import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "@jest/globals";
import { dispatchCustomEvent } from "@langchain/core/callbacks/dispatch";
import { Document } from "@langchain/core/documents";
import { StringOutputParser } from "@langchain/core/output_parsers";
import { ChatPromptTemplate } from "@langchain/core/prompts";
import { Tool } from "@langchain/core/tools";
import { FakeLLM, FakeRetriever } from "@langchain/core/utils/testing";
import { Command, interrupt, MemorySaver, MessagesAnnotation, StateGraph } from "@langchain/langgraph";
import { ToolNode } from "@langchain/langgraph/prebuilt";
import { createAgent, modelCallLimitMiddleware, modelRetryMiddleware, toolRetryMiddleware } from "langchain";
import { DecisionTracer } from "../../../src/handler.js";
import { buildLlm } from "../../../src/langchain/model/build-llm.js";
import { act, textAgent } from "../../support/text-agent.js";
import { call, decisions, inTurn, keyTool, toolSteps, traced } from "../../support/traced.js";

const lookup = keyTool("lookup", (key) => `value of ${key}`);
const ask = { messages: "Find it." };
const oneCall = () => inTurn({ text: "I need a.", calls: [call("lookup", { key: "a" })] }, "Done.");
const refusal = { status: 400, body: { error: { message: "No." } } };

test("a one-tool run is nine events, with the four script fields as strings in place", async () => {
  const { model, callbacks, events } = await traced(inTurn({ calls: [call("lookup", { key: "a" })] }, "Done."));
  await createAgent({ model, tools: [lookup] }).invoke(ask, { callbacks });
  expect(events().map(({ step, event }) => `${step} ${event}`)).toEqual(
    "chain_start llm_start llm_end tool_start tool_end llm_start llm_end chain_end seal"
      .split(" ")
      .map((name, i) => `${i + 1} ${name}`),
  );
  expect(events()[2].payload.generations).toEqual([""]);
  expect(events()[3].payload).toMatchObject({ tool: "lookup", input: '{"key":"a"}' });
  expect(events()[4].payload.output).toBe("value of a");
});

test("a run keeps its name, tags, metadata and thread", async () => {
  const { model, callbacks, run } = await traced(inTurn("Done."));
  const labels = { runName: "support", tags: ["eu"], metadata: { task_id: 7 }, configurable: { thread_id: "t1" } };
  await createAgent({ model, systemPrompt: "Be brief." }).invoke(ask, { callbacks, ...labels });
  expect(await run()).toMatchObject({
    ...{ name: "support", tags: ["eu"], metadata: { task_id: 7 }, task_id: "7", thread_id: "t1" },
    ...{ task: "Find it.", final_output: "Done.", status: "ok", model: "scripted", scripted: true, notes: [] },
    harness: { system_prompt: "Be brief." },
  });
});

test.each([
  ["distinct", ["1", "2", "3"]],
  ["empty", ["", "", ""]],
  ["repeated", ["x", "x", "x"]],
])("parallel calls with %s ids are each joined to their decision and result", async (_, [a, b, c]) => {
  const turn = {
    calls: [call("slow", { key: "a" }, a), call("lookup", { key: "b" }, b), call("lookup", { key: "c" }, c)],
  };
  const { plainModel, callbacks, run } = await traced(inTurn(turn, turn, "Done."));
  const slow = keyTool("slow", (key) => sleep(20, `slow ${key}`));
  await createAgent({ model: plainModel(), tools: [slow, lookup] }).invoke(ask, { callbacks });
  const rows = toolSteps(await run()).map((step) => [
    step.decision_step,
    step.call_index,
    step.tool,
    step.input,
    step.output,
  ]);
  const expected = (decision) => [
    [decision, 0, "slow", '{"key":"a"}', "slow a"],
    [decision, 1, "lookup", '{"key":"b"}', "value of b"],
    [decision, 2, "lookup", '{"key":"c"}', "value of c"],
  ];
  expect(rows).toEqual([...expected(1), ...expected(5)]);
});

test("a tool written as a class is recorded under its name, not its class's", async () => {
  class Lookup extends Tool {
    name = "lookup";
    description = "Looks a key up.";
    _call = async (key) => `value of ${key}`;
  }
  const script = inTurn(
    { calls: [call("lookup", { input: "a" })] },
    "Done.",
    act("So.", "lookup", "b"),
    "Final Answer: 1",
  );
  const { model, callbacks, runs } = await traced(script);
  await createAgent({ model, tools: [new Lookup()] }).invoke(ask, { callbacks });
  await (await textAgent(model, String, { tools: [new Lookup()] })).invoke({ input: "Find it." }, { callbacks });
  expect((await runs()).map(toolSteps)).toMatchObject([
    [{ tool: "lookup", decision_step: 1, output: "value of a" }],
    [{ tool: "lookup", decision_step: 1, output: "value of b" }],
  ]);
});

test("an unknown tool and arguments that fail the schema show as rejected, with what the model was told", async () => {
  const calls = [call("nope"), call("lookup", { key: 1 }), call("lookup", { key: "a" })];
  const { model, callbacks, run, gateway } = await traced(inTurn({ calls }, "Done."));
  await createAgent({ model, tools: [lookup] }).invoke(ask, { callbacks });
  const steps = toolSteps(await run()).sort((a, b) => a.call_index - b.call_index);
  expect(steps.map(({ tool, error }) => [tool, error?.code])).toEqual([
    ["nope", "rejected"],
    ["lookup", "rejected"],
    ["lookup", undefined],
  ]);
  expect(steps.map(({ output }) => output)).toEqual(
    gateway.requests[1].body.messages.slice(-3).map(({ content }) => content),
  );
});

test("a tool that throws is one failed step, and the model's next context names it as the source", async () => {
  const { model, callbacks, run } = await traced(oneCall());
  const broken = keyTool("lookup", () => Promise.reject(new Error("disk on fire")));
  await createAgent({ model, tools: [broken] }).invoke(ask, { callbacks });
  const { steps, messages } = await run();
  expect(toolSteps({ steps })).toMatchObject([{ inferred: false, error: { message: "disk on fire" } }]);
  expect(messages.find(({ message }) => message.role === "tool").step).toBe(2);
});

test("an interrupt pauses the run with its payload, and the resumed run links to it", async () => {
  const { model, callbacks, runs } = await traced(oneCall());
  const careful = keyTool("lookup", () => interrupt({ question: "Sure?" }));
  const agent = createAgent({ model, tools: [careful], checkpointer: new MemorySaver() });
  const config = { callbacks, configurable: { thread_id: "t1" } };
  await agent.invoke(ask, config);
  await agent.invoke(new Command({ resume: "yes" }), config);
  const [paused, resumed] = await runs();
  expect(paused).toMatchObject({ status: "paused", interrupts: [{ question: "Sure?" }], final_output: null });
  expect(toolSteps(paused)).toMatchObject([{ paused: true, error: null }]);
  expect(resumed).toMatchObject({ status: "ok", resumes: paused.trace_id, task: "Find it.", final_output: "Done." });
});

test("a hand-made graph is recorded with its node names, and a static breakpoint is a pause", async () => {
  const { model, callbacks, runs } = await traced(oneCall());
  const graph = new StateGraph(MessagesAnnotation)
    .addNode("plan", async ({ messages }) => ({ messages: await model.bindTools([lookup]).invoke(messages) }))
    .addNode("act", new ToolNode([lookup]))
    .addEdge("__start__", "plan")
    .addConditionalEdges("plan", ({ messages }) => (messages.at(-1).tool_calls.length ? "act" : "__end__"))
    .addEdge("act", "plan")
    .compile({ checkpointer: new MemorySaver(), interruptBefore: ["act"] });
  const config = { callbacks, configurable: { thread_id: "t1" } };
  await graph.invoke(ask, config);
  await graph.invoke(null, config);
  const [paused, resumed] = await runs();
  expect(paused.status).toBe("paused");
  expect(resumed).toMatchObject({ resumes: paused.trace_id, steps: [{ node: "act" }, { node: "plan" }] });
});

test("a text ReAct executor is one run whose actions are its decisions' calls", async () => {
  const script = inTurn(act("Try it.", "missing", "x"), act("I need a.", "lookup", "a"), "Known.\nFinal Answer: 42");
  const { model, callbacks, runs } = await traced(script);
  await (await textAgent(model, (key) => `value of ${key}`)).invoke({ input: "Find it." }, { callbacks });
  const all = await runs();
  expect(all).toMatchObject([{ task: "Find it.", final_output: "42", status: "ok", notes: [] }]);
  expect(all[0].steps).toMatchObject([
    { calls: [{ tool: "missing" }] },
    {
      tool: "missing",
      decision_step: 1,
      error: { code: "rejected" },
      output: expect.stringContaining("not a valid tool"),
    },
    { calls: [{ tool: "lookup", arguments: "a" }] },
    { tool: "lookup", input: "a", output: "value of a", decision_step: 3, error: null },
    { calls: [] },
  ]);
});

test("a classic executor that is given a runId still has its tool steps", async () => {
  const { model, callbacks, run } = await traced(
    inTurn(act("So.", "lookup", "a"), act("So.", "lookup", "b"), "Final Answer: 1"),
  );
  await (await textAgent(model, String)).invoke({ input: "Find it." }, { callbacks, runId: crypto.randomUUID() });
  expect(toolSteps(await run())).toMatchObject([
    { output: "a", error: null },
    { output: "b", error: null },
  ]);
});

test("a tracer on the model alone records each call, marked as partial", async () => {
  const { model, callbacks, runs } = await traced(oneCall());
  model.callbacks = callbacks;
  await createAgent({ model, tools: [lookup] }).invoke(ask);
  const note = { code: "partial", text: expect.stringContaining("callbacks: [tracer]") };
  expect(await runs()).toMatchObject([{ notes: [note] }, { notes: [note], final_output: "Done." }]);
});

test("a tracer on the executor alone records its actions, marked as partial", async () => {
  const { model, callbacks, run } = await traced(inTurn(act("I need a.", "lookup", "a"), "Final Answer: 42"));
  await (await textAgent(model, () => "x", { callbacks })).invoke({ input: "Find it." });
  expect(await run()).toMatchObject({
    final_output: "42",
    notes: [{ code: "partial" }],
    steps: [{ calls: [{ tool: "lookup" }] }],
  });
});

test("a subagent and a retriever are nested under the tool that ran them", async () => {
  const outer = inTurn({ calls: [call("delegate", { key: "a" })] }, "All done.");
  const { model, config, callbacks, run } = await traced({ scripted: outer, "scripted-inner": oneCall() });
  const retriever = new FakeRetriever({
    output: [new Document({ pageContent: "a page", metadata: { source: "a.md" } })],
  });
  const search = keyTool("lookup", async (key) => (await retriever.invoke(key))[0].pageContent);
  const inner = createAgent({ model: buildLlm("scripted-inner", { config }), tools: [search] });
  const delegate = keyTool("delegate", async (key) => (await inner.invoke({ messages: key })).messages.at(-1).content);
  await createAgent({ model, tools: [delegate] }).invoke(ask, { callbacks });
  const { steps } = await run();
  expect(steps.map((step) => [step.tool ?? step.model, step.parent_step])).toEqual([
    ["scripted", null],
    ["delegate", null],
    ["scripted-inner", 2],
    ["lookup", 2],
    ["FakeRetriever", 4],
    ["scripted-inner", 2],
    ["scripted", null],
  ]);
  expect(steps[4]).toMatchObject({
    kind: "retriever",
    input: "a",
    output: "a page",
    artifact: [{ metadata: { source: "a.md" } }],
  });
});

test("a fallback is nested under the call that failed", async () => {
  const { model, config, callbacks, run } = await traced({ scripted: () => refusal, "scripted-spare": () => "Done." });
  await model.withFallbacks([buildLlm("scripted-spare", { config })]).invoke("Hi", { callbacks });
  expect(await run()).toMatchObject({
    status: "ok",
    steps: [{ error: { message: expect.stringContaining("No.") } }, { model: "scripted-spare", parent_step: 1 }],
  });
});

test("a tool's retry is nested under the attempt that failed", async () => {
  const { model, callbacks, run } = await traced(oneCall());
  let attempts = 0;
  const flaky = keyTool("lookup", () => (attempts++ === 0 ? Promise.reject(new Error("busy")) : "fine"));
  await createAgent({ model, tools: [flaky], middleware: [toolRetryMiddleware({ initialDelayMs: 1 })] }).invoke(ask, {
    callbacks,
  });
  expect(toolSteps(await run())).toMatchObject([
    { error: { message: "busy" } },
    { parent_step: 2, decision_step: 1, output: "fine" },
  ]);
});

test("a plain chain, a bare chat model and a text model are a run each", async () => {
  const { model, callbacks, runs } = await traced(inTurn("Blue."));
  const chain = ChatPromptTemplate.fromTemplate("Colour of {thing}?").pipe(model).pipe(new StringOutputParser());
  await chain.invoke({ thing: "the sky" }, { callbacks });
  await model.invoke("Colour?", { callbacks });
  await new FakeLLM({ response: "Red." }).invoke("Colour?", { callbacks });
  expect((await runs()).map((run) => [run.task, run.final_output, run.steps.length, run.scripted, run.notes])).toEqual([
    ["the sky", "Blue.", 1, true, []],
    ["Colour?", "Blue.", 1, true, []],
    ["Colour?", "Red.", 1, true, []],
  ]);
});

test("many runs at once on one tracer stay apart", async () => {
  const script = ({ messages }) =>
    messages.length === 1 ? { calls: [call("lookup", { key: messages[0].content })] } : messages[2].content;
  const { model, callbacks, runs } = await traced(script);
  const agent = createAgent({ model, tools: [lookup] });
  await Promise.all(Array.from({ length: 20 }, (_, i) => agent.invoke({ messages: `task ${i}` }, { callbacks })));
  expect(await runs()).toHaveLength(20);
  for (const run of await runs()) expect([run.steps.length, run.final_output]).toEqual([3, `value of ${run.task}`]);
});

test("two tracers on one file record a run once, and on two files once in each", async () => {
  const { model, tracer, file, runs } = await traced(oneCall());
  const other = await traced(inTurn(""));
  const noisy = keyTool("lookup", (_, config) => dispatchCustomEvent("progress", { done: 1 }, config).then(() => "x"));
  const callbacks = [tracer, new DecisionTracer({ traceFile: file }), other.tracer];
  await createAgent({ model, tools: [noisy] }).invoke(ask, { callbacks });
  for (const all of [await runs(), await other.runs()]) {
    expect(all.map((run) => decisions(run).map(({ request }) => request.exact))).toEqual([[true, true]]);
  }
  expect(other.events().filter(({ event }) => event === "custom")).toMatchObject([
    { payload: { data: { done: 1 }, parent: 4 } },
  ]);
});

const forever = () => ({ calls: [call("lookup", { key: "a" })] });
const agentOf = (model, ...middleware) => createAgent({ model, tools: [lookup], middleware });
test.each([
  ["step_limit", "the recursion limit", forever, (t, c) => agentOf(t.model).invoke(ask, { ...c, recursionLimit: 4 })],
  [
    "step_limit",
    "call-limit middleware",
    forever,
    (t, c) => agentOf(t.model, modelCallLimitMiddleware({ runLimit: 2 })).invoke(ask, c),
  ],
  [
    "step_limit",
    "maxIterations",
    () => act("Again.", "lookup", "a"),
    async (t, c) => (await textAgent(t.model, String, { maxIterations: 2 })).invoke({ input: "x" }, c),
  ],
  ["error", "a failed call", () => refusal, (t, c) => agentOf(t.model).invoke(ask, c)],
  [
    "error",
    "exhausted retries",
    () => refusal,
    (t, c) => agentOf(t.plainModel(), modelRetryMiddleware({ maxRetries: 1, initialDelayMs: 1 })).invoke(ask, c),
  ],
  [
    "error",
    "malformed arguments",
    () => ({ calls: [call("lookup", '{"key": "a')] }),
    (t, c) => agentOf(t.plainModel()).invoke(ask, c),
  ],
  [
    "error",
    "a reply without choices",
    () => ({ status: 200, body: { choices: [] } }),
    (t, c) => t.plainModel().invoke("x", c),
  ],
  [
    "aborted",
    "an abort signal",
    () => sleep(300, "Late."),
    (t, c) => agentOf(t.model).invoke(ask, { ...c, signal: AbortSignal.timeout(100) }),
  ],
  [
    "ok",
    "a model that merely talks of limits",
    () => "Agent stopped due to rain.",
    (t, c) => agentOf(t.model).invoke(ask, c),
  ],
])("the status is %s after %s", async (status, _, script, invoke) => {
  const setup = await traced(script);
  await invoke(setup, { callbacks: setup.callbacks }).catch(() => {});
  await sleep(20);
  expect((await setup.run()).status).toBe(status);
});

test("a call that starts after its run has ended continues that run, and is sealed again", async () => {
  const { model, callbacks, runs, events } = await traced(oneCall());
  let later;
  const leaky = keyTool("lookup", (_, config) => {
    later = () => model.invoke("Summarise.", { callbacks: config.callbacks });
    return "x";
  });
  await createAgent({ model, tools: [leaky] }).invoke(ask, { callbacks });
  await later();
  expect(
    events()
      .slice(-5)
      .map(({ event }) => event),
  ).toEqual(["seal", "llm_start", "seal", "llm_end", "seal"]);
  expect(await runs()).toMatchObject([{ status: "ok", steps: [{}, {}, {}, { parent_step: 2, finished: true }] }]);
});
