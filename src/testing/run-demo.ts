import { rmSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { runTask } from "../langchain/agent/run-task.js";
import type { Run } from "../trace/run.js";
import { exampleModels } from "./example-models.js";
import { startScriptedGateway } from "./scripted-gateway.js";

export interface Demo {
  traceFile: string;
  run: Run;
}

const TASK = "Read the files in requirements/ and choose between PostgreSQL and MongoDB.";
const WORKSPACE = fileURLToPath(new URL("../../examples/workspace", import.meta.url));

/** Runs the real agent, tools and tracer on a bundled example, with scripted models. Replaces its earlier trace. */
export async function runDemo(): Promise<Demo> {
  const traceFile = resolve("logs/demo_trace.jsonl");
  const gateway = await startScriptedGateway({ models: exampleModels });
  try {
    rmSync(traceFile, { force: true });
    const config = gateway.settings({ tracing: { trace_file: traceFile } });
    return { traceFile, run: await runTask(TASK, { config, root: WORKSPACE }) };
  } finally {
    await gateway.close();
  }
}
