import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { toJunit } from "../../../src/report/junit.js";
import { taskFiles } from "../../../src/testing/check/baseline-files.js";
import { checkBenchmarks, startScriptedGateway } from "../../../src/testing/index.js";
import { scratch } from "../../support/scratch.js";

let act;
const model = (request) => (request.messages.length > 2 ? "It is 8080." : act());
const gateway = await startScriptedGateway({ models: { scripted: model, "scripted-2": model } });
afterAll(gateway.close);
const read = (path) => ({ tool: "read_file", arguments: { path } });
const reads =
  (...paths) =>
  () => ({ calls: paths.map(read) });

function project(keys = "") {
  act = reads("a.md");
  const root = scratch({
    "config/benchmarks.toml": `[tasks.port]\ntask = "Which port?"\n${keys}`,
    "a.md": "8080",
    "b.md": "80",
  });
  const base = gateway.settings({ tracing: { enabled: true, trace_file: join(root, "logs/trace.jsonl") } });
  const config = { ...base, root };
  const folder = join(root, "baselines");
  return {
    config,
    ...taskFiles(folder, "port"),
    check: async (options = {}) => (await checkBenchmarks({ config, ...options })).tasks[0],
    bytes: () => readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8")),
  };
}

test("a task without a baseline or recording does not pass", async () => {
  const { check, recording } = project();
  expect((await check()).status).toBe("no_baseline");
  expect((await check({ offline: true })).status).toBe("no_baseline");
  await check({ update: true });
  rmSync(recording);
  expect(await check({ offline: true })).toMatchObject({
    status: "error",
    problem: { text: expect.stringContaining("no recording") },
  });
});

test("the same behaviour gives the same bytes, in another folder, order and wording", async () => {
  const texts = [];
  for (const [order, query] of [
    ["slice", "the port"],
    ["toReversed", "端口是多少"],
  ]) {
    const { check, baseline, config } = project();
    const more = { tool: "lookup", arguments: { query, at: new Date().toISOString(), request: crypto.randomUUID() } };
    act = () => ({ text: query, calls: [read("b.md"), read(join(config.root, "a.md")), more][order]() });
    expect((await check({ update: true })).status).toBe("updated");
    texts.push(readFileSync(baseline, "utf8"));
  }
  expect(texts[1]).toBe(texts[0]);
  expect(texts[0]).toContain('"path":"<root>/a.md"');
  expect(texts[0].slice(0, 300)).toContain("decision-tracer: baseline");
});

test("an update of unchanged behaviour changes nothing, also after a checkout with CRLF", async () => {
  const { check, bytes, baseline, recording } = project();
  await check({ update: true });
  for (const file of [baseline, recording]) writeFileSync(file, readFileSync(file, "utf8").replaceAll("\n", "\r\n"));
  const before = bytes();
  expect((await check({ update: true })).status).toBe("passed");
  expect((await check({ offline: true })).status).toBe("passed");
  expect(bytes()).toEqual(before);
});

test.each([
  ['tools = ["search_files"]', "Expected a call of search_files"],
  ['forbidden_tools = ["read_file"]', "forbidden"],
  ['order = ["read_file", "read_file"]', "in this order"],
  ["sequence = []", "exactly no tools"],
  ['calls = [{ tool = "read_file", arguments = { path = "b.md" } }]', 'called with: {"path":"a.md"}'],
  ['answer = "9090"', "It is 8080."],
  ["max_steps = 1", "Made 2 model calls"],
  ["max_cost_usd = 1", "cost is unknown"],
])("an update does not accept a run that breaks %s", async (key, message) => {
  const { check, baseline } = project(key);
  expect(await check({ update: true })).toMatchObject({
    status: "failed",
    runs: [{ broken: [expect.stringContaining(message)] }],
  });
  expect(existsSync(baseline)).toBe(false);
});

test("a run that fails is not accepted, and its text stays text in JUnit", async () => {
  const { config, baseline } = project();
  act = () => ({ status: 400, body: { error: { message: "bad <b> & ]]> \u0000 \uffff" } } });
  const result = await checkBenchmarks({ config, update: true });
  expect(result).toMatchObject({ passed: false, tasks: [{ status: "error" }] });
  expect(existsSync(baseline)).toBe(false);
  expect(toJunit(result)).toContain("bad &#60;b&#62; &#38; ]]&#62;");
  expect(toJunit(result)).not.toMatch(/[\0\uffff]/);
});

