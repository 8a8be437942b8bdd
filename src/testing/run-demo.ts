import { rmSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { compareRuns } from "../analysis/compare/compare-runs.js";
import type { Comparison } from "../analysis/compare/types.js";
import { type WhatifResult, whatif } from "../experiment/whatif.js";
import { why } from "../experiment/why.js";
import { runMatrix } from "../langchain/agent/run-matrix.js";
import { runTask } from "../langchain/agent/run-task.js";
import { findingsFile } from "../read/findings.js";
import type { Finding } from "../trace/finding.js";
import type { Run } from "../trace/run.js";
import { DEMO_TRACE, exampleModels } from "./example-models.js";
import { startScriptedGateway } from "./scripted-gateway.js";

export interface Demo {
  traceFile: string;
  run: Run;
  /** The same task on all three scripted models. */
  comparison: Comparison;
  /** Why it chose PostgreSQL, and the same step without that cause. */
  finding: Finding;
  flipped: WhatifResult | null;
}

const TASK = "Read the files in requirements/ and choose between PostgreSQL and MongoDB.";
const WORKSPACE = fileURLToPath(new URL("../../examples/workspace", import.meta.url));

/** Runs the real agent, tools and tracer on a bundled example, with scripted models. Replaces its earlier trace. */
export async function runDemo(): Promise<Demo> {
  const traceFile = resolve(DEMO_TRACE);
  const gateway = await startScriptedGateway({ models: exampleModels });
  try {
    for (const file of [traceFile, findingsFile(traceFile)]) rmSync(file, { force: true });
    const config = gateway.settings({ tracing: { trace_file: traceFile } });
    // The run that the story is about comes last, so that it is the trace's newest.
    const others = await runMatrix(TASK, { config, root: WORKSPACE, models: Object.keys(exampleModels).slice(1) });
    const run = await runTask(TASK, { config, root: WORKSPACE });
    const finding = await why(run, { config, match: "PostgreSQL" });
    const drop = finding.causes.flatMap(({ pieces }) => pieces.map(({ text }) => text));
    const flipped = drop.length > 0 ? await whatif(run, { config, match: "PostgreSQL", drop }) : null;
    return { traceFile, run, finding, flipped, comparison: await compareRuns([run, ...others.runs]) };
  } finally {
    await gateway.close();
  }
}
