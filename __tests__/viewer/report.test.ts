import { chmodSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "@jest/globals";
import { createAgent } from "langchain";
import { createFileTools } from "../../src/index.js";
import { writeReport } from "../../src/viewer/index.js";
import { cli } from "../support/cli.js";
import { reportJson } from "../support/report-data.js";
import { scratch } from "../support/scratch.js";
import { call, inTurn, keyTool, traced } from "../support/traced.js";

const KEY = `sk-${"a1B2c3D4e5".repeat(4)}`;
const chat = (task, fields = {}) =>
  JSON.stringify({
    messages: [
      { role: "user", content: task },
      { role: "assistant", content: `Done: ${task}` },
    ],
    ...fields,
  });

async function tracedTasks(tasks, tables = {}) {
  const { model, callbacks, file, config } = await traced(() => "Done.", {}, tables);
  for (const messages of tasks) await createAgent({ model, tools: [] }).invoke({ messages }, { callbacks });
  return { file, config, out: join(dirname(file), "report.html") };
}

test("the demo writes a report under 300 kB, for its owner alone, which the file tools refuse", async () => {
  const cwd = scratch();
  expect((await cli(["demo"], { cwd })).stdout).toContain(join("logs", "demo_report.html"));
  const file = join(cwd, "logs/demo_report.html");
  expect(statSync(file).size).toBeLessThan(300_000);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(reportJson(file)).toContain("must commit in one transaction");
  for (const path of [cwd, process.cwd()]) expect(reportJson(file) + readFileSync(file)).not.toContain(path);
  const read = createFileTools({ root: cwd }).find(({ name }) => name === "read_file");
  expect(await read.invoke({ path: "logs/demo_report.html" }).catch(String)).toContain("a record of agent runs");
});

test("a report holds nothing of the runs that were not asked for", async () => {
  const { file, out } = await tracedTasks(["about apples", "about pears", "about plums"]);
  const ids = JSON.parse((await cli(["list", file, "--json"])).stdout).map(({ trace_id }) => trace_id);
  const choices = [
    ["--run", ids[0]],
    ["--text", "pears"],
    ["--limit", "1"],
  ];
  for (const [place, args] of choices.entries()) {
    expect((await cli(["view", file, "--out", out, ...args])).stdout).toContain("1 run,");
    const json = reportJson(out);
    expect(["apples", "pears", "plums"].map((word) => json.includes(word))).toEqual(ids.map((_, at) => at === place));
    expect(ids.filter((id) => json.includes(id))).toEqual([ids[place]]);
  }
  expect(await cli(["view", file, "--out", out, "--text", "figs"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("No run matches"),
  });
});

test("secrets are taken out of foreign logs, and of a trace that holds one", async () => {
  const { file, out } = await tracedTasks(["use PLACEHOLDER"]);
  writeFileSync(file, readFileSync(file, "utf8").replaceAll("PLACEHOLDER", KEY));
  const log = join(scratch({ "log.jsonl": chat(`use ${KEY}`) }), "log.jsonl");
  for (const path of [file, log]) {
    await writeReport(path, out);
    expect(reportJson(out)).toContain("use [redacted]");
    expect(reportJson(out)).not.toContain(KEY.slice(3, 20));
    expect(reportJson(out)).toContain("holds a secret");
    expect(reportJson(out)).not.toContain(dirname(path));
  }
});

test("no half of a key shows where a finding cuts a result of a trace that holds one", async () => {
  const t = await traced(inTurn({ calls: [call("pay", { key: "a" })] }, "Done."));
  const tools = [keyTool("pay", () => `Error: ${"x ".repeat(39)}PLACEHOLDER`)];
  await createAgent({ model: t.model, tools }).invoke({ messages: "Go." }, { callbacks: t.callbacks });
  writeFileSync(t.file, t.text().replaceAll("PLACEHOLDER", KEY));
  const { file } = await writeReport(t.file, `${t.file}.html`);
  expect(reportJson(file)).toContain("The call to pay failed");
  expect(reportJson(file)).not.toContain(KEY.slice(0, 8));
});

test("--out replaces an earlier report, and no other file", async () => {
  const cwd = scratch({ "log.jsonl": chat("hello") });
  const refused = await cli(["view", "log.jsonl", "--out", "log.jsonl"], { cwd });
  expect(refused.stderr).toContain("is not a report");
  expect(readFileSync(join(cwd, "log.jsonl"), "utf8")).toBe(chat("hello"));
  await cli(["view", "log.jsonl", "--out", "new/r.html"], { cwd });
  chmodSync(join(cwd, "new/r.html"), 0o644);
  const { stdout } = await cli(["view", "log.jsonl", "--out", "new/r.html", "--json"], { cwd });
  expect(JSON.parse(stdout)).toEqual({ file: "new/r.html", runs: 1, bytes: statSync(join(cwd, "new/r.html")).size });
  expect(statSync(join(cwd, "new/r.html")).mode & 0o777).toBe(0o600);
});
