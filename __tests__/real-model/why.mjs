// Records six decisions of a real model, asks why of each, and checks each finding with whatif.
// Usage: node __tests__/real-model/why.mjs BASE_URL FOLDER [CASE], with serve.sh running.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildLlm, DecisionTracer, formatWhatif, formatWhy, loadRun, whatif, why } from "decision-tracer";

const [baseUrl, folder, only = ""] = process.argv.slice(2);
const config = join(folder, "settings.toml");
mkdirSync(folder, { recursive: true });
writeFileSync(
  config,
  `[api]\nbase_url = "${baseUrl}"\ntimeout_seconds = 600\n[models]\ndefault = "smollm2-1.7b-instruct"\n`,
);

const toolOf = (name, description, argument) => ({
  type: "function",
  function: {
    name,
    description,
    parameters: { type: "object", properties: { [argument]: { type: "string" } }, required: [argument] },
  },
});
const CASES = [
  {
    name: "database",
    match: "Postgre",
    facts:
      "The team has four people. The office is in Leeds. Our data is relational and needs strict SQL transactions. Releases are on Fridays.",
    task: "PostgreSQL or MongoDB? Answer with one word.",
  },
  {
    name: "refund",
    match: "\\bno\\b",
    facts:
      "You work for a shoe shop. Sale items can never be refunded. Shipping takes three days. The shop opens at nine.",
    task: "Can I get a refund for my sale shoes? Answer yes or no.",
  },
  {
    name: "redundant",
    match: "Porto",
    facts: "Lunch is provided. The meeting is in Porto. Bring a laptop. We booked a meeting room in Porto.",
    task: "In which city is the meeting? Answer with one word.",
  },
  {
    name: "chinese",
    match: "上海|Shanghai",
    facts: "公司有四十名员工。会议在上海举行。午餐由公司提供。",
    task: "会议在哪个城市举行？只回答城市名。",
  },
  {
    name: "prior-knowledge",
    match: "Paris",
    facts: "You are a travel guide. Trains leave hourly.",
    task: "What is the capital of France? One word.",
  },
  {
    name: "tool-call",
    facts: "The office is in Leeds. Invoices are described in billing.md. Releases are on Fridays.",
    task: "Read the file about invoices.",
    tools: [toolOf("read_file", "Read a file.", "path")],
  },
];

for (const { name, match, facts, task, tools } of CASES.filter(({ name }) => name.includes(only))) {
  const traceFile = join(folder, `${name}.jsonl`);
  const model = buildLlm("default", { config, temperature: 0.7, maxTokens: tools ? 120 : 10 });
  const messages = [
    { role: "system", content: facts },
    { role: "user", content: task },
  ];
  const reply = await model.invoke(messages, { tools, callbacks: [new DecisionTracer({ config, traceFile })] });
  console.log(`\n## ${name}: ${JSON.stringify(reply.text)} ${JSON.stringify(reply.tool_calls)}`);
  try {
    const options = { config, match, concurrency: 1 };
    const run = await loadRun(traceFile);
    const finding = await why(run, { ...options, budget: 100 });
    console.log(formatWhy(finding));
    const drop = finding.causes.flatMap(({ pieces }) => pieces.map(({ text }) => text));
    if (drop.length > 0) console.log(formatWhatif(await whatif(run, { ...options, drop })));
  } catch (error) {
    console.log(error.message);
  }
}
