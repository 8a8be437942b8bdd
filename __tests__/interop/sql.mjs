// Runs the SQL of docs/scale.md on real DuckDB and ClickHouse (chdb), and checks it against `compare --json`.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { loadRuns } from "../../dist/index.js";
import { cliJson, PRICES, recordWorkload } from "./sql-workload.mjs";

const page = readFileSync(new URL("../../docs/scale.md", import.meta.url), "utf8");
const folder = mkdtempSync(join(tmpdir(), "decision-tracer-sql-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
await recordWorkload(folder, 3);

// As logs really are: split by rotation, compressed, partly copied twice, with a line cut off and findings beside them.
const logs = join(folder, "logs");
const file = join(logs, readdirSync(logs)[0]);
const lines = readFileSync(file, "utf8").split(/(?<=\n)/);
mkdirSync(join(logs, "old"));
writeFileSync(join(logs, "old/web2.jsonl.1.gz"), gzipSync(lines.slice(0, 500).join("")));
writeFileSync(file, `${lines[7].slice(0, 120)}\n${lines.slice(300).join("")}`);
appendFileSync(join(logs, "web2.findings.jsonl"), '{"format":1,"sample":{}}\n');

const { models, tasks } = await cliJson(["compare", "logs"], folder);
const runs = await loadRuns(logs, { onProblem() {} });
const steps = runs.flatMap((run) => run.steps);
assert.ok(steps.some((step) => step.retry_of) && steps.some((step) => step.inside_step));
assert.ok(steps.some((step) => step.retries?.length) && steps.some((step) => step.calls?.length > 1));
assert.deepEqual(new Set(runs.map((run) => run.status)), new Set(["ok", "error", "step_limit"]));

function tally(pairs) {
  const totals = {};
  for (const [key, value] of pairs) totals[key] = (totals[key] ?? 0) + Number(value);
  return totals;
}
const rounded = (dollars) => (dollars ? dollars.toFixed(9) : null);
// After a call that failed, compare gives no total for its model. That one is the sum of what `list` knows.
assert.deepEqual(
  models.filter(({ usage }) => !usage).map(({ model }) => model),
  ["scripted-b"],
);
const listed = await cliJson(["list", "logs"], folder);
const spending = models.map((total) => {
  const parts = total.usage
    ? [total]
    : listed.filter(({ model }) => model === total.model).map((run) => run.at_least ?? run);
  const sum = (figure) => parts.map(figure).reduce((a, b) => a + b);
  const cost = rounded(sum((part) => part.cost_usd));
  return [total.model, sum(({ usage }) => usage.input_tokens), sum(({ usage }) => usage.output_tokens), cost];
});
const toolSteps = steps.filter((step) => step.type === "tool_call");

for (const engine of ["DuckDB", "ClickHouse"]) {
  const section = page.split("\n### ").find((part) => part.startsWith(engine));
  const statements = [...section.matchAll(/```sql\n(.*?)```/gs)].map(([, sql]) =>
    sql.replace("gpt-4o", Object.keys(PRICES)[0]).replace("deepseek-chat", Object.keys(PRICES)[1]),
  );
  const args = [fileURLToPath(new URL("sql.py", import.meta.url)), engine];
  const output = execFileSync(process.env.PYTHON ?? "python3", args, {
    cwd: folder,
    input: JSON.stringify(statements),
  });
  const [, costs, errors, paths] = JSON.parse(output);

  assert.deepEqual(
    costs.map((row) => [row.model, Number(row.input_tokens), Number(row.output_tokens), rounded(row.cost_usd)]).sort(),
    spending.sort(),
  );
  assert.deepEqual(
    tally(errors.map((row) => ["all", row.errors])),
    tally(models.map((model) => ["all", model.tool_errors])),
  );
  // compare has no figure for each tool, so those are checked against the runs that it reads.
  assert.deepEqual(tally(errors.map((row) => [row.tool, row.calls])), tally(toolSteps.map((step) => [step.tool, 1])));
  assert.deepEqual(
    tally(errors.map((row) => [row.tool, row.errors])),
    tally(toolSteps.map((step) => [step.tool, step.error !== null])),
  );
  assert.deepEqual(
    tally(paths.map((row) => [row.path, row.runs])),
    tally(tasks.flatMap((task) => task.paths).map(({ tools, count }) => [tools.join(" > "), count])),
  );
  console.log(`${engine} agrees with compare on ${runs.length} runs of scripted models.`);
  for (const rows of [costs, errors, paths]) console.table(rows);
}
