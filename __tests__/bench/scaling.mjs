// Times the library's functions on a usual input and on ten times its steps, runs and message length.
// Usage: npm run build && node __tests__/bench/scaling.mjs [FUNCTION_PATTERN]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as library from "decision-tracer";
import { startScriptedGateway } from "decision-tracer/testing";
import { tool } from "langchain";
import { z } from "zod";

const USUAL = { steps: 30, runs: 4, length: 2000 };
const SIZES = {
  usual: USUAL,
  "10x steps": { ...USUAL, steps: 300 },
  "10x runs": { ...USUAL, runs: 40 },
  "10x length": { ...USUAL, length: 20_000 },
};
const wanted = new RegExp(process.argv[2] ?? "");
const folder = mkdtempSync(join(tmpdir(), "decision-tracer-scaling-"));

let seed = 1;
function page(key, length) {
  let text = `Record ${key} points to ORD-${Number(key.slice(4)) + 1}.`;
  while (text.length < length) {
    seed = (seed * 48271) % 2147483647;
    text += `\nShard ${seed % 977} took ${seed % 4093} ms. 订单 ${seed.toString(36)} 已提交。`;
  }
  return text;
}

async function measure(name, { steps, runs, length }) {
  // Follows the chain of records, with a detour now and then so that the runs differ.
  let calls = 0;
  const script = ({ messages }) => {
    gateway.requests.pop();
    const done = messages.filter(({ role }) => role === "tool").length;
    if (done >= steps) return messages.at(-1).content.includes("points to") ? "Found." : "Lost.";
    const name = ++calls % 7 === 0 ? "peek" : "lookup";
    return {
      text: "The last record names the next.",
      calls: [{ tool: name, arguments: { order_id: `ORD-${10_000 + done}` } }],
    };
  };
  const gateway = await startScriptedGateway({ models: { scripted: script } });
  const file = join(folder, `${name}.jsonl`);
  const config = gateway.settings({ tracing: { trace_file: file }, harness: { max_steps: 1000 } });
  const schema = z.object({ order_id: z.string() });
  const tools = ["lookup", "peek"].map((name) =>
    tool(({ order_id }) => page(order_id, length), { name, description: "Reads a record.", schema }),
  );
  const agent = ({ model }) => library.buildAgent(model, { config, tools });
  await library.runMatrix("Follow ORD-10000.", { config, agent, repeat: runs });
  const all = await library.loadRuns(file);
  const [run] = all;
  const experiment = { config, store: false };
  const terminal = { width: 100, color: false };
  const work = {
    loadRuns: () => library.loadRuns(file),
    explainRun: async () => library.formatChain(await library.explainRun(run), terminal),
    explainStep: async () => library.formatStep(await library.explainStep(run, run.steps.length), terminal),
    compareRuns: () => library.compareRuns(all),
    auditTraces: () => library.auditTraces(file, { config }),
    why: () => library.why(run, experiment),
    whatif: () => library.whatif(run, { ...experiment, drop: ["points to"] }),
    replay: () => library.replay(run, { config, agent }),
  };
  const times = {};
  for (const [label, call] of Object.entries(work).filter(([label]) => wanted.test(label))) {
    const before = process.cpuUsage();
    await call();
    const { user, system } = process.cpuUsage(before);
    times[label] = Math.round((user + system) / 1000);
  }
  await gateway.close();
  return times;
}

try {
  await measure("warm-up", USUAL);
  const columns = [];
  for (const [name, size] of Object.entries(SIZES)) columns.push(await measure(name, size));
  console.log(`| CPU, ms | ${Object.keys(SIZES).join(" | ")} |\n| --- |${" ---: |".repeat(columns.length)}`);
  for (const label of Object.keys(columns[0]))
    console.log(`| \`${label}\` | ${columns.map((times) => times[label]).join(" | ")} |`);
} finally {
  rmSync(folder, { recursive: true });
}
