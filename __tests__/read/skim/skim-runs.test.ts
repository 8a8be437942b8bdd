import { gzipSync } from "node:zlib";
import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { createAgent } from "langchain";
import { listedRun, runTotals } from "../../../src/analysis/chain/run-summary.js";
import { loadPricer } from "../../../src/analysis/cost/pricer.js";
import { matchesFilter, outlineMatches } from "../../../src/analysis/run-filter.js";
import { readRuns } from "../../../src/read/read-runs.js";
import { skimRuns } from "../../../src/read/skim/skim-runs.js";
import { cli } from "../../support/cli.js";
import { scratch } from "../../support/scratch.js";
import { call, inTurn, keyTool, traced } from "../../support/traced.js";
import { fileOf, jsonl, lineOf, runLines, SEAL } from "../samples.js";

async function factsOf(run, details) {
  const { trace_id, task, model, scripted, status, started_at } = run;
  const price = await loadPricer(run);
  if (!details) return { trace_id, task, model, scripted, status, started_at, ...runTotals(run, price) };
  const { facts, harness } = listedRun(run, details, price);
  return { ...facts, harness };
}

async function skim(file, detailed, filter = {}, isHeld = () => true) {
  const problems = [];
  const listed = [];
  let parsed = 0;
  const ofOutline = (run, details) => {
    if (!outlineMatches(run, details, filter)) return null;
    return isHeld() ? factsOf(run, details) : undefined;
  };
  const ofRun = (run) => (++parsed && matchesFilter(run, filter) ? factsOf(run, detailed && run) : null);
  try {
    for await (const batch of skimRuns([file], { detailed, ofOutline, ofRun }, (one) => problems.push(one)))
      listed.push(...batch);
  } catch ({ code }) {
    return { result: { listed: code, problems }, parsed };
  }
  return { result: { listed, problems }, parsed };
}

async function parse(file, detailed, filter = {}) {
  const problems = [];
  const listed = [];
  try {
    for await (const run of readRuns(file, { onProblem: (one) => problems.push(one) })) {
      if (matchesFilter(run, filter)) listed.push(await factsOf(run, detailed && run));
    }
  } catch ({ code }) {
    return { listed: code, problems };
  }
  return { listed, problems };
}

const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 6 });
const text = fc.constantFrom(
  "任务 😀",
  'say "hi"\\',
  "a\nb",
  '{"step":1',
  ',"model":"x"',
  "",
  "paused",
  "长".repeat(400),
);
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
// Some have the same length, so that only their bytes tell them apart.
const system = fc.constantFrom(
  ...["Be brief.", "Be quiet.", "简短"].map((content) => ({ message: { role: "system", content } })),
  { message: { role: "developer", content: [{ type: "text", text: "Be brief." }] } },
  { message: { role: "system" }, from: { content: 1 } },
  undefined,
);
const tools = fc.constantFrom(
  ...["a", "b"].map((name) => [{ id: 0, tool: { type: "function", function: { name } } }]),
  [{ id: 0, tool: { type: "function", git_commit: null } }],
  undefined,
);
const turn = fc.record({
  system,
  tools,
  model,
  served: maybe(model),
  usage: maybe(usage),
  text,
  scripted: fc.constantFrom(undefined, undefined, undefined, true),
  nested: fc.boolean(),
  end: fc.constantFrom(...Array(12).fill("llm_end"), "llm_error", "refused", "twice", "none"),
  next: fc.constantFrom("tool", "tool", "retriever", "action", "custom", "nothing", "nothing", "lone action"),
});
const plan = fc.record({
  task: maybe(text),
  model,
  stated: fc.option(fc.record({ system, tools, git_commit: fc.constantFrom(null, "abc", "abd") }), { freq: 2 }),
  tags: fc.constantFrom(undefined, ["a"], ["b"]),
  metadata: fc.constantFrom(undefined, { task_id: 1, trial: 0, reward: 0.5 }, { task_id: "2" }),
  answer: fc.oneof(
    fc.record({ output: maybe(text), outputs: fc.constantFrom(undefined, { output: "no" }) }),
    fc.record({ output_from: fc.constantFrom(1, 3, 3, 5) }),
  ),
  turns: fc.array(turn, { maxLength: 3 }),
  status: fc.constantFrom("ok", "ok", "ok", "error", "step_limit", "paused", "unfinished"),
  late: fc.constantFrom("no", "no", "no", "no", "sealed", "unsealed"),
});

