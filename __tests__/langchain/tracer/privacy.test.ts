import { existsSync, statSync } from "node:fs";
import { describe, expect, test } from "@jest/globals";
import { FakeRetriever } from "@langchain/core/utils/testing";
import { Annotation, MemorySaver, StateGraph } from "@langchain/langgraph";
import { createAgent } from "langchain";
import { DecisionTracer } from "../../../src/handler.js";
import { requestOf } from "../../../src/trace/request.js";
import { act, textAgent } from "../../support/text-agent.js";
import { call, inTurn, keyTool, toolSteps, traced } from "../../support/traced.js";

const MARKERS = { includePrompts: /PROMPT-MARK/, includeToolIo: /TOOL-MARK/, includeReplies: /REPLY-MARK/ };
const turn = (tool) => ({ text: "REPLY-MARK", reasoning: "REPLY-MARK", calls: [call(tool, { key: "TOOL-MARK in" })] });

const SCENARIOS = {
  async "a thread with history, a subagent, and rejected and failing calls"(options) {
    const setup = await traced(
      inTurn(turn("lookup"), turn("nope"), turn("broken"), turn("delegate"), "REPLY-MARK"),
      options,
    );
    const tools = [
      keyTool("lookup", () => ["TOOL-MARK out", { rows: "TOOL-MARK" }], { responseFormat: "content_and_artifact" }),
      keyTool("broken", () => Promise.reject(new Error("TOOL-MARK failed"))),
      keyTool("delegate", (key) => setup.model.invoke(key).then(() => "TOOL-MARK")),
    ];
    const agent = createAgent({
      model: setup.model,
      tools,
      systemPrompt: "PROMPT-MARK",
      checkpointer: new MemorySaver(),
    });
    const config = { callbacks: setup.callbacks, configurable: { thread_id: "t1" } };
    for (const messages of ["PROMPT-MARK one", "PROMPT-MARK two"]) await agent.invoke({ messages }, config);
    return setup;
  },
  async "a text ReAct executor"(options) {
    const setup = await traced(
      inTurn(act("REPLY-MARK", "lookup", "TOOL-MARK in"), "REPLY-MARK\nFinal Answer: REPLY-MARK"),
      options,
    );
    const agent = await textAgent(setup.model, () => "TOOL-MARK out", { returnIntermediateSteps: true });
    await agent.invoke({ input: "PROMPT-MARK" }, { callbacks: setup.callbacks });
    return setup;
  },
  async "a graph that keeps everything in its state"(options) {
    const setup = await traced(inTurn("REPLY-MARK"), options);
    const retriever = new FakeRetriever({ output: [{ pageContent: "TOOL-MARK", metadata: {} }] });
    const graph = new StateGraph(Annotation.Root({ question: Annotation(), found: Annotation(), draft: Annotation() }))
      .addNode("write", async ({ question }) => {
        const first = await setup.model.invoke(question);
        const [{ pageContent: found }] = await retriever.invoke(question);
        return { found, draft: (await setup.model.invoke(`${first.content} ${found}`)).content };
      })
      .addEdge("__start__", "write");
    await graph.compile().invoke({ question: "PROMPT-MARK" }, { callbacks: setup.callbacks });
    return setup;
  },
};

describe.each(Object.entries(SCENARIOS))("in %s", (_, scenario) => {
  test.each(Object.keys(MARKERS))("%s off keeps that text out, and the other kinds in", async (off) => {
    const { text } = await scenario({ [off]: false });
    for (const [name, marker] of Object.entries(MARKERS))
      expect([name, marker.test(text())]).toEqual([name, name !== off]);
  });

  test("all three off leave the same steps and usage, and no text", async () => {
    const hidden = await scenario({ includePrompts: false, includeToolIo: false, includeReplies: false });
    const shape = async ({ runs }) =>
      (await runs()).map(({ status, steps }) => [
        status,
        steps.map((step) => step.tool ?? [step.calls.map(({ tool }) => tool), step.reply.usage !== null]),
      ]);
    expect(hidden.text()).not.toMatch(/MARK|The lookup tool/);
    expect(await shape(hidden)).toEqual(await shape(await scenario({})));
  });
});

test("an error that quotes the prompt is kept out with it", async () => {
  const { model, callbacks, text, run } = await traced(
    () => ({ status: 400, body: { error: { message: "Bad: PROMPT-MARK" } } }),
    { includePrompts: false },
  );
  await expect(model.invoke("PROMPT-MARK", { callbacks })).rejects.toThrow("PROMPT-MARK");
  expect(text()).not.toContain("PROMPT-MARK");
  expect((await run()).error.fix).toEqual(expect.any(String));
});

