import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { createAgent } from "langchain";
import { buildAgent, DecisionTracer, runTask } from "../../../src/index.js";
import { scratch } from "../../support/scratch.js";
import { call, inTurn, keyTool, traced } from "../../support/traced.js";

const WORDS = "swordfish-42, EMP-123456 and Mr Chen";
const ask = { messages: `Tell of ${WORDS}.` };

describe.each([
  ["first", (tracers) => tracers],
  ["last", (tracers) => tracers.toReversed()],
])("where the stricter of two tracers on one file comes %s", (_, ordered) => {
  test.each([
    ["an agent", (model, callbacks) => createAgent({ model, tools: [] }).invoke(ask, { callbacks })],
    ["a bare model call", (model, callbacks) => model.invoke(ask.messages, { callbacks })],
  ])("%s is redacted as both ask, and both listeners hear of it", async (_, invoke) => {
    const heard = [[], []];
    const { model, tracer, config, text, events } = await traced(() => `It is ${WORDS}.`, {
      secrets: ["swordfish-42"],
      redact: (shown) => shown.replaceAll("Mr Chen", "someone"),
      onEvent: (event) => heard[0].push(event.event),
    });
    const other = new DecisionTracer({ config, redactPatterns: [/EMP-\d+/], onEvent: (e) => heard[1].push(e.event) });
    await invoke(model, ordered([tracer, other]));
    expect(text()).not.toMatch(/swordfish|EMP-1|Chen/);
    expect(text()).toContain("It is [redacted], [redacted] and someone.");
    const names = ["chain_start", "llm_start", "llm_end", "chain_end", "seal"];
    expect([events().map(({ event }) => event), ...heard]).toEqual([names, names, names]);
  });

  test("a switch that one turns off is off", async () => {
    const { model, tracer, config, text } = await traced(() => "Fine.", { includePrompts: false });
    const callbacks = ordered([tracer, new DecisionTracer({ config, includePrompts: true })]);
    await createAgent({ model, tools: [] }).invoke(ask, { callbacks });
    expect(text()).toContain("Fine.");
    expect(text()).not.toContain("swordfish");
  });
});

test("a tracer passed at invoke does not undo the options of buildAgent's", async () => {
  const { config, callbacks, text, runs } = await traced(() => `It is ${WORDS}.`);
  await buildAgent("default", { config, tracing: { secrets: ["swordfish-42"] } }).invoke(ask, { callbacks });
  expect(await runs()).toMatchObject([{ task: "Tell of [redacted], EMP-123456 and Mr Chen." }]);
  expect(text()).not.toContain("swordfish");
});

test("an option beats the settings that buildAgent's tracer follows", async () => {
  const trace_file = join(scratch(), "trace.jsonl");
  const tables = { tracing: { trace_file, include_prompts: false } };
  const { config, callbacks } = await traced(() => "Fine.", { includePrompts: true }, tables);
  await buildAgent("default", { config }).invoke(ask, { callbacks });
  expect(readFileSync(trace_file, "utf8")).toContain(WORDS);
});

test("a subagent's tracer adds its secrets and switches to the run that it is part of", async () => {
  const script = inTurn({ calls: [call("delegate", { key: "a" })] }, `It is ${WORDS}.`);
  const { model, config, callbacks, text, run } = await traced(script);
  const tracing = { secrets: ["swordfish-42"], includePrompts: false };
  const inner = buildAgent("default", { config, systemPrompt: "INNER-PROMPT", tracing });
  const delegate = keyTool("delegate", (key, given) => inner.invoke({ messages: key }, given).then(() => WORDS));
  await createAgent({ model, tools: [delegate] }).invoke({ messages: "Ask it." }, { callbacks });
  expect(await run()).toMatchObject({ task: "Ask it.", final_output: "It is [redacted], EMP-123456 and Mr Chen." });
  expect(text()).not.toMatch(/swordfish|INNER-PROMPT/);
});

test("tracers on two files keep their own options", async () => {
  const { model, tracer, text } = await traced(() => "Fine.", { includePrompts: false });
  const whole = await traced(() => "");
  await createAgent({ model, tools: [] }).invoke(ask, { callbacks: [tracer, whole.tracer] });
  expect([text().includes(WORDS), whole.text().includes(WORDS)]).toEqual([false, true]);
});

test.each([true, false])("runTask keeps an agent's secrets out of another file, with enabled: %s", async (enabled) => {
  const { config } = await traced(() => `It is ${WORDS}.`);
  const traceFile = join(scratch(), "other.jsonl");
  const agent = ({ model }) => buildAgent(model, { config, tracing: { enabled, secrets: ["swordfish-42"] } });
  await runTask(ask.messages, { config, agent, traceFile });
  expect(readFileSync(traceFile, "utf8")).toContain("It is [redacted], EMP");
  expect(readFileSync(traceFile, "utf8")).not.toContain("swordfish");
});
