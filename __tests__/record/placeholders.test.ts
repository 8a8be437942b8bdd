import { execFileSync } from "node:child_process";
import { copyFileSync, readdirSync, renameSync, rmSync, truncateSync } from "node:fs";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, expect, jest, test } from "@jest/globals";
import { RunnableLambda } from "@langchain/core/runnables";
import { DecisionTracer } from "../../src/handler.js";
import { createFileTools } from "../../src/langchain/file-tools/create-file-tools.js";
import { loadRuns } from "../../src/read/read-runs.js";
import { initProject } from "../../src/settings/init-project.js";
import { loadSettings } from "../../src/settings/load-settings.js";
import { cli } from "../support/cli.js";
import { scratch } from "../support/scratch.js";
import { keyTool } from "../support/traced.js";

afterEach(() => jest.restoreAllMocks());

const CONFIG = "config/agent_settings.toml";
const project = (path, files = {}) => scratch({ [CONFIG]: `[tracing]\ntrace_file = "${path}"`, ...files });
const runWith = (callbacks, task, work = () => {}) =>
  RunnableLambda.from((_, config) =>
    keyTool("work", async () => `${await work()}`).invoke({ key: "a" }, config),
  ).invoke(task, { callbacks });
const facts = async (path) =>
  (await loadRuns(path)).map(({ task, status, lost_events }) => [task, status, lost_events]);

test("a run that passes midnight stays in its file, and the next is written once, in the new day's", async () => {
  const folder = scratch();
  const traceFile = join(folder, "{host}-{date}.jsonl");
  const clock = jest.spyOn(Date, "now").mockReturnValue(Date.parse("2030-01-31T23:59:59Z"));
  const old = new DecisionTracer({ traceFile });
  await runWith([old], "late", () => clock.mockReturnValue(Date.parse("2030-02-01T00:00:01Z")));
  await runWith([old, new DecisionTracer({ traceFile })], "early");
  const names = [`${hostname()}-2030-01-31.jsonl`, `${hostname()}-2030-02-01.jsonl`];
  expect(readdirSync(folder)).toEqual(names);
  expect(await facts(join(folder, names[0]))).toEqual([["late", "ok", 0]]);
  expect(await facts(join(folder, names[1]))).toEqual([["early", "ok", 0]]);
});

test.each(["{day}", "{DATE}", "{date", "｛host｝"])("%s is an unknown placeholder", (typed) => {
  expect(() => new DecisionTracer({ traceFile: `${typed}.jsonl` })).toThrow("{date} and {host}");
  expect(() => loadSettings({ config: join(project(`${typed}.jsonl`), CONFIG) })).toThrow("unknown placeholder");
});

test("commands read the files of every host and day, and no others", async () => {
  const log = (content) =>
    JSON.stringify({
      messages: [
        { role: "user", content },
        { role: "assistant", content: "ok" },
      ],
    });
  const cwd = project("t/{date}/{host}.jsonl", {
    "t/2030-01-01/web1.jsonl": log("a"),
    "t/2030-01-02/web2.example.com.jsonl": log("b"),
    "t/2030-01-02/web2.example.com.findings.jsonl": "{}",
    "t/other/web1.jsonl": log("c"),
  });
  const { stdout } = await cli(["list", "--json"], { cwd });
  expect(
    JSON.parse(stdout)
      .map(({ task }) => task)
      .sort(),
  ).toEqual(["a", "b"]);
});

test("git and the file tools pass over every host's and day's files", async () => {
  const hidden = ["t/web1-2030-01-01.jsonl", "t/web2-2030-01-02.jsonl.1.gz", "t/web1-2030-01-01.findings.jsonl"];
  const root = project(
    "t/{host}-{date}.jsonl",
    Object.fromEntries([...hidden, "t/notes.md"].map((name) => [name, "x"])),
  );
  const config = join(root, CONFIG);
  initProject({ config });
  const git = (...args) => execFileSync("git", args, { cwd: root, encoding: "utf8" });
  git("init", "-q");
  expect(git("ls-files", "--others", "--exclude-standard", "t")).toBe("t/notes.md\n");
  const read = createFileTools({ root, config }).find(({ name }) => name === "read_file");
  const answer = (path) => read.invoke({ path }).catch(String);
  for (const path of hidden) expect(await answer(path)).toContain("record of agent runs");
  expect(await answer("t/notes.md")).not.toContain("record of agent runs");
});

test.each([
  ["renaming", (file) => renameSync(file, `${file}.1`), ["first", "ok", 0]],
  ["copytruncate", (file) => [copyFileSync(file, `${file}.1`), truncateSync(file)], ["first", "ok", 0]],
  ["deletion", (file) => rmSync(dirname(file), { recursive: true }), [null, "ok", 2]],
])("writing survives rotation by %s in the middle of a run", async (_, rotate, first) => {
  const traceFile = join(scratch(), "logs/trace.jsonl");
  const callbacks = [new DecisionTracer({ traceFile })];
  await runWith(callbacks, "first", () => sleep(150, rotate(traceFile)));
  await runWith(callbacks, "second");
  expect(await facts(dirname(traceFile))).toEqual([first, ["second", "ok", 0]]);
  expect((await facts(traceFile)).at(-1)).toEqual(["second", "ok", 0]);
});