test("several paths can be accepted, and a pass rate allows some strays", async () => {
  const { check } = project("repeat = 4\npass_rate = 0.75");
  await check({ update: true });
  act = reads("b.md");
  expect((await check()).runs[0].divergence).toMatchObject({ turn: 1, kind: "arguments" });
  await check({ add: true });
  for (const [paths, status] of [
    ["abac", "passed"],
    ["abcc", "failed"],
  ]) {
    const queue = [...paths];
    act = () => ({ calls: [read(`${queue.pop()}.md`)] });
    expect((await check()).status).toBe(status);
  }
});

test("another default model is noted live, and fails offline", async () => {
  const { check, config } = project();
  await check({ update: true });
  const other = { ...config, models: { ...config.models, default: "scripted-2" } };
  const changes = [{ kind: "model", name: null, before: "scripted", after: "scripted-2" }];
  expect(await check({ config: other })).toMatchObject({ status: "passed", changes });
  expect(await check({ config: other, offline: true })).toMatchObject({ status: "failed", changes });
});

test("a baseline in a future format asks for an upgrade, and is not overwritten", async () => {
  const { check, baseline } = project();
  await check({ update: true });
  writeFileSync(baseline, '{"format": 2}');
  expect((await check({ update: true })).problem).toEqual({ kind: "input", text: expect.stringContaining("Upgrade") });
});

test("a misspelt key, an unknown task and an empty file are errors", async () => {
  await expect(project('tols = ["read_file"]').check()).rejects.toThrow("Did you mean tools?");
  await expect(project().check({ tasks: ["prt"] })).rejects.toThrow("Did you mean port?");
  await expect(project().check({ file: join(scratch({ "b.toml": "" }), "b.toml") })).rejects.toThrow("has no tasks");
});

test("every id gets a file of its own inside the folder", () => {
  const ids = ["a-b", "A-b", "a/b", "../a-b", "con", "选择数据库", "？", "长".repeat(300)];
  const files = ids.map((id) => taskFiles("/baselines", id).baseline);
  expect(new Set(files.map((file) => file.toLowerCase())).size).toBe(ids.length);
  for (const file of files) expect(file).toMatch(/^\/baselines\/(?!con\.baseline)[^/.][^/]{0,80}$/);
  expect(basename(files[5])).toBe("选择数据库.baseline.json");
});

test("an interrupted update says so, and accepts nothing from the runs that had ended", async () => {
  const { check, baseline } = project("repeat = 2\npass_rate = 0.5");
  const controller = new AbortController();
  let runs = 0;
  act = () => {
    if (++runs === 2) controller.abort();
    return "It is 8080.";
  };
  await expect(check({ update: true, concurrency: 1, signal: controller.signal })).rejects.toMatchObject({
    code: "interrupted",
    problem: "The check was interrupted with 0 of 1 tasks done.",
  });
  expect(existsSync(baseline)).toBe(false);
});

test("an interrupted offline check names the tasks that were done, and begins no more", async () => {
  const { check } = project(["b", "c"].map((id) => `[tasks.${id}]\ntask = "Which port?"`).join("\n"));
  await check({ update: true });
  const controller = new AbortController();
  const options = { offline: true, concurrency: 1, signal: controller.signal, onTask: () => controller.abort() };
  await expect(check(options)).rejects.toThrow(/interrupted with [12] of 3 tasks done \(passed: port/);
});

test("a run whose text holds a line separator is recorded whole", async () => {
  const { check } = project();
  act = () => "One\u2028two";
  await check({ update: true });
  expect((await check({ offline: true })).status).toBe("passed");
});

test("a baseline that cannot be written is named, with the next step", async () => {
  const { check, config, baseline } = project();
  writeFileSync(join(config.root, "baselines"), "");
  const { text } = (await check({ update: true })).problem;
  expect(text).toContain(`Cannot write ${baseline}`);
  expect(text).toContain("a folder that you can write to");
});
