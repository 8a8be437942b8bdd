import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach } from "@jest/globals";
import { tool } from "@langchain/core/tools";
import { ChatOpenAI } from "@langchain/openai";
import { z } from "zod";
import { DecisionTracer } from "../../src/handler.js";
import { buildLlm } from "../../src/langchain/model/build-llm.js";
import { loadRun, loadRuns } from "../../src/read/read-runs.js";
import { startScriptedGateway } from "../../src/testing/index.js";
import { requestOf } from "../../src/trace/request.js";
import { scratch } from "./scratch.js";

const gateways = [];
afterEach(() => Promise.all(gateways.splice(0).map((gateway) => gateway.close())));

/** A script that gives these replies in turn, and then the last one for ever. */
export function inTurn(...replies) {
  let next = 0;
  return () => replies[Math.min(next++, replies.length - 1)];
}

export const call = (tool, args = {}, id = undefined) => ({ tool, arguments: args, id });

export const keyTool = (name, work, fields = {}) =>
  tool(async ({ key }, config) => work(key, config), {
    name,
    description: `The ${name} tool.`,
    schema: z.object({ key: z.string() }),
    ...fields,
  });

/** A scripted gateway, a model that talks to it, a tracer, and ways to read what it wrote. */
export async function traced(script, options = {}, tables = {}) {
  const gateway = await startScriptedGateway({ models: typeof script === "function" ? { scripted: script } : script });
  gateways.push(gateway);
  const file = join(scratch(), "logs", "trace.jsonl");
  const config = gateway.settings({ tracing: { trace_file: file }, ...tables });
  const tracer = new DecisionTracer({ config, ...options });
  const text = () => readFileSync(file, "utf8");
  return {
    gateway,
    file,
    config,
    tracer,
    callbacks: [tracer],
    model: buildLlm("default", { config }),
    plainModel: (fields = {}) =>
      new ChatOpenAI({
        model: "scripted",
        apiKey: "unused",
        maxRetries: 0,
        configuration: { baseURL: `${gateway.url}/v1` },
        ...fields,
      }),
    text,
    events: () => eventsIn(text()),
    run: () => loadRun(file),
    runs: () => loadRuns(file),
  };
}

export const eventsIn = (text) =>
  text
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

export const decisions = (run) => run.steps.filter((step) => step.type === "llm_decision");
export const toolSteps = (run) => run.steps.filter((step) => step.type === "tool_call");
export const rebuiltRequests = (run) => decisions(run).map((step) => requestOf(run, step).request);
export const sentRequests = (gateway) => gateway.requests.map(({ body }) => body);
