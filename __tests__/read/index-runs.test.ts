import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "@jest/globals";
import { loadRuns, readRuns } from "../../src/read/read-runs.js";
import { PROJECT } from "../support/node-script.js";
import { scratch } from "../support/scratch.js";
import { cleanRuns, fileOf, idOf, jsonl, readPaths, readText, runLines } from "./samples.js";

test("a folder gives its traces, and nothing else that is in it", async () => {
  const folder = scratch({
    "trace.jsonl": jsonl(runLines(1)),
    "deep/er/old.jsonl.2.gz": gzipSync(jsonl(runLines(2))),
    "deep/unusual-name": jsonl(runLines(3)),
    "why.findings.jsonl": jsonl(runLines(4)),
    "node_modules/a/trace.jsonl": jsonl(runLines(5)),
    ".cache/trace.jsonl": jsonl(runLines(6)),
    "README.md": `An example:\n${jsonl(runLines(7))}`,
    "app.log": "[INFO] started\n",
    "package.json": '{\n  "name": "x"\n}\n',
    "empty.jsonl": "",
  });
  const { runs, problems } = await readPaths([folder, join(folder, "trace.jsonl")]);
  expect(runs.map((run) => run.trace_id)).toEqual([1, 2, 3].map(idOf));
  expect(problems).toEqual([]);
});

test("a run split by rotation is whole, in whichever order the files are given", async () => {
  const lines = runLines(1);
  const folder = scratch({ "t.jsonl.1.gz": gzipSync(jsonl(lines.slice(0, 4))), "t.jsonl": jsonl(lines.slice(4)) });
  const expected = await cleanRuns(jsonl(lines));
  expect((await readPaths(folder)).runs).toEqual(expected);
  expect((await readPaths([join(folder, "t.jsonl"), join(folder, "t.jsonl.1.gz")])).runs).toEqual(expected);
  expect(await loadRuns(join(folder, "t.jsonl"))).toMatchObject([{ lost_events: 4, notes: [{ code: "lost_events" }] }]);
});

test("a compressed copy neither repeats a run nor holds it back", async () => {
  const folder = scratch({ "t.jsonl": jsonl(runLines(1), runLines(2)), "t.jsonl.gz": gzipSync(jsonl(runLines(1))) });
  const order = [];
  for await (const run of readRuns(folder)) order.push(run.trace_id);
  expect(order).toEqual([1, 2].map(idOf));
});

test("a cut-off archive gives what it holds", async () => {
  const { runs, damaged } = await readText(gzipSync(jsonl(runLines(1), runLines(2)), { level: 0 }).subarray(0, -40));
  expect(runs.map(({ final_output }) => final_output)).toEqual(["45", "45"]);
  expect(damaged).toEqual([18]);
});

test.each([
  ["plain", (text) => text],
  ["compressed", gzipSync],
])("standard input is read, %s", (_, encode) => {
  const source = `import { loadRun } from "./dist/read/read-runs.js"; console.log((await loadRun("/dev/stdin")).task)`;
  const input = encode(jsonl(runLines(2), runLines(1)));
  const { stdout } = spawnSync(process.execPath, ["--input-type=module", "-e", source], { cwd: PROJECT, input });
  expect(String(stdout)).toBe("任务 2\n");
});

test.each([
  ["a missing path", () => join(scratch(), "none.jsonl"), "trace_not_found"],
  ["an empty file", () => fileOf(""), "no_runs"],
  ["an empty array", () => fileOf("[]"), "no_runs"],
  ["a folder without traces", () => scratch({ "a.json": "{}" }), "no_runs"],
  ["prose", () => fileOf("Dear reader,\n".repeat(5000)), "not_a_trace"],
  ["other JSON Lines", () => fileOf('{"level":30}\n'), "not_a_trace"],
  ["UTF-16", () => fileOf(Buffer.from(`\uFEFF${jsonl(runLines(1))}`, "utf16le")), "not_a_trace"],
  ["a broken archive", () => fileOf(Buffer.from([0x1f, 0x8b, 1, 2, 3, 4, 5, 6, 7, 8])), "not_a_trace"],
])("%s is an error with a next step", (_, path, code) =>
  expect(loadRuns(path())).rejects.toMatchObject({ code, fix: expect.stringMatching(/\w/) }),
);
