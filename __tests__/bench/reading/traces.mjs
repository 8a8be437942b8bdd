// Large traces, made by repeating what the tracer wrote for a few real runs under new ids and times.
import { randomUUID } from "node:crypto";
import { closeSync, openSync, readFileSync, rmSync, writeSync } from "node:fs";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent, tool } from "langchain";
import { z } from "zod";
import { DecisionTracer } from "../../../dist/handler.js";
import { buildLlm } from "../../../dist/index.js";
import { startScriptedGateway } from "../../../dist/testing/index.js";
import { fileText, prepare } from "../recording/workload.mjs";

export const SHAPES = {
  short: (callbacks) => prepare({ runs: 20, steps: 3, length: 1024 })(callbacks),
  long: (callbacks) => prepare({ runs: 2, steps: 50, length: 4096 })(callbacks),
  chinese,
  interleaved,
};

/** The model is a script, under an id that the price table knows. */
async function chinese(callbacks) {
  const text = (length) => fileText("", length, true).trim();
  const script = ({ messages }) =>
    messages.length > 7 ? text(200) : { text: text(40), calls: [{ tool: "tool_0", arguments: { a: text(12) } }] };
  const gateway = await startScriptedGateway({ models: { "gpt-4o": script } });
  const field = () => z.string().optional().describe(text(20));
  const agent = createAgent({
    model: new ChatOpenAI({ model: "gpt-4o", apiKey: "unused", configuration: { baseURL: `${gateway.url}/v1` } }),
    systemPrompt: text(200),
    tools: Array.from({ length: 30 }, (_, index) =>
      tool(() => text(1024), {
        name: `tool_${index}`,
        description: text(60),
        schema: z.object({ a: field(), b: field(), c: field(), d: field() }),
      }),
    ),
  });
  for (let run = 0; run < 20; run++)
    await agent.invoke({ messages: [{ role: "user", content: text(40) }] }, { callbacks });
  await gateway.close();
}

/** Fifty runs at once through `buildLlm`, whose requests are exact. The model is a script, and one run in 50 fails. */
async function interleaved(callbacks) {
  const script = ({ messages }) => {
    if (messages.length > 3 && messages[1].content === "Incident 0.") return { status: 400, body: {} };
    if (messages.length > 7) return fileText("The cause:", 300);
    return { text: fileText("Next:", 80), calls: [{ tool: "read_file", arguments: { path: randomUUID() } }] };
  };
  const gateway = await startScriptedGateway({ models: { "gpt-4o": script } });
  const agent = createAgent({
    model: buildLlm("default", { config: gateway.settings() }),
    systemPrompt: "You are an on-call engineer.",
    tools: [tool(() => fileText("", 1024), { name: "read_file", schema: z.object({ path: z.string() }) })],
  });
  const ask = (_, run) => agent.invoke({ messages: [{ role: "user", content: `Incident ${run}.` }] }, { callbacks });
  const failed = (await Promise.allSettled(Array.from({ length: 50 }, ask))).filter(({ reason }) => reason);
  if (failed.length !== 1) throw new Error(`${failed.length} runs failed`, { cause: failed[0]?.reason });
  await gateway.close();
}

/** Writes at least `bytes` to `file`. The copies keep their hashes, which only `audit` would mind. */
export async function writeTrace(shape, file, bytes) {
  const seed = `${file}.seed`;
  await SHAPES[shape]([new DecisionTracer({ traceFile: seed })]);
  const recorded = readFileSync(seed, "latin1");
  rmSync(seed);
  const block = Buffer.from(recorded, "latin1");
  const heads = [...recorded.matchAll(/^\{"step":\d+,"timestamp":(\d+)\.\d+,"event":"\w+","trace_id":"([^"]+)"/dgm)];
  const ids = [];
  const fd = openSync(file, "w");
  for (let copy = 0; copy * block.length < bytes; copy++) {
    const renamed = new Map();
    for (const { 1: seconds, 2: id, indices } of heads) {
      if (!renamed.has(id)) renamed.set(id, randomUUID());
      block.write(String(Number(seconds) + copy * 60), indices[1][0], "latin1");
      block.write(renamed.get(id), indices[2][0], "latin1");
    }
    ids.push(...renamed.values());
    writeSync(fd, block);
  }
  closeSync(fd);
  return ids;
}
