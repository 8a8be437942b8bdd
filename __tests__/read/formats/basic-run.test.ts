import { expect, test } from "@jest/globals";
import { EXECUTOR_ONLY } from "../../../src/trace/notes.js";
import { parseReact } from "../../../src/trace/react-text.js";
import { requestOf } from "../../../src/trace/request.js";
import { scratch } from "../../support/scratch.js";
import { cleanRuns, jsonl, readPaths, readText, runLines } from "../samples.js";

const numbered = (events, from = 1) =>
  events.map(([event, payload], at) => ({ step: from + at, timestamp: 1_700_000_000 + from + at, event, payload }));

/** What a small Python handler logs of a text ReAct executor that reads `files`. */
function react(input, files) {
  const events = [["chain_start", { inputs: { input } }]];
  let pad = "";
  const ask = (text) =>
    events.push(
      ["chain_start", { inputs: { input, agent_scratchpad: pad } }],
      ["llm_start", { prompts: [`Use read_file.\nQuestion: ${input}\nThought:${pad}`] }],
      ["llm_end", { generations: [text] }],
      ["chain_end", { outputs: { text } }],
    );
  for (const file of files) {
    const text = `需要 ${file}.\nAction: read_file\nAction Input: ${file}`;
    ask(text);
    events.push(["tool_start", { tool: "read_file", input: file }], ["tool_end", { output: `in ${file}` }]);
    pad += `${text}\nObservation: in ${file}\nThought:`;
  }
  ask("I know.\nFinal Answer: 45");
  return [...events, ["chain_end", { outputs: { output: "45" } }]];
}

const [FIRST, SECOND] = [react("Why?", ["a", "b"]), react("多久？", ["c"])];
const TWO = [...numbered(FIRST), ...numbered(SECOND)];
const tools = (run) => run.steps.filter(({ tool }) => tool).map(({ input }) => input);
const oneRun = async (events) => (await cleanRuns(jsonl(numbered(events))))[0];

test("two runs in a file keep their tools and thoughts, and the model is unknown", async () => {
  const runs = await cleanRuns(jsonl(TWO));
  expect(runs.map(tools)).toEqual([["a", "b"], ["c"]]);
  expect(runs[1]).toMatchObject({ task: "多久？", model: null, status: "ok", final_output: "45", notes: [] });
  const [decision, tool] = runs[0].steps;
  expect(parseReact(decision.reply.text).thought).toBe("需要 a.");
  expect(tool).toMatchObject({ decision_step: 1, call_index: 0, output: "in a", latency_ms: 1000 });
});

test("each prompt says how much of the last one it keeps", async () => {
  const run = await oneRun(FIRST);
  const lengths = run.messages.map(({ message }) => message.content.length);
  expect(run.messages.map((entry) => entry.extends)).toEqual([
    null,
    { id: 0, keep: lengths[0] },
    { id: 1, keep: lengths[1] },
  ]);
  expect(requestOf(run, run.steps[2]).basis).toBe("handed");
});

test("a run with only chain events has its task, its answer and a note on why", async () => {
  const run = await oneRun([FIRST[0], FIRST.at(-1)]);
  expect(run).toMatchObject({ task: "Why?", final_output: "45", steps: [], notes: [EXECUTOR_ONLY] });
});

test.each([
  ["steps that count on", numbered([...FIRST, ...SECOND])],
  ["no chain events", [FIRST, SECOND].flatMap((run) => numbered(run.filter(([name]) => !name.startsWith("chain"))))],
  ["a trace_id of the handler's own", TWO.map((event, at) => ({ ...event, trace_id: at < FIRST.length ? "a" : "b" }))],
  ["ISO times", TWO.map((event) => ({ ...event, timestamp: new Date(event.timestamp * 1000).toISOString() }))],
])("runs are told apart with %s", async (_, events) => {
  const runs = await cleanRuns(jsonl(events));
  expect(runs.map(tools)).toEqual([["a", "b"], ["c"]]);
  expect(runs.map(({ final_output }) => final_output)).toEqual(["45", "45"]);
});

test("whichever line is damaged, both runs are read and the other is untouched", async () => {
  for (const events of [TWO, numbered([...FIRST, ...SECOND])]) {
    const [, second] = await cleanRuns(jsonl(events));
    for (let at = 0; at < FIRST.length; at++) {
      const { runs, damaged } = await readText(jsonl(events.with(at, '{"step": 3, "time')));
      expect([runs.length, damaged]).toEqual([2, [at + 1]]);
      expect(runs).toContainEqual(second);
    }
  }
});

test("a run appended to a cut-off line is read", async () => {
  const { runs, damaged } = await readText(`${jsonl(TWO.slice(0, 7))}{"step": 8, "ti${jsonl(numbered(SECOND))}`);
  expect(runs.map(({ status }) => status)).toEqual(["unfinished", "ok"]);
  expect(damaged).toEqual([8]);
});

test("ids survive line ends and a growing file, and differ for identical runs", async () => {
  const [{ trace_id }] = await cleanRuns(jsonl(TWO.slice(0, 3)));
  const again = await cleanRuns(`\uFEFF${jsonl(TWO, TWO).replaceAll("\n", "\r\n")}`);
  expect(again[0].trace_id).toBe(trace_id);
  expect(new Set(again.map((run) => run.trace_id)).size).toBe(4);
});

test("a run goes on across rotated files, and may share one with format 1", async () => {
  const folder = scratch({ "t.jsonl.1": jsonl(TWO.slice(0, 5)), "t.jsonl": jsonl(TWO.slice(5), runLines(1)) });
  const { runs } = await readPaths(folder);
  expect(runs.map(({ source }) => source)).toEqual(["basic", "basic", "trace"]);
  expect(tools(runs[0])).toEqual(["a", "b"]);
});

test.each([[["hi"]], [[["hi"]]], ["hi"], [[[{ text: "hi" }]]], [[{ message: { content: "hi" } }]]])(
  "generations written as %j are the reply",
  async (generations) => expect((await oneRun([["llm_end", { generations }]])).steps[0].reply.text).toBe("hi"),
);

test("a silent tool call is known from the tool that follows, with Python's repr as data", async () => {
  const input = String.raw`{'path': "it's", 'note': 'None\n\x41 (x)', 'all': True, 'at': (1,), 'to': None}`;
  const run = await oneRun([
    ["llm_end", { generations: [""] }],
    ["tool_start", { tool: "read_file", input }],
    ["tool_end", { output: String.raw`content='a\nb' name='read_file' tool_call_id='c'` }],
  ]);
  const expected = { path: "it's", note: "None\nA (x)", all: true, at: [1], to: null };
  expect(run.steps).toMatchObject([{ calls: [{ arguments: expected }] }, { decision_step: 1, output: "a\nb" }]);
});

test("a model call inside a tool is nested, but not one after the tool's chain has ended", async () => {
  const ask = [
    ["llm_start", { prompts: ["p"] }],
    ["llm_end", { generations: ["r"] }],
  ];
  const run = await oneRun([
    FIRST[0],
    ["chain_start", {}],
    ["tool_start", { tool: "t", input: "" }],
    ...ask,
    ["chain_end", {}],
    ...ask,
    ["chain_error", { error: "boom" }],
  ]);
  expect(run.steps.map(({ inside_step }) => inside_step)).toEqual([null, 1, null]);
  expect(run).toMatchObject({ status: "error", error: { message: "boom" } });
});
