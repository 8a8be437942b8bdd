import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { createAgent } from "langchain";
import { runTotals } from "../../../src/analysis/chain/run-summary.js";
import { loadPricer } from "../../../src/analysis/cost/pricer.js";
import { matchesFilter, outlineMatches } from "../../../src/analysis/run-filter.js";
import { readRuns } from "../../../src/read/read-runs.js";
import { skimRuns } from "../../../src/read/skim/skim-runs.js";
import { cli } from "../../support/cli.js";
import { call, inTurn, keyTool, traced } from "../../support/traced.js";
import { fileOf, jsonl, lineOf, runLines, SEAL } from "../samples.js";

async function factsOf(run) {
  const { trace_id, task, model, scripted, status, started_at } = run;
  return { trace_id, task, model, scripted, status, started_at, ...runTotals(run, await loadPricer(run)) };
}

async function skim(file, filter = {}) {
  const problems = [];
  let parsed = 0;
  const ofOutline = (run) => (outlineMatches(run, filter) ? factsOf(run) : null);
  const ofRun = (run) => (++parsed && matchesFilter(run, filter) ? factsOf(run) : null);
  const listed = await skimRuns([file], { ofOutline, ofRun }, (one) => problems.push(one)).catch(({ code }) => code);
  return { result: { listed, problems }, parsed };
}

async function parse(file, filter = {}) {
  const problems = [];
  const listed = [];
  try {
    for await (const run of readRuns(file, { onProblem: (one) => problems.push(one) })) {
      if (matchesFilter(run, filter)) listed.push(await factsOf(run));
    }
  } catch ({ code }) {
    return { listed: code, problems };
  }
  return { listed, problems };
}

const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 6 });
const text = fc.constantFrom("任务 😀", 'say "hi"\\', "a\nb", '{"step":1', ',"model":"x"', "", "paused");
const model = fc.constantFrom("gpt-4o", "openai/o3", "claude-sonnet-4-5", "模型", 'a"b', null);
const tokens = fc.option(fc.nat(300_000), { freq: 10 });
const usage = fc
  .record({
    input_tokens: tokens,
    output_tokens: tokens,
    cached_tokens: fc.constantFrom(null, 0, 7),
    reasoning_tokens: tokens,
  })
  .map((counts) => ({ ...counts }));
const error = { name: "Error", message: "no" };
const turn = fc.record({
  model,
  served: maybe(model),
  usage: maybe(usage),
  text,
  scripted: fc.constantFrom(undefined, undefined, undefined, true),
  nested: fc.boolean(),
  end: fc.constantFrom(...Array(12).fill("llm_end"), "llm_error", "twice", "none"),
  next: fc.constantFrom("tool", "tool", "retriever", "action", "custom", "nothing", "nothing", "lone action"),
});
const plan = fc.record({
  task: maybe(text),
  model,
  turns: fc.array(turn, { maxLength: 3 }),
  status: fc.constantFrom("ok", "ok", "ok", "error", "step_limit", "paused", "unfinished"),
  late: fc.constantFrom("no", "no", "no", "no", "sealed", "unsealed"),
});

/** The lines that the tracer would write. */
function linesOf({ task, model, turns, status, late }, number) {
  const lines = [];
  const write = (event, payload) => lines.push(lineOf(number, lines.length + 1, event, payload));
  const seal = () => write("seal", { ...SEAL, bytes: Buffer.byteLength(lines.join("")) });
  const harness = { prompt: null, tools: null, limits: null, git_commit: null };
  write("chain_start", { run: { format: 1, name: "agent", task, model, harness } });
  for (const { model, served, usage, text, scripted, nested, end, next } of turns) {
    const parent = nested ? write("tool_start", { tool: "subagent", input: "" }) : undefined;
    const messages = [{ id: 0, message: { role: "user", content: "asked" } }];
    const start = write("llm_start", { model, exact: true, scripted, parent, messages });
    const reply = { start, generations: [text], model: served ?? undefined, usage };
    if (end === "llm_error") write(end, { ...reply, error });
    else if (end !== "none") write("llm_end", reply);
    if (end === "twice") write("llm_end", { start, generations: [] });
    if (next === "tool" || next === "retriever")
      write(`${next}_end`, { start: write(`${next}_start`, { tool: "t", input: text }), output: text });
    if (next.endsWith("action"))
      write("agent_action", { decision: next === "action" ? start : undefined, tool: "t", input: text });
    if (next === "custom") write("custom", { name: "n", data: { step: 1, model: text } });
  }
  if (status === "unfinished") return lines;
  write(status === "error" ? "chain_error" : "chain_end", { status, error });
  seal();
  if (late !== "no") write("tool_start", { tool: "late", input: "" });
  if (late === "sealed") seal();
  return lines;
}