test("keys are in no event, wherever they stood, and the step says it was redacted", async () => {
  const key = `sk-${"a1B2c3D4".repeat(4)}`;
  const plainKey = "0f3a-gateway-key-of-no-known-shape";
  const ordinary = "task-management-dashboard-settings";
  const result = [
    key,
    JSON.stringify({ body: JSON.stringify({ password: "hunter2hunter2" }) }),
    "postgres://app:s3cretpass@db/x",
    `Authorization: Bearer ${plainKey}`,
    ordinary,
  ].join("\n");
  const script = inTurn(
    { calls: [call("lookup", { key })] },
    { status: 401, body: { error: { message: `Bad key ${plainKey}` } } },
  );
  const { plainModel, callbacks, text, run, file } = await traced(
    script,
    {},
    { models: { candidates: { other: { id: "x", api_key_env: "PRIVACY_TEST_KEY" } } } },
  );
  process.env.PRIVACY_TEST_KEY = plainKey;
  const agent = createAgent({ model: plainModel({ apiKey: plainKey }), tools: [keyTool("lookup", () => result)] });
  const config = { callbacks, context: { token: "ctx-secret" }, metadata: { api_key: "meta-secret" }, tags: [key] };
  await expect(agent.invoke({ messages: `Use ${key}` }, config)).rejects.toThrow(plainKey);
  for (const secret of [key, plainKey, "hunter2", "s3cretpass", "ctx-secret", "meta-secret"])
    expect(text()).not.toContain(secret);
  expect(text()).toContain(ordinary);
  const recorded = await run();
  expect(recorded.steps[1].altered).toEqual(["redacted"]);
  expect(requestOf(recorded, recorded.steps[0]).altered).toEqual(["redacted"]);
  if (process.platform !== "win32") expect(statSync(file).mode & 0o777).toBe(0o600);
});

test("the user's patterns, values and function are applied", async () => {
  const options = {
    redactPatterns: [/EMP-\d+/],
    secrets: ["blue-horse-battery"],
    redact: (text) => text.replaceAll("Acme", "A."),
  };
  const { model, callbacks, run } = await traced(inTurn("Fine."), options);
  await model.invoke("EMP-12 of Acme has blue-horse-battery", { callbacks });
  expect((await run()).task).toBe("[redacted] of A. has [redacted]");
});

test("values that JSON cannot hold become markers, and the event, run and agent survive", async () => {
  const awkward = { big: 2n ** 70n, bytes: Buffer.from("abc"), half: "a\ud800b", kept: "plain" };
  Object.defineProperty(awkward, "bad", {
    enumerable: true,
    get: () => {
      throw new Error("no");
    },
  });
  awkward.self = awkward;
  const { model, callbacks, run, text, events } = await traced(
    inTurn({ calls: [call("lookup", { key: "a" })] }, "Done."),
  );
  const image = { type: "image_url", image_url: { url: `data:image/png;base64,${"QUJD".repeat(5000)}` } };
  const lookup = keyTool("lookup", () => ["fine", awkward], { responseFormat: "content_and_artifact" });
  await createAgent({ model, tools: [lookup] }).invoke(
    { messages: [{ role: "user", content: [{ type: "text", text: "Look." }, image] }] },
    { callbacks },
  );
  const recorded = await run();
  expect(recorded).toMatchObject({ status: "ok", lost_events: 0, task: "Look." });
  expect(toolSteps(recorded)).toMatchObject([
    {
      output: "fine",
      altered: ["marker"],
      artifact: { kept: "plain", self: expect.any(String), bad: expect.any(String) },
    },
  ]);
  expect(requestOf(recorded, recorded.steps[0]).altered).toEqual(["marker"]);
  expect(text()).not.toMatch(/QUJDQUJD|\\ud800/);

  const graph = new StateGraph(Annotation.Root({ data: Annotation() }))
    .addNode("pass", () => ({}))
    .addEdge("__start__", "pass");
  await graph.compile().invoke({ data: awkward }, { callbacks });
  expect(events().at(-3).payload).toMatchObject({ altered: ["marker"], inputs: { data: { kept: "plain" } } });
  expect(await run()).toMatchObject({ status: "ok", lost_events: 0 });
});

test("options beat the settings, and a disabled tracer writes nothing", async () => {
  const { model, callbacks, file, gateway } = await traced(inTurn("Fine."), { enabled: false });
  await model.invoke("PROMPT-MARK", { callbacks });
  expect(existsSync(file)).toBe(false);
  const seen = [];
  const config = gateway.settings({ tracing: { enabled: false, include_prompts: false, include_replies: false } });
  await model.invoke("PROMPT-MARK", {
    callbacks: [new DecisionTracer({ config, includePrompts: true, onEvent: (event) => seen.push(event) })],
  });
  expect(seen[0].payload.run).toMatchObject({ task: "PROMPT-MARK", excluded: ["replies"] });
});

test("a misspelt or mistyped privacy option is an error", () => {
  expect(() => new DecisionTracer({ includePrompt: false })).toThrow("Did you mean includePrompts?");
  expect(() => new DecisionTracer({ includeToolIo: "false" })).toThrow("type boolean");
});

test.each([
  ['```json\n{"action": "lookup", "action_input": "TEXT"}\n```', false],
  ["<tool>lookup</tool><tool_input>TEXT", false],
  ['Action:\n```json\n{"action": "Final Answer", "action_input": "TEXT"}\n```', true],
])("with tool I/O off, the text in the reply %j is kept: %s", async (reply, isKept) => {
  const { model, callbacks, text } = await traced(() => reply, { includeToolIo: false });
  await model.invoke("Go.", { callbacks });
  expect(text().includes("TEXT")).toBe(isKept);
});