/** The lines that the tracer would write. */
function linesOf({ task, model, stated, tags, metadata, answer, turns, status, late }, number) {
  const lines = [];
  const write = (event, payload) => lines.push(lineOf(number, lines.length + 1, event, payload));
  const seal = () => write("seal", { ...SEAL, bytes: Buffer.byteLength(lines.join("")) });
  const prompt = stated?.system ? { id: 0, ...stated.system } : null;
  const harness = { prompt, tools: stated?.tools ?? null, limits: null, git_commit: stated?.git_commit ?? null };
  write("chain_start", { run: { format: 1, name: "agent", task, model, harness, tags, metadata } });
  for (const { model, system, tools, served, usage, text, scripted, nested, end, next } of turns) {
    const parent = nested ? write("tool_start", { tool: "subagent", input: "" }) : undefined;
    // The format gives no id twice.
    const id = 2 * lines.length;
    const asked = { id: id + 1, message: { role: "user", content: "asked" } };
    const messages = [...(prompt ? [[0, 0]] : []), ...(system ? [{ id, ...system }] : []), asked];
    const offered = tools?.map(({ tool }) => ({ id, tool }));
    const start = write("llm_start", { model, exact: true, scripted, parent, messages, tools: offered });
    const reply = { start, generations: [text], model: served ?? undefined, usage };
    if (end === "llm_error") write(end, { ...reply, error });
    else if (end === "refused") write("llm_error", { start, usage, error });
    else if (end !== "none") write("llm_end", reply);
    if (end === "twice") write("llm_end", { start, generations: [] });
    if (next === "tool" || next === "retriever")
      write(`${next}_end`, { start: write(`${next}_start`, { tool: "t", input: text }), output: text });
    if (next.endsWith("action"))
      write("agent_action", { decision: next === "action" ? start : undefined, tool: "t", input: text });
    if (next === "custom") write("custom", { name: "n", data: { step: 1, model: text } });
  }
  if (status === "unfinished") return lines;
  if (status === "error") write("chain_error", { status, error });
  else write("chain_end", { status, error: status === "ok" ? undefined : error, ...answer });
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
  glueToSameLength(lines, at) {
    const next = lines[at + 1] ?? "";
    return lines.toSpliced(at, 2, lines[at].slice(0, Math.max(0, lines[at].length - next.length)) + next);
  },
  insert: (lines, at, other) => lines.with(at, `${lines[at].slice(0, other)}"${lines[at].slice(other)}`),
  retype: (lines, at) => lines.with(at, lines[at].replace(/"(start|exact|tool|status)":/, '"$1":[],"was":')),
  respace: (lines, at) => lines.with(at, lines[at].replace(":", ": ")),
  respacedCopy: (lines, at) => lines.toSpliced(at, 0, lines[at].replace(":", ": ").replace('"ok"', '"aborted"')),
  copyAll: (lines) => [...lines, ...lines],
};
const damage = fc.tuple(fc.constantFrom(...Object.keys(DAMAGE)), fc.nat(), fc.nat(300));
const CHUNK = 2 ** 20;
/** Ways to store the lines. In the last two, reading stops and goes on somewhere among them. */
const STORAGE = {
  plain: (lines, end) => fileOf(lines.join(end)),
  compressed: (lines, end) => fileOf(gzipSync(lines.join(end))),
  rotated(lines, end, at) {
    const cut = at % (lines.length + 1);
    return scratch({ "t.jsonl.1": lines.slice(0, cut).join(end), "t.jsonl": lines.slice(cut).join(end) });
  },
  acrossChunks(lines, end, at) {
    const text = lines.join(end);
    const filler = lineOf(99, 1, "tool_end", { start: 0, output: "" });
    const output = "x".repeat(CHUNK - filler.length - (at % (Buffer.byteLength(text) + 1)));
    return fileOf(lineOf(99, 1, "tool_end", { start: 0, output }) + end + text);
  },
};
const storage = fc.tuple(fc.constantFrom(...Object.keys(STORAGE)), fc.constantFrom("\n", "\r\n"), fc.nat());
const filter = fc.record(
  { model: fc.constantFrom("GPT", "模"), status: fc.constant(["ok", "paused"]), since: fc.constant(1_800_000_100) },
  { requiredKeys: [] },
);

const labels = fc.constantFrom({}, { tag: "a" }, { taskId: "1" });

