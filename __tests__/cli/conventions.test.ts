// What holds for every command.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { cli } from "../support/cli.js";
import { COMMANDS } from "../support/manual.js";
import { scratch } from "../support/scratch.js";
import { newProject, typed, usedProject } from "../support/user-project.js";

const READS_ONE = ["explain", "why", "whatif", "replay"];
const READS_ALL = ["list", "compare", "view", "audit", "export"];
const NEEDS = {
  run: "你好",
  replay: "--agent agent.mjs",
  whatif: "--model gpt --samples 2",
  export: "--endpoint http://localhost",
};

const { folder, newest, older } = await usedProject();
const call = (name, words = "", cwd = folder) =>
  typed(`${name} ${NEEDS[name] ?? ""} ${words}`, cwd, { HOME: scratch(), FORCE_COLOR: "1" });
const json = async (name, words) => JSON.parse((await call(name, `${words} --json`)).stdout);

/** Exit code 2, nothing on standard output, and a cause followed by a next step, without a stack. */
const refusal = (cause) => ({
  code: 2,
  stdout: "",
  stderr: expect.stringMatching(new RegExp(`^\\S*Error\\S*: .*${cause}.*\\n(?!\\s+at ).+\\n$`)),
});

test.concurrent.each(COMMANDS)("%s --json prints one JSON value and nothing else", async (name) => {
  const { code, stdout } = await call(name, "--json", newProject(folder));
  expect([code, typeof JSON.parse(stdout)]).toEqual([0, "object"]);
});

test("an unknown option is refused", async () => {
  expect(await call("list", "--json --zzz")).toEqual(refusal("--zzz"));
});

test.concurrent.each(COMMANDS.filter((name) => !["demo", "init", "keygen"].includes(name)))(
  "%s refuses a settings file that is not there",
  async (name) => expect(await call(name, "--json --config 没有.toml")).toEqual(refusal("没有.toml")),
);

test.concurrent.each([...READS_ONE, ...READS_ALL])("%s refuses a trace that is not there", async (name) => {
  expect(await call(name, "--json 没有.jsonl")).toEqual(refusal("没有.jsonl"));
});

test("help for an unknown command names it and the nearest", async () => {
  expect(await cli(["help", "lsit"])).toMatchObject({ code: 2, stderr: expect.stringMatching(/'lsit'.*list/s) });
});

describe("a list, written with commas or by repeating the option", () => {
  const RUNS = {
    list: (runs) => runs.length,
    compare: ({ tasks }) => tasks.flatMap(({ runs }) => runs).length,
    view: ({ runs }) => runs,
    audit: ({ runs }) => runs.length,
    export: ({ runs }) => runs,
  };
  const place = (name) => ({ view: `--out ${scratch()}/报告.html`, export: `--state ${scratch()}` })[name] ?? "";
  const chosen = async (name, words) => RUNS[name](await json(name, `${words} ${place(name)}`));

  test.concurrent.each(READS_ALL)("chooses several runs in %s", async (name) => {
    expect(await chosen(name, `--run ${newest}，${older} --run ${newest}`)).toBe(2);
  });

  test.concurrent.each(READS_ONE)("is refused by %s, which takes one run", async (name) => {
    expect(await call(name, `--run ${newest} --run ${older}`)).toEqual(refusal("takes one run"));
  });

  test.concurrent.each(["list", "compare", "view"])("chooses several tasks and models in %s", async (name) => {
    expect(await chosen(name, "--task-id 7、x --task-id default-model --model gpt,x --model default")).toBe(3);
  });

  test.concurrent.each([
    ["--model default", 2],
    ["--tool x,list_directory", 2],
    ["--tag x,y", 0],
    ["--status OK --status error", 3],
  ])("list %s keeps %i of the three runs", async (words, count) => expect(await chosen("list", words)).toBe(count));

  test("runs every model that is named", async () => {
    const { stdout } = await call("run", "--model gpt --model deepseek --json", newProject(folder));
    expect(JSON.parse(stdout).models.map(({ model }) => model)).toEqual(["gpt-4o", "deepseek-chat"]);
  });
});

test("an audit of several runs checks each one's lines, and its report names them by their whole ids", async () => {
  const trace = readFileSync(join(folder, "logs/agent_trace.jsonl"), "utf8");
  const edited = join(scratch({ "t.jsonl": trace.replace("Use PostgreSQL", "Use Oracle") }), "t.jsonl");
  const { code, stdout } = await call("audit", `${edited} --run ${older},${newest} --markdown`);
  expect(code).toBe(1);
  expect(stdout).toMatch(/\| intact \| fail \| 1 fail, 1 pass /);
  expect(stdout).toMatch(new RegExp(`audit t.jsonl --run '?${older}[\\w-]{28},${newest}[\\w-]{28}'? --digest`));
});

test("a label that holds a comma is still found", async () => {
  const log = { task_id: "读取，总结", messages: [{ role: "user", content: "你好" }] };
  expect(await json("list", `${scratch({ "a.jsonl": JSON.stringify(log) })} --task-id 读取，总结`)).toHaveLength(1);
});

test.concurrent.each([
  "list",
  "explain",
  "explain --step 1",
  "compare",
  "audit --markdown",
  "whatif --system x --json",
])("%s applies redact_patterns to another program's log", async (words) => {
  const cwd = newProject(join(folder, "config"));
  const settings = readFileSync(join(cwd, "agent_settings.toml"), "utf8");
  const messages = ["user", "assistant"].map((role) => ({ role, content: "工号 EMP-123456" }));
  writeFileSync(join(cwd, "s.toml"), settings.replace("[tracing]", "[tracing]\nredact_patterns = ['EMP-\\d+']"));
  writeFileSync(join(cwd, "log.jsonl"), JSON.stringify({ model: "gpt-4o", messages }));
  const { stdout } = await typed(`${words} log.jsonl --config s.toml`, cwd);
  expect(stdout).toContain("redacted");
  expect(stdout).not.toContain("EMP-1");
});

test.concurrent.each(["run --agent agent.mjs", "replay", "check"])(
  "%s keeps an agent's logging out of --json",
  async (line) => {
    const cwd = newProject(folder);
    appendFileSync(join(cwd, "agent.mjs"), 'console.log("Connected.");');
    appendFileSync(join(cwd, "config/benchmarks.toml"), 'agent = "agent.mjs"');
    const [name, ...words] = line.split(" ");
    const { stdout, stderr } = await call(name, `${words.join(" ")} --json`, cwd);
    expect([typeof JSON.parse(stdout), stderr]).toEqual(["object", expect.stringContaining("Connected.")]);
  },
);

test.concurrent("a command that an agent keeps from ending says so", async () => {
  const cwd = newProject(folder);
  const untilWarned = `const timer = setInterval(() => process.listenerCount("SIGINT") > 1 && clearInterval(timer), 50);`;
  appendFileSync(join(cwd, "agent.mjs"), untilWarned);
  expect(await call("replay", "", cwd)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("left something open"),
  });
});
