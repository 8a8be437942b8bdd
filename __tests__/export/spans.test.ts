import { statSync } from "node:fs";
import { expect, jest, test } from "@jest/globals";
import { RunnableLambda } from "@langchain/core/runnables";
import { createAgent, toolRetryMiddleware } from "langchain";
import { exportRuns } from "../../src/export/index.js";
import { messageChooser } from "../../src/export/spans/shown-messages.js";
import { call, decisions, inTurn, keyTool, traced } from "../support/traced.js";
import { receiver } from "./receiver.js";
import { runLines, traceWith } from "./samples.js";

async function exported(file) {
  const backEnd = await receiver();
  const result = await exportRuns({ traces: [file], endpoint: backEnd.url, env: {} });
  return { ...backEnd, result };
}
const ask = (content) => ({ messages: [{ role: "user", content }] });
const log = (messages) => traceWith(JSON.stringify({ model: "m", messages }));

test("a run with a subagent and retries becomes a tree with its messages, schemas and tokens", async () => {
  const busy = { status: 429, body: {}, headers: { "retry-after-ms": "1" } };
  const turns = [{ calls: [call("delegate", { key: "a" }, "c1")] }, "inner", { calls: [call("flaky", { key: "b" })] }];
  const { model, callbacks, file, run } = await traced(inTurn(busy, ...turns, "端口 8080"));
  let attempts = 0;
  const tools = [
    keyTool("delegate", async (_, config) => (await model.invoke("Look.", config)).text),
    keyTool("flaky", () => (attempts++ ? "8080" : Promise.reject(new Error("Try again.")))),
  ];
  const agent = createAgent({ model, tools, name: "ops", middleware: [toolRetryMiddleware({ initialDelayMs: 1 })] });
  await agent.invoke(ask("哪个端口?"), { callbacks });

  const { spans } = await exported(file);
  const placeOf = (id) => spans.findIndex((span) => span.id === id);
  expect(
    spans.map(({ name, parent, status, events, links }) => [name, placeOf(parent), status, events, links.map(placeOf)]),
  ).toEqual([
    ["invoke_agent ops", -1, "ok", [], []],
    ["chat scripted", 0, "ok", ["retry"], []],
    ["execute_tool delegate", 0, "ok", [], [1]],
    ["chat scripted", 2, "ok", [], []],
    ["chat scripted", 0, "ok", [], []],
    ["execute_tool flaky", 0, "error", ["exception"], [4]],
    ["execute_tool flaky", 0, "ok", [], [5, 4]],
    ["chat scripted", 0, "ok", [], []],
  ]);
  const recorded = await run();
  const [root, first, tool] = spans;
  expect(root).toMatchObject({
    trace: recorded.trace_id.replaceAll("-", ""),
    start: recorded.started_at,
    end: recorded.ended_at,
  });
  expect(root.attributes).toMatchObject({ "input.value": "哪个端口?", "output.value": "端口 8080" });
  const { input_tokens, output_tokens } = decisions(recorded)[0].reply.usage;
  expect(first.attributes).toMatchObject({
    "gen_ai.usage.input_tokens": input_tokens,
    "llm.token_count.completion": output_tokens,
    "llm.input_messages.0.message.content": "哪个端口?",
    "llm.output_messages.0.message.tool_calls.0.tool_call.function.name": "delegate",
  });
  expect(Object.keys(first.attributes)).not.toContain("llm.cost.total");
  expect(JSON.parse(first.attributes["gen_ai.tool.definitions"])[1]).toMatchObject({ type: "function", name: "flaky" });
  expect(JSON.parse(spans[4].attributes["gen_ai.input.messages"]).slice(1)).toMatchObject([
    { role: "assistant", parts: [{ type: "tool_call", id: "c1", name: "delegate", arguments: { key: "a" } }] },
    { role: "tool", parts: [{ type: "tool_call_response", id: "c1", response: "inner" }] },
  ]);
  expect(tool.attributes).toMatchObject({ "gen_ai.tool.call.id": "c1", "tool.description": "The delegate tool." });
  expect((await exported(file)).spans).toEqual(spans);
});

