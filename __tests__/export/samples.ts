import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { scratch } from "../support/scratch.js";

export const traceWith = (...parts) => join(scratch({ "trace.jsonl": parts.flat().join("") }), "trace.jsonl");

/** The lines of a run with one tool call. With `late`, the tool ends after the run. */
export function runLines({ task = "Which port?", minutesAgo = 0, late = false } = {}) {
  const harness = { prompt: null, tools: null, limits: null, git_commit: null };
  const ends = [
    ["tool_end", { start: 2, output: "8080" }],
    ["chain_end", { status: "ok", output: "8080" }],
  ];
  const trace_id = randomUUID();
  const timestamp = Math.floor(Date.now() / 1000) - minutesAgo * 60;
  return [
    ["chain_start", { run: { format: 1, model: null, harness, task } }],
    ["tool_start", { tool: "lookup", input: "port" }],
    ...(late ? ends.reverse() : ends),
  ].map(([event, payload], index) => `${JSON.stringify({ step: index + 1, timestamp, event, trace_id, payload })}\n`);
}

export const manyRuns = (length) => Array.from({ length }, () => runLines().join(""));
