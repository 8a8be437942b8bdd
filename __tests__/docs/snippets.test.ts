import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { loadRuns } from "../../src/read/read-runs.js";
import { loadBenchmarks } from "../../src/settings/benchmarks.js";
import { loadSettings } from "../../src/settings/load-settings.js";
import { blocksOf, PAGES } from "../support/manual.js";
import { node } from "../support/node-script.js";
import { scratch } from "../support/scratch.js";
import { typeErrors } from "../support/type-errors.js";
import { KEY, newProject, onLoopback, ROOT, usedProject } from "../support/user-project.js";

const blocks = (...languages) => PAGES.flatMap(blocksOf).filter(({ language }) => languages.includes(language));

// One process serves all, since each would spend most of its time loading LangChain. `agent` is the reader's own.
const RUNNER = `import { buildLlm } from "decision-tracer";
import { createAgent } from "langchain";
const results = {};
for (const [name, folder] of JSON.parse(process.argv[1])) {
  process.chdir(folder);
  globalThis.agent = createAgent({ model: buildLlm(), tools: [] });
  results[name] = await import(folder + "/snippet.mjs")
    .then((module) => module.default?.({ model: buildLlm() }))
    .then(() => "ran", String);
}
console.log("\\n" + JSON.stringify(results));`;

test("every snippet runs", async () => {
  const jest = join(ROOT, "node_modules/@jest/globals");
  mkdirSync(jest, { recursive: true });
  writeFileSync(join(jest, "package.json"), '{ "type": "module", "main": "index.js" }');
  writeFileSync(join(jest, "index.js"), 'export { expect } from "expect"; export const test = (_, body) => body();');
  const { folder } = await usedProject();
  const snippets = blocks("ts", "js").map(({ name, code }) => {
    const own = newProject(folder);
    writeFileSync(join(own, "snippet.mjs"), onLoopback(code).replace(/^test\(/gm, "await test("));
    return [name, own];
  });
  const env = { ...KEY, DECISION_TRACER_UPDATE: "1" };
  const { stdout, stderr } = await node(["--input-type=module", "-e", RUNNER, JSON.stringify(snippets)], env, ROOT);
  expect([stderr, snippets.length > 10]).toEqual(["", true]);
  expect(JSON.parse(stdout.trim().split("\n").at(-1))).toEqual(
    Object.fromEntries(snippets.map(([name]) => [name, "ran"])),
  );
});

test("every TypeScript snippet passes the strict type checker", async () => {
  const files = Object.fromEntries(blocks("ts").map(({ name, code }) => [name.replace(/\W+/g, "-"), code]));
  const own = 'declare const agent: import("langchain").ReactAgent;';
  expect(await typeErrors({ ...files, "own.d": own })).toBe("");
});

test.each(blocks("toml"))("$name is a valid settings or benchmark file", ({ code }) => {
  const file = join(scratch({ "a.toml": code }), "a.toml");
  expect(code.includes("[tasks.") ? loadBenchmarks(file) : loadSettings({ config: file })).toMatchObject({ file });
});

test.each(blocksOf("docs/reading-traces.md").filter(({ language }) => language === "json"))(
  "$name is read as one run",
  async ({ code }) => {
    expect(await loadRuns(scratch({ "a.jsonl": code }))).toMatchObject([{ task: "Which port?", final_output: "8080" }]);
  },
);
