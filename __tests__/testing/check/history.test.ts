import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { baselineText } from "../../../src/analysis/check/baseline-text.js";
import { baselineHistory } from "../../../src/testing/index.js";
import { commitAll, git } from "../../support/git.js";
import { scratch } from "../../support/scratch.js";

const TASKS = '[tasks.a]\ntask = "A"';
const history = (root) => baselineHistory({ file: join(root, "app/config/benchmarks.toml") });
const kinds = ({ tasks }) => Object.fromEntries(tasks.map(({ id, entries }) => [id, entries.map(({ kind }) => kind)]));

function repository() {
  const root = scratch({ "app/config/benchmarks.toml": TASKS });
  git(root, "init");
  const write = (id, tool, { model = "m1", folder = "baselines" } = {}) => {
    const harness = { model, settings: {}, system_prompt: ["Be brief."], tools: [] };
    const text = baselineText({ id, task: [id], paths: [[[{ tool, arguments: {} }]]], harness });
    mkdirSync(join(root, "app", folder), { recursive: true });
    writeFileSync(join(root, "app", folder, `${id}.baseline.json`), text);
  };
  return { root, write };
}

test("follows a moved folder, and names the branch's commit rather than its merge", async () => {
  const { root, write } = repository();
  write("任务", "read", { folder: "old" });
  commitAll(root, "Add");
  git(root, "mv", "app/old", "app/baselines");
  commitAll(root, "Move");
  git(root, "switch", "-c", "topic");
  write("任务", "search", { model: "m2" });
  writeFileSync(join(root, "模型.txt"), "m2");
  const commit = commitAll(root, "Switch the model");
  git(root, "switch", "main");
  git(root, "merge", "--no-ff", "topic", "-m", "Merge");
  const found = await history(root);
  expect(kinds(found)).toEqual({ 任务: ["behaviour", "renamed", "added"] });
  expect(found.tasks[0].entries[0]).toMatchObject({
    commit,
    files: ["模型.txt"],
    changes: [{ kind: "model", after: "m2" }],
  });

  const clone = scratch();
  git(clone, "clone", "--depth", "1", `file://${root}`, ".");
  expect(await history(clone)).toMatchObject({
    tasks: [{ entries: [{ kind: "earliest" }] }],
    notes: [expect.stringContaining("shallow")],
  });
});

test("a change made while resolving a merge is the merge's", async () => {
  const { root, write } = repository();
  write("a", "read");
  commitAll(root, "Add");
  git(root, "switch", "-c", "topic");
  write("a", "search");
  commitAll(root, "Search");
  git(root, "switch", "main");
  write("a", "list");
  commitAll(root, "List");
  expect(() => git(root, "merge", "topic")).toThrow();
  write("a", "both");
  const commit = commitAll(root, "Merge");
  const { entries } = (await history(root)).tasks[0];
  expect(entries[0]).toMatchObject({
    commit,
    paths_removed: [["list {}", "(answers)"]],
    paths_added: [["both {}", "(answers)"]],
  });
  expect(entries).toHaveLength(4);
});

test("one task replaced by a similar one is no rename", async () => {
  const { root, write } = repository();
  write("a", "read");
  commitAll(root, "Add");
  rmSync(join(root, "app/baselines/a.baseline.json"));
  write("b", "read");
  commitAll(root, "Replace");
  expect(kinds(await history(root))).toEqual({ a: ["removed", "added"], b: ["added"] });
});

test("says so where there is no repository, or nothing is committed", async () => {
  await expect(history(scratch({ "app/config/benchmarks.toml": TASKS }))).rejects.toThrow(
    "Run this in a git repository",
  );
  const { root } = repository();
  commitAll(root, "Start");
  await expect(history(root)).rejects.toThrow("is committed");
});
