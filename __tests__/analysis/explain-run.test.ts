import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { createAgent } from "langchain";
import { explainRun, explainStep } from "../../src/analysis/explain-run.js";
import { toolSequence } from "../../src/analysis/tool-sequence.js";
import { loadRun } from "../../src/read/read-runs.js";
import { scratch } from "../support/scratch.js";
import { act, textAgent } from "../support/text-agent.js";
import { call, inTurn, keyTool, traced } from "../support/traced.js";

const user = (content) => ({ role: "user", content });
const result = (content) => ({ role: "tool", tool_call_id: "c", content });
const calling = (name, args, fields = {}) => ({
  role: "assistant",
  tool_calls: [{ id: "c", type: "function", function: { name, arguments: JSON.stringify(args) } }],
  ...fields,
});
const logged = (messages, fields = {}) =>
  loadRun(join(scratch({ "log.jsonl": JSON.stringify({ messages, ...fields }) }), "log.jsonl"));
const lastEvidence = async (messages, fields) =>
  (await explainRun(await logged([...messages, result("ok")], fields))).steps.at(-1).evidence;

test("the chain keeps deciding and doing apart", async () => {
  const { model, callbacks, run, gateway } = await traced(
    inTurn({ text: "I need it.", calls: [call("lookup", { key: "A-1" })] }, "Done."),
  );
  await createAgent({ model, tools: [keyTool("lookup", () => "found"), keyTool("other", String)] }).invoke(
    { messages: "Find A-1." },
    { callbacks },
  );
  const chain = await explainRun(await run());
  expect(chain).toMatchObject({
    task: "Find A-1.",
    model: "scripted",
    final_output: "Done.",
    total_steps: 3,
    status: "ok",
    cost_usd: null,
  });
  expect(chain.usage.input_tokens).toBe(chain.steps[0].usage.input_tokens + chain.steps[2].usage.input_tokens);
  expect(chain.steps).toMatchObject([
    {
      type: "llm_decision",
      tool_selected: "lookup",
      tool_calls: [{ tool: "lookup", arguments: { key: "A-1" } }],
      tools_offered: ["lookup", "other"],
      reasoning_trace: "I need it.",
      error: null,
    },
    {
      type: "tool_call",
      input: '{"key":"A-1"}',
      output_summary: "found",
      evidence: [{ argument: "key", value: "A-1", source: { kind: "task" } }],
    },
    { input_summary: "Result of step 2 (lookup): found", tool_selected: null, tool_calls: [], reasoning_trace: null },
  ]);
  expect((await explainStep(await run(), 3)).request).toEqual(gateway.requests[1].body);
  expect(toolSequence(await run())).toEqual(["lookup"]);
});

test.each([
  [{ reasoning_content: "Field.", content: "<think>Tag.</think>Beside." }, "Field.", "reasoning_field"],
  [{ content: "<think>Tag.</think>Beside." }, "Tag.", "think_tags"],
  [{ content: "Tag.</think>Beside." }, "Tag.", "think_tags"],
  [{ content: "Beside." }, "Beside.", "text_beside_call"],
  [{ content: null }, null, null],
])("the reason in %j is %j", async (fields, reasoning_trace, reasoning_source) => {
  const { steps } = await explainRun(await logged([user("Go."), calling("t", {}, fields)]));
  expect(steps[0]).toMatchObject({ reasoning_trace, reasoning_source });
});

