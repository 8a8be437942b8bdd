import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { afterAll, describe, expect, jest, test } from "@jest/globals";
import { ToolMessage } from "@langchain/core/messages";
import { BaseRetriever } from "@langchain/core/retrievers";
import { RunnableLambda } from "@langchain/core/runnables";
import { StructuredTool, tool } from "@langchain/core/tools";
import { MemorySaver, MessagesAnnotation, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent, modelRetryMiddleware } from "langchain";
import { z } from "zod";
import {
  buildAgent,
  buildLlm,
  DecisionTracer,
  explainRun,
  formatChain,
  formatReplay,
  loadRun,
  loadRuns,
  replay,
  runTask,
} from "../../src/index.js";
import { replayModel, replayTools, startScriptedGateway } from "../../src/testing/index.js";
import { scratch } from "../support/scratch.js";
import { act, textAgent } from "../support/text-agent.js";

const call = (key) => ({ tool: "lookup", arguments: { key } });
let failures = 0;
const gateway = await startScriptedGateway({
  models: {
    scripted({ messages }) {
      if (failures-- > 0) return { status: 400, body: { error: { message: "Not now." } } };
      const last = messages.at(-1);
      if (last.role === "user")
        return { reasoning: "Look.", calls: last.content.split(" ").map((key) => call(key === "7" ? 7 : key)) };
      return last.content === "see z" ? { calls: [call("z")] } : `Found ${last.content}`;
    },
    "scripted-other": () => "Other answer",
    "scripted-text": ({ messages }) =>
      messages[0].content.includes("value of a")
        ? "Final Answer: done"
        : act("Look.", messages[0].content.includes("not a valid") ? "lookup" : "nope", "a"),
  },
});
afterAll(gateway.close);

let executed = [];
const find = (key) => {
  executed.push(key);
  if (key === "bad") throw new TypeError("No such key.");
  return key === "slow" ? new Promise(() => {}) : `value of ${key}`;
};
const lookup = (description = "Looks a key up.", work = find) =>
  tool(async ({ key }) => work(key), { name: "lookup", description, schema: z.object({ key: z.string() }) });
const plain = ({ model }, fields = {}) =>
  createAgent({ model, tools: [lookup()], systemPrompt: "Be brief.", ...fields });
const built = ({ model, config }) => buildAgent(model, { config, tools: [lookup()] });
const graph = (model, tools) =>
  new StateGraph(MessagesAnnotation)
    .addNode("think", async ({ messages }) => ({ messages: [await model.bindTools([lookup()]).invoke(messages)] }))
    .addNode("tools", tools)
    .addEdge("__start__", "think")
    .addConditionalEdges("think", toolsCondition)
    .addEdge("tools", "think")
    .compile();
const openAi = () =>
  new ChatOpenAI({
    model: "scripted",
    temperature: 0.3,
    apiKey: "none",
    configuration: { baseURL: `${gateway.url}/v1` },
  });

async function record(agent, task = "a b", tables = {}) {
  const file = join(scratch(), "trace.jsonl");
  const config = gateway.settings({ ...tables, tracing: { trace_file: file, ...tables.tracing } });
  await runTask(task, { agent, config });
  executed = [];
  gateway.requests.length = 0;
  return { run: await loadRun(file), config, file };
}

