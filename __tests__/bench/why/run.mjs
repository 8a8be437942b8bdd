// Plants causes and measures what it takes to find them. The method is in docs/benchmarks.md.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";
import { CASES } from "./cases.mjs";
import { startMeteredGateway } from "./metered-gateway.mjs";
import { startPeer } from "./peer.mjs";
import { plant } from "./plant.mjs";
import { startProduct } from "./product.mjs";
import { record } from "./record.mjs";
import { score } from "./score.mjs";

const options = new Command()
  .addOption(new Option("--cases <names...>", "the cases to run").choices(Object.keys(CASES)))
  .option("--trials <count>", "trials of each case", positive, 100)
  .option("--seed <text>", "another seed gives other notes, places and samples", "1")
  .option("--peer", "also run runtape, installed from PyPI on first use")
  .option("--venv <folder>", "where runtape is installed (default: ~/.cache/decision-tracer-bench)")
  .option("--no-product", "leave out why")
  .option("--misses", "print each answer that is not exact")
  .parse()
  .opts();

const folder = mkdtempSync(join(tmpdir(), "why-bench-"));
const gateway = await startMeteredGateway();
const contenders = [];
try {
  if (options.product) contenders.push(startProduct(gateway));
  if (options.peer) contenders.push(startPeer(gateway, folder, options.venv));
  printRow(["Case", "Tool", "Trials", "Samples", "Input tokens", "With `n`", "Exact", "At least one", "False claims"]);
  printRow(["---", "---", ...Array(7).fill("---:")]);
  for (const name of options.cases ?? Object.keys(CASES)) await runCase(name);
} finally {
  for (const contender of contenders) contender.close?.();
  await gateway.close();
  rmSync(folder, { recursive: true });
}

async function runCase(name) {
  const results = new Map(contenders.map((contender) => [contender, []]));
  for (let number = 0; number < options.trials; number++) {
    const seed = `${options.seed}/${name}/${number}`;
    const trial = plant(CASES[name], seed);
    const recording = await record(trial, gateway, join(folder, "trace.jsonl"));
    for (const [contender, rows] of results) rows.push(await measure(contender, trial, recording, seed));
  }
  for (const [contender, rows] of results) {
    const medians = ["samples", "tokens", "sharedTokens"].map((key) => median(rows.map((row) => row[key])));
    const rates = ["exact", "partly", "falseClaim"].map((key) => rows.filter((row) => row[key]).length / rows.length);
    printRow([
      CASES[name].title,
      contender.name,
      rows.length,
      ...medians.map((value) => Math.round(value).toLocaleString("en")),
      ...rates.map((rate) => rate.toLocaleString("en", { style: "percent", maximumFractionDigits: 1 })),
    ]);
  }
}

async function measure(contender, trial, recording, seed) {
  gateway.serve((request) => trial.decide(request, `${contender.name} recording`));
  await contender.prepare?.(recording);
  const spent = gateway.serve((request) => trial.decide(request, contender.name));
  const { answer, samples, verdict } = await contender.ask(recording);
  assert.equal(samples, spent.samples, `${contender.name} and the gateway disagree on the samples of ${seed}`);
  const marks = score(answer, trial, contender);
  if (options.misses && !marks.exact) {
    const named = answer.map((texts) => texts.map((text) => text.slice(0, 100)));
    console.error(JSON.stringify({ tool: contender.name, seed, samples, verdict, named, planted: trial.causes }));
  }
  return { ...spent, ...marks };
}

function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

function printRow(cells) {
  console.log(`| ${cells.join(" | ")} |`);
}

function positive(text) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Expected a whole number above 0.");
  return Number(text);
}