test.each([false, true])(
  "skimming lists what parsing lists, and reports the same problems (detailed: %s)",
  async (detailed) => {
    let skimmed = 0;
    const same = async (plans, order, damages, given, labels, [stored, lineEnd, cut]) => {
      const queues = plans.map(linesOf);
      let lines = [...order.flatMap((at) => queues[at % queues.length].splice(0, 2)), ...queues.flat()];
      for (const [kind, at, other] of damages)
        if (lines.length > 0) lines = DAMAGE[kind](lines, at % lines.length, other);
      const file = STORAGE[stored](lines, lineEnd, cut);
      const all = await skim(file, detailed);
      expect(all.result).toEqual(await parse(file, detailed));
      if (Array.isArray(all.result.listed)) skimmed += all.result.listed.length - all.parsed;
      const filter = detailed ? { ...given, ...labels } : given;
      let offered = 0;
      const some = await skim(file, detailed, filter, () => offered++ % 2 === 0);
      expect(some.result).toEqual(await parse(file, detailed, filter));
    };
    const plans = fc.array(plan, { minLength: 1, maxLength: 5 });
    const damages = fc.array(damage, { maxLength: 2 });
    const property = fc.asyncProperty(plans, fc.array(fc.nat()), damages, filter, labels, storage, same);
    await fc.assert(property, { seed: 1, numRuns: detailed ? 300 : 120 });
    expect(skimmed).toBeGreaterThan(25);
  },
);

test.each(["45", "四十五".repeat(400)])(
  "what the tracer writes is listed without being parsed (%#)",
  async (answer) => {
    const script = inTurn({ calls: [call("look", { key: "超时" })] }, answer);
    const { model, callbacks, file } = await traced({ "gpt-4o": script });
    const agent = createAgent({ model, systemPrompt: "简短", tools: [keyTool("look", () => "超时 = 45")] });
    const config = { callbacks, tags: ["nightly"], metadata: { task_id: "t1" } };
    await agent.invoke({ messages: [{ role: "user", content: '"超时"是多少？' }] }, config);
    for (const detailed of [false, true]) {
      const { result, parsed } = await skim(file, detailed);
      expect(parsed).toBe(0);
      expect(result).toEqual(await parse(file, detailed));
    }
    const [listed] = JSON.parse((await cli(["list", file, "--json", "--tag", "nightly", "--task-id", "t1"])).stdout);
    expect(listed).toMatchObject({
      task: '"超时"是多少？',
      final_output: answer,
      harness: { system_prompt: "简短", tools: [{ function: { name: "look" } }] },
      total_steps: 3,
      cost_usd: expect.any(Number),
    });
    expect(JSON.parse((await cli(["explain", file, "--json"])).stdout)).toMatchObject(listed);
  },
);

test("a run whose model call failed is listed without being parsed", async () => {
  const { model, callbacks, file } = await traced(() => ({ status: 400, body: {} }));
  await expect(createAgent({ model }).invoke({ messages: "hi" }, { callbacks })).rejects.toThrow("400");
  expect(await skim(file, true)).toEqual({ parsed: 0, result: await parse(file, true) });
});

test("--json prints a run of any size on one line, escapes what a terminal obeys, and takes --limit", async () => {
  const outputs = ["dropped", "\u009b2J\u202e", "长".repeat(100_000), ...Array(3).fill("x".repeat(100_000))];
  const runs = outputs.map((output, at) =>
    linesOf({ task: "t", model: "m", answer: { output }, turns: [], status: "ok", late: "no" }, at + 1),
  );
  const { stdout } = await cli(["list", "--json", "--limit", "5", fileOf(jsonl(...runs))]);
  expect(JSON.parse(stdout).map(({ final_output }) => final_output)).toEqual(outputs.slice(1));
  expect(stdout.trimEnd().split("\n")).toHaveLength(7);
  expect(stdout).toContain("\\u009b2J\\u202e");
});

test("the table keeps the order of skimmed and parsed runs, and --limit takes the last", async () => {
  const whole = (number) =>
    linesOf({ task: `任务 ${number}`, model: "m", turns: [], status: "ok", late: "no" }, number);
  const { stdout } = await cli(["list", "--limit", "3", fileOf(jsonl(whole(1), whole(2), runLines(3), whole(4)))]);
  expect(stdout.match(/任务 \d/g)).toEqual(["任务 2", "任务 3", "任务 4"]);
});

test("runs that never end do not fill the heap", async () => {
  const begun = { task: "长".repeat(2000), model: "m", turns: [], status: "unfinished" };
  const whole = linesOf({ task: "last", model: "m", turns: [], status: "ok", late: "no" }, 0);
  const file = fileOf(
    jsonl(
      Array.from({ length: 20_000 }, (_, at) => linesOf(begun, at + 1)[0]),
      whole,
    ),
  );
  const env = { NODE_OPTIONS: "--max-old-space-size=60" };
  const { code, stdout } = await cli(["list", file, "--status", "ok"], { env });
  expect({ code, rows: stdout.trimEnd().split("\n").length }).toEqual({ code: 0, rows: 2 });
});