describe("offline", () => {
  test.each([
    ["buildAgent", built, "a bad 7 slow"],
    ["createAgent", plain, "a bad 7 中文"],
    ["a ToolNode graph", ({ model }) => graph(model, new ToolNode([lookup()])), "a bad 7"],
    ["another vendor's model", () => plain({ model: openAi() }), "a b"],
    ["a text ReAct executor", ({ config }) => textAgent(buildLlm("scripted-text", { config }), find), "a"],
    ["a secret in the prompt", (context) => plain(context, { systemPrompt: `Use sk-${"a1B2".repeat(10)} here.` }), "a"],
  ])("matches with %s, and calls, executes and writes nothing", async (_, agent, task) => {
    const { run, config, file } = await record(agent, task, { harness: { tool_timeout_seconds: 0.05 } });
    const before = readFileSync(file, "utf8");
    const result = await replay(run, { agent, config });
    expect(result.difference).toBeNull();
    expect(run.status).toBe("ok");
    expect(result.replayed.tools).toBeGreaterThan(0);
    expect([executed, gateway.requests, readFileSync(file, "utf8")]).toEqual([[], [], before]);
  });

  test.each([
    [{ systemPrompt: "Be long." }, { kind: "system_prompt", step: 1, before: "Be brief.", after: "Be long." }],
    [{ tools: [lookup("查找")] }, { kind: "tool_description", name: "lookup", after: "查找" }],
    [{ tools: [] }, { kind: "tool", name: "lookup", after: null }],
    [{ tools: [Object.assign(lookup(), { returnDirect: true })] }, { kind: "missing_call", step: 4 }],
    [
      { model: buildLlm("scripted", { config: gateway.settings(), temperature: 1 }) },
      { kind: "setting", name: "temperature", after: "1" },
    ],
  ])("names the first difference %#", async (fields, difference) => {
    const { run, config } = await record(plain);
    const result = await replay(run, { config, agent: (context) => plain(context, fields) });
    expect(result).toMatchObject({ matches: false, difference });
    expect(formatReplay(result)).toContain("differs");
  });

  test("names an extra call", async () => {
    const { run, config } = await record(plain);
    const agent = (context) => plain(context).graph.pipe(() => context.model.invoke("Again"));
    expect((await replay(run, { config, agent })).difference).toMatchObject({ kind: "extra_call", after: "Again" });
  });

  test("repeats a failed model call and its retry", async () => {
    const agent = (context) =>
      plain(context, { middleware: [modelRetryMiddleware({ initialDelayMs: 1, retryOn: () => true })] });
    failures = 1;
    const { run, config } = await record(agent);
    expect(await replay(run, { config, agent })).toMatchObject({ difference: null, replayed: { decisions: 3 } });
  });

  test("gives a subagent's result, and checks its steps only with live tools", async () => {
    const outer = (systemPrompt) => (context) => {
      const ask = async (key) =>
        (await plain(context, { systemPrompt }).invoke({ messages: key })).messages.at(-1).content;
      return plain(context, { tools: [lookup(undefined, ask)] });
    };
    const { run, config } = await record(outer("Inner."));
    expect(await replay(run, { config, agent: outer("New.") })).toMatchObject({
      matches: true,
      notes: [expect.stringContaining("subagent")],
    });
    expect(executed).toEqual([]);
    expect((await replay(run, { config, agent: outer("Inner."), liveTools: true })).difference).toBeNull();
    expect((await replay(run, { config, agent: outer("New."), liveTools: true })).difference).toMatchObject({
      after: "New.",
    });
    expect(gateway.requests).toEqual([]);
  });

  test("gives a retriever's documents, and streams a recorded reply", async () => {
    class Notes extends BaseRetriever {
      lc_namespace = [];
      _getRelevantDocuments = async (query) =>
        [1, 2].map((page) => ({ pageContent: `${find(query)}\n\n${page}`, metadata: { page } }));
    }
    const agent = ({ config }) =>
      RunnableLambda.from(async () => {
        let text = "";
        const documents = (await new Notes().invoke("a")).map(
          ({ pageContent, metadata }) => `${metadata.page}: ${pageContent}`,
        );
        for await (const chunk of await buildLlm("scripted-other", { config }).stream(documents.join()))
          text += chunk.text;
        return text;
      });
    const { run, config } = await record(agent);
    expect([(await replay(run, { config, agent })).difference, run.final_output, executed]).toEqual([
      null,
      "Other answer",
      [],
    ]);
  });

  test("brings a thread's history along", async () => {
    const { config, file } = await record(plain);
    const agent = plain({ model: buildLlm("scripted", { config }) }, { checkpointer: new MemorySaver() });
    for (const messages of ["a", "b"])
      await agent.invoke(
        { messages },
        { configurable: { thread_id: "t" }, callbacks: [new DecisionTracer({ config })] },
      );
    expect(await replay(await loadRun(file), { config, agent })).toMatchObject({
      difference: null,
      replayed: { decisions: 2 },
    });
  });

  test("plays every turn of a message log", async () => {
    const tool_calls = [{ id: "c1", type: "function", function: { name: "lookup", arguments: '{"key": "a"}' } }];
    const said = (role, content, more = {}) => ({ role, content, ...more });
    const messages = [
      said("system", "Be brief."),
      said("user", "Hi"),
      said("assistant", "Yes?"),
      said("user", "a"),
      said("assistant", null, { tool_calls }),
      said("tool", "1", { tool_call_id: "c1" }),
      said("assistant", "One"),
    ];
    const file = join(scratch(), "log.jsonl");
    writeFileSync(file, JSON.stringify({ messages }));
    const result = await replay(await loadRun(file), { config: gateway.settings(), agent: plain });
    expect(result).toMatchObject({ difference: null, replayed: { decisions: 3, tools: 1 } });
    writeFileSync(file, JSON.stringify({ messages: messages.slice(0, -1) }));
    const cut = await replay(await loadRun(file), { config: gateway.settings(), agent: plain });
    expect(cut).toMatchObject({ difference: null, replayed: { decisions: 2, tools: 1 } });
  });

  test("leaves a run beside it alone, and LangChain as it was", async () => {
    const { run, config, file } = await record(built);
    const original = StructuredTool.prototype.call;
    const beside = {};
    const agent = async (context) => {
      await beside.run;
      return built(context);
    };
    beside.run = runTask("c", { config, agent: built });
    expect((await replay(run, { config, agent })).matches).toBe(true);
    expect([executed, (await loadRuns(file)).length, StructuredTool.prototype.call]).toEqual([["c"], 2, original]);
  });
});

