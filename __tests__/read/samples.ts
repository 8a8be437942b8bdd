// Small traces in the tracer's layout, and ways to read them.
import { join } from "node:path";
import { loadRuns } from "../../src/read/read-runs.js";
import { scratch } from "../support/scratch.js";

export const idOf = (number) => `${String(number).padStart(8, "0")}-aaaa-4bbb-8ccc-dddddddddddd`;

export const lineOf = (number, step, event, payload) =>
  JSON.stringify({
    step,
    timestamp: 1_800_000_000 + number * 100 + step / 8,
    event,
    trace_id: idOf(number),
    payload,
    hash: "0".repeat(64),
  });

export const SEAL = { writer: "w", sequence: 1, previous: null };

/** The nine lines of a run with one tool call. A higher `number` begins later. */
export function runLines(number, { header = {}, status = "ok", output = "超时 = 45" } = {}) {
  const harness = { prompt: null, tools: null, limits: null, git_commit: null };
  const calls = [{ id: "c", type: "function", function: { name: "read_file", arguments: '{"path":"a"}' } }];
  const asked = { id: 0, message: { role: "user" }, from: { content: 1 } };
  const replied = { id: 1, message: { role: "assistant" }, from: { content: 3, tool_calls: 3 } };
  const result = { id: 2, message: { role: "tool", tool_call_id: "c" }, from: { content: 5 } };
  return [
    ["chain_start", { run: { format: 1, model: "scripted", task: `任务 ${number}`, harness, ...header } }],
    ["llm_start", { model: "scripted", exact: true, messages: [asked] }],
    ["llm_end", { start: 2, generations: ["I will read it."], tool_calls: calls }],
    ["tool_start", { tool: "read_file", input: '{"path":"a"}', decision: 2, call_index: 0 }],
    ["tool_end", { start: 4, output }],
    ["llm_start", { model: "scripted", exact: true, messages: [[0, 0], replied, result] }],
    ["llm_end", { start: 6, generations: ["45"] }],
    ["chain_end", { status, output_from: 7 }],
    ["seal", SEAL],
  ].map(([event, payload], index) => lineOf(number, index + 1, event, payload));
}

export const jsonl = (...lines) =>
  lines
    .flat()
    .map((line) => `${typeof line === "string" ? line : JSON.stringify(line)}\n`)
    .join("");

export const fileOf = (content) => join(scratch({ "trace.jsonl": content }), "trace.jsonl");

/** The runs come without `file`, so that those of different files compare. */
export async function readPaths(paths) {
  const problems = [];
  const runs = await loadRuns(paths, { onProblem: (problem) => problems.push(problem) });
  return { runs: runs.map(({ file, ...run }) => run), problems, damaged: problems.map(({ line }) => line) };
}

export const readText = (content) => readPaths(fileOf(content));

/** The runs of an input that must have no problem. */
export async function cleanRuns(content) {
  const { runs, problems } = await readText(content);
  if (problems.length > 0) throw new Error(JSON.stringify(problems));
  return runs;
}