describe("evidence", () => {
  test("names the task, the system prompt, a result and the schema, for each leaf", async () => {
    const tools = [
      { type: "function", function: { name: "book", parameters: { properties: { cabin: { enum: ["economy"] } } } } },
    ];
    const history = [
      { role: "system", content: "Region is eu-west." },
      user("帮张三订票"),
      calling("find", {}),
      result('{"flight": "HAT\\u00e9136"}'),
    ];
    const args = { name: "张三", region: "eu-west", flights: [{ flight_number: "HATé136" }], cabin: "economy" };
    expect(await lastEvidence([...history, calling("book", args)], { tools })).toMatchObject([
      { argument: "name", source: { kind: "task", message: 1, start: 1, end: 3 } },
      { argument: "region", source: { kind: "system" } },
      { argument: "flights[0].flight_number", source: { kind: "tool_result", step: 2 } },
      { argument: "cabin", source: { kind: "schema", field: "enum" } },
    ]);
  });

  test.each([
    ["only the model said it", [user("Go."), { role: "assistant", content: "It is ORD-7781." }, user("Yes.")]],
    ["it is part of a longer id", [user("See ORD-77812.")]],
    [
      "only an error echoed it",
      [user("Go."), calling("get", { order_id: "ORD-7781" }), result("Error: ORD-7781 not found")],
    ],
  ])("an id is made up where %s", async (_, history) => {
    expect(await lastEvidence([...history, calling("get", { order_id: "ORD-7781" })])).toMatchObject([
      { source: null, made_up: "identifier" },
    ]);
  });

  test("free text, a computed number and a reformatted date have no source, and raise no alarm", async () => {
    const evidence = await lastEvidence([
      user("Two at 125 each, on May 20th."),
      calling("pay", { note: "Two seats", amount: 250, date: "2026-05-20" }),
    ]);
    expect(evidence.map(({ source, made_up }) => [source, made_up])).toEqual(Array(3).fill([null, null]));
  });

  test("a guessed path is pointed out where it fails", async () => {
    const { steps } = await explainRun(
      await logged([user("Go."), calling("read_file", { path: "conf/app.yml" }), result("Error: no such file")]),
    );
    expect(steps[1].evidence[0].made_up).toBe("path");
  });

  test("in a text agent's prompt, an observation is a source and a thought is not", async () => {
    const script = inTurn(
      act("Maybe ORD-55555.", "lookup", "orders"),
      act("Next.", "lookup", "ORD-11111"),
      act("Next.", "lookup", "ORD-55555"),
      "Final Answer: x",
    );
    const { model, callbacks, run } = await traced(script);
    await (await textAgent(model, () => "has ORD-11111")).invoke({ input: "List the orders." }, { callbacks });
    const { steps } = await explainRun(await run());
    expect(steps[0]).toMatchObject({
      reasoning_trace: "Maybe ORD-55555.",
      reasoning_source: "react_thought",
      tool_selected: "lookup",
    });
    expect([1, 3, 5].map((index) => steps[index].evidence[0].source)).toMatchObject([
      { kind: "task" },
      { kind: "tool_result", step: 2 },
      null,
    ]);
  });

  test("where the prompt was not recorded, the source is unknown rather than made up", async () => {
    const { model, callbacks, run } = await traced(inTurn({ calls: [call("lookup", { key: "ORD-11111" })] }, "Done."), {
      includePrompts: false,
    });
    await createAgent({ model, tools: [keyTool("lookup", () => "x")] }).invoke(
      { messages: "Find ORD-11111." },
      { callbacks },
    );
    expect((await explainRun(await run())).steps[1].evidence).toMatchObject([
      { source: { kind: "unknown" }, made_up: null },
    ]);
  });
});

describe("cost", () => {
  const usage = { prompt_tokens: 100, completion_tokens: 10, prompt_tokens_details: { cached_tokens: 64 } };
  const reply = (usage) => ({
    status: 200,
    body: { choices: [{ message: { content: "Hi." }, finish_reason: "stop" }], usage },
  });
  async function priced(id, candidate = {}, replies = [reply(usage)]) {
    const { model, callbacks, run, config } = await traced(
      { [id]: inTurn(...replies) },
      {},
      { models: { candidates: { [id]: { id, ...candidate } } } },
    );
    await model
      .pipe((first) => (replies.length > 1 ? model.invoke(first.content) : first))
      .invoke("Hi.", { callbacks });
    return explainRun(await run(), { settings: config });
  }

  test("of 100 input tokens with 64 cached, 36 cost the full rate", async () => {
    const chain = await priced("own", { price: { input: 10, cached_input: 1, output: 20 } });
    expect(chain.usage).toEqual({ input_tokens: 100, cached_tokens: 64, output_tokens: 10, reasoning_tokens: null });
    expect(chain.cost_usd).toBeCloseTo((36 * 10 + 64 * 1 + 10 * 20) / 1e6, 12);
  });

  test("a known model is priced from the table, and an unknown one not at all", async () => {
    expect((await priced("gpt-4o-2024-08-06")).cost_usd).toBeCloseTo((36 * 2.5 + 64 * 1.25 + 10 * 10) / 1e6, 12);
    expect((await priced("house-model")).cost_usd).toBeNull();
  });

  test("a total with an unreported part is unknown, with what is known beside it", async () => {
    const chain = await priced("own", { price: { input: 1, output: 1 } }, [reply(usage), reply(undefined)]);
    expect(chain).toMatchObject({
      usage: null,
      cost_usd: null,
      at_least: { usage: { input_tokens: 100 }, calls_with_cost: 1 },
    });
  });
});