describe("refusals", () => {
  const byHand = async ({ messages }) => ({
    messages: messages.at(-1).tool_calls.map(({ id, args }) => new ToolMessage(find(args.key), id)),
  });
  const asTool = RunnableLambda.from(({ key }) => find(key)).asTool({
    name: "lookup",
    description: "",
    schema: z.object({ key: z.string() }),
  });
  test.each([
    ["a plain function in a graph", ({ model }) => graph(model, byHand), {}, /plain function/],
    [
      "a tool with its own invoke",
      (context) => plain(context, { tools: [asTool] }),
      {},
      /lookup cannot be kept from running/,
    ],
    ["a run without its text", plain, { tracing: { include_tool_io: false } }, /include_tool_io = false/],
    [
      "a request outside any tool",
      (context) =>
        RunnableLambda.from((input) => fetch(`${gateway.url}/v1/models`).then(() => input)).pipe(plain(context).graph),
      {},
      /tried to reach 127/,
    ],
  ])("refuses %s", async (_, agent, tables, message) => {
    const { run, config } = await record(agent, "a", tables);
    await expect(replay(run, { config, agent })).rejects.toThrow(message);
    expect([executed, gateway.requests]).toEqual([[], []]);
  });

  test("stops a tool from another copy of LangChain before it executes", async () => {
    const other = createRequire(import.meta.url)("@langchain/core/tools").tool(({ key }) => find(key), {
      name: "lookup",
      schema: z.object({ key: z.string() }),
    });
    const agent = ({ model }) =>
      graph(model, async ({ messages }, config) => ({
        messages: [await other.invoke(messages.at(-1).tool_calls[0], config)],
      }));
    const { run, config } = await record(agent, "a");
    const logged = jest.spyOn(console, "error").mockImplementation(() => {});
    await expect(replay(run, { config, agent })).rejects.toThrow(/cannot be replayed/);
    logged.mockRestore();
    expect(executed).toEqual([]);
  });
});

describe("live", () => {
  test.each([
    ["buildAgent", built],
    ["another vendor's model", () => plain({ model: openAi() })],
  ])("goes on from a step with an edit, and links the new run, with %s", async (_, agent) => {
    const models = (temperature) => ({ candidates: { scripted: { id: "scripted", temperature } } });
    const { run, file } = await record(agent, "a", { models: models(0.3) });
    const config = gateway.settings({ models: models(0.9), tracing: { trace_file: file } });
    const result = await replay(run, { config, agent, from: 3, edits: { results: [{ step: 2, text: "nothing" }] } });
    expect(result.run).toMatchObject({ final_output: "Found nothing", replay_of: { trace_id: run.trace_id, step: 3 } });
    expect(gateway.requests.map(({ body }) => body.temperature)).toEqual([0.3]);
    expect([executed, result.run.steps[0].reply.usage.input_tokens]).toEqual([[], 0]);
    expect(formatChain(await explainRun(await loadRun(file), { settings: config }))).toContain("live from its step 3");
  });

  test("ends at a call without a recorded result, unless tools may run", async () => {
    const { run, config } = await record(built, "a");
    const options = { config, agent: built, from: 3, edits: { results: [{ step: 2, text: "see z" }] } };
    const stopped = await replay(run, options);
    expect(stopped.error.fix).toContain("--live-tools");
    expect(stopped.run).toMatchObject({ status: "error", error: { code: "no_recorded_result" } });
    expect(executed).toEqual([]);
    expect((await replay(run, { ...options, liveTools: true })).run.final_output).toBe("Found value of z");
    expect(executed).toEqual(["z"]);
  });

  test("calls only the recorded model or the named one", async () => {
    const { run, file } = await record(built, "a");
    const config = gateway.settings({
      models: { default: "other", candidates: { other: "scripted-other" } },
      tracing: { trace_file: file },
    });
    await expect(replay(run, { config, agent: built, from: 3 })).rejects.toThrow(/not a model in the settings/);
    await replay(run, { config, agent: built, from: 3, model: "other" });
    expect(gateway.requests.map(({ body }) => body.model)).toEqual(["scripted-other"]);
  });
});

describe("replayModel", () => {
  test("drives an agent with the recorded tools, and tells of calls that were never made", async () => {
    const { run } = await record(plain, "a bad");
    const model = replayModel(run);
    expect(model.assertDone).toThrow(/no longer makes/);
    const { messages } = await plain({ model }, { tools: replayTools(run) }).invoke({ messages: run.task });
    model.assertDone();
    expect([messages.at(-1).content, executed]).toEqual([run.final_output, []]);
  });

  test("fails at the first difference", async () => {
    const { run } = await record(plain);
    const agent = plain({ model: replayModel(run) }, { tools: replayTools(run, [lookup("Finds keys.")]) });
    await expect(agent.invoke({ messages: run.task })).rejects.toThrow(
      /description of lookup changed.\n- Looks a key up.\n\+ Finds keys./,
    );
  });
});