test("a message log is redacted, and its missing times are said to be unknown", async () => {
  const key = `sk-proj-${"a1B2c3D4".repeat(6)}`;
  const file = log([
    { role: "user", content: `Use ${key}` },
    { role: "assistant", content: "Done." },
  ]);
  const { spans, result } = await exported(file);
  expect(JSON.stringify(spans)).not.toContain(key);
  expect(result.without_times).toBe(1);
  expect(spans.map(({ attributes }) => attributes["decision_tracer.unknown_time"])).toEqual([
    "start and end",
    "start and end",
  ]);
  expect(spans[1].start).toBeCloseTo(statSync(file).mtimeMs / 1000, 2);
  expect(spans[1].end).toBe(spans[1].start);
});

test("in a message log, a result that reads as an error is a failed span", async () => {
  const turns = ["Error: no such card", "Paid."].flatMap((content, at) => [
    { role: "assistant", tool_calls: [{ id: `c${at}`, type: "function", function: { name: "pay", arguments: "{}" } }] },
    { role: "tool", tool_call_id: `c${at}`, content },
  ]);
  const { spans } = await exported(log([{ role: "user", content: "Pay." }, ...turns]));
  expect(spans.filter(({ name }) => name === "execute_tool pay").map(({ status }) => status)).toEqual(["error", "ok"]);
});

test("a long run costs bytes in proportion to its length, and every message is in some span", async () => {
  async function bytesFor(turns) {
    const asked = Array.from({ length: turns }, (_, turn) => `${turn} ${"word ".repeat(800)}`);
    const { spans, requests } = await exported(
      log(
        asked.flatMap((content) => [
          { role: "user", content },
          { role: "assistant", content: "ok" },
        ]),
      ),
    );
    const shown = spans.slice(1).map(({ attributes }) => JSON.parse(attributes["input.value"]));
    expect(shown.map((messages) => [messages[0].content, messages.at(-1).content])).toEqual(
      asked.map((text) => [asked[0], text]),
    );
    expect(spans.at(-1).attributes["decision_tracer.messages_left_out"] + shown.at(-1).length).toBe(2 * turns - 1);
    expect(Math.max(...requests.map(({ bytes }) => bytes))).toBeLessThan(1e6);
    return requests.reduce((sum, { bytes }) => sum + bytes, 0);
  }
  expect((await bytesFor(80)) / (await bytesFor(40))).toBeLessThan(2.2);
});

test("a text that is cut inside an emoji is still UTF-8, and says what is missing", async () => {
  const { spans } = await exported(traceWith(runLines({ task: `a${"🙂".repeat(60_000)}` })));
  expect(spans[0].attributes["input.value"].slice(-60)).toContain("[20001 more characters are in the trace file]");
});

test("a text prompt that grows is sent as its latest part", async () => {
  const { model, callbacks, file } = await traced(() => "ok");
  const prompts = [1, 2].map((turns) => "Thought: again. ".repeat(5000 * turns));
  const loop = RunnableLambda.from(async (_, config) => {
    for (const prompt of prompts) await model.invoke(prompt, config);
  });
  await loop.invoke("task", { callbacks });
  const { spans } = await exported(file);
  expect(
    spans.slice(1).map(({ attributes }) => attributes["llm.input_messages.0.message.content"].slice(0, 50)),
  ).toEqual([prompts[0].slice(0, 50), "[the first 48000 characters are in earlier spans]\n"]);
});

test("choosing the messages does not copy each version of a growing prompt", () => {
  const whole = "x".repeat(400_000);
  const messages = Array.from({ length: 10 }, (_, id) => ({
    message: { role: "user", content: whole.slice(0, 40_000 * (id + 1)) },
    extends: id === 0 ? null : { id: id - 1, keep: 40_000 * id },
  }));
  const choose = messageChooser({ messages });
  const stringify = jest.spyOn(JSON, "stringify");
  const lengths = messages.map((_, id) => choose({ messages: [[id, id]] }).messages[0].content.length);
  const copied = stringify.mock.results.reduce((sum, { value }) => sum + value.length, 0);
  stringify.mockRestore();
  expect(Math.max(...lengths)).toBeLessThan(73_000);
  expect(copied).toBeLessThan(whole.length);
});