const DAMAGE = {
  lose: (lines, at) => lines.toSpliced(at, 1),
  repeat: (lines, at, other) => lines.toSpliced(other % lines.length, 0, lines[at]),
  move: (lines, at, other) => lines.toSpliced(at, 1).toSpliced(other % lines.length, 0, lines[at]),
  cut: (lines, at, other) => lines.with(at, lines[at].slice(0, other)),
  glue: (lines, at, other) => lines.toSpliced(at, 2, lines[at].slice(0, other) + (lines[at + 1] ?? "")),
  insert: (lines, at, other) => lines.with(at, `${lines[at].slice(0, other)}"${lines[at].slice(other)}`),
  retype: (lines, at) => lines.with(at, lines[at].replace(/"(start|exact|tool|status)":/, '"$1":[],"was":')),
  respace: (lines, at) => lines.with(at, lines[at].replace(":", ": ")),
  copyAll: (lines) => [...lines, ...lines],
};
const damage = fc.tuple(fc.constantFrom(...Object.keys(DAMAGE)), fc.nat(), fc.nat(300));
const filter = fc.record(
  { model: fc.constantFrom("GPT", "模"), status: fc.constant(["ok", "paused"]), since: fc.constant(1_800_000_100) },
  { requiredKeys: [] },
);

test("skimming lists what parsing lists, and reports the same problems", async () => {
  let skimmed = 0;
  const same = async (plans, order, damages, given, lineEnd) => {
    const queues = plans.map(linesOf);
    let lines = [...order.flatMap((at) => queues[at % queues.length].splice(0, 2)), ...queues.flat()];
    for (const [kind, at, other] of damages)
      if (lines.length > 0) lines = DAMAGE[kind](lines, at % lines.length, other);
    const file = fileOf(lines.join(lineEnd));
    for (const filter of [{}, given]) {
      const { result, parsed } = await skim(file, filter);
      expect(result).toEqual(await parse(file, filter));
      if (filter !== given && Array.isArray(result.listed)) skimmed += result.listed.length - parsed;
    }
  };
  const plans = fc.array(plan, { minLength: 1, maxLength: 5 });
  const damages = fc.array(damage, { maxLength: 2 });
  const property = fc.asyncProperty(plans, fc.array(fc.nat()), damages, filter, fc.constantFrom("\n", "\r\n"), same);
  await fc.assert(property, { seed: 1, numRuns: 120 });
  expect(skimmed).toBeGreaterThan(25);
});

test("what the tracer writes is listed without being parsed", async () => {
  const script = inTurn({ calls: [call("look", { key: "超时" })] }, "45");
  const { model, callbacks, file } = await traced({ "gpt-4o": script });
  const agent = createAgent({ model, tools: [keyTool("look", () => "超时 = 45")] });
  await agent.invoke({ messages: [{ role: "user", content: '"超时"是多少？' }] }, { callbacks });
  const { result, parsed } = await skim(file);
  expect(parsed).toBe(0);
  expect(result).toEqual(await parse(file));
  expect(result.listed).toMatchObject([{ task: '"超时"是多少？', total_steps: 3, cost_usd: expect.any(Number) }]);
});

test("the table keeps the order of skimmed and parsed runs, and --limit takes the last", async () => {
  const whole = (number) =>
    linesOf({ task: `任务 ${number}`, model: "m", turns: [], status: "ok", late: "no" }, number);
  const { stdout } = await cli(["list", "--limit", "3", fileOf(jsonl(whole(1), whole(2), runLines(3), whole(4)))]);
  expect(stdout.match(/任务 \d/g)).toEqual(["任务 2", "任务 3", "任务 4"]);
});
