import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { type ScriptedGateway, startScriptedGateway } from "../../src/testing/scripted-gateway.js";
import { cli } from "../support/cli.js";

const cwd = mkdtempSync(join(tmpdir(), "next-step-"));
const run = (line: string) => cli(line.split(" "), { cwd });
const suggested = (text: string) => /decision-tracer ((?:explain|audit|check|doctor|why).*)/.exec(text)?.[1] ?? "";
let gateway: ScriptedGateway;
let closing: string;

beforeAll(async () => {
  gateway = await startScriptedGateway({ models: { "scripted-own": () => "Yes." } });
  const settings = `[api]\nbase_url = "${gateway.url}"\n[models]\ndefault = "scripted-own"\n[tracing]\ntrace_file = "out/t.jsonl"\n`;
  writeFileSync(join(cwd, "s.toml"), settings);
  writeFileSync(join(cwd, "package.json"), "{}");
  closing = (await run("run Ready? --config s.toml")).stderr;
});
afterAll(async () => {
  await gateway.close();
  rmSync(cwd, { recursive: true });
});

test("the audit that run suggests keeps --config", async () => {
  expect((await run(suggested(closing.slice(closing.indexOf("Audit:"))))).stdout).toContain("The audit of 1 run");
});

test("an error's next step keeps the named traces and --config", async () => {
  const next = suggested((await run("why out --step 9 --config s.toml")).stderr);
  expect(next).toBe("explain out --config s.toml");
  expect((await run(next)).stdout).toContain("Ready?");
});

test("the report's verify command works where the report was made", async () => {
  const next = suggested((await run("audit --markdown --config s.toml")).stdout);
  expect(next).toMatch(/^audit out\/t.jsonl --digest /);
  expect((await run(next)).code).toBe(0);
});

test("check suggests accepting the same file and tasks only", async () => {
  writeFileSync(join(cwd, "b.toml"), '[tasks.a]\ntask = "A?"\n[tasks.b]\ntask = "B?"\n');
  const { stdout, stderr, code } = await run("check b.toml --task-id a --config s.toml --junit out");
  expect(suggested(stdout)).toBe("check b.toml --task-id a --config s.toml --update");
  expect([code, stderr]).toEqual([2, expect.stringContaining("Give --junit a file")]);
});

test("Ctrl-C is told as a stop, not as an error", async () => {
  const agent = `export default ({ model }) => ({ invoke(input, config) {
    const reply = model.invoke("Wait", config);
    process.emit("SIGINT");
    return reply;
  } });`;
  writeFileSync(join(cwd, "stop.mjs"), agent);
  writeFileSync(join(cwd, "off.toml"), readFileSync(join(cwd, "s.toml"), "utf8").replace("out/", "stopped/"));
  const { code, stderr } = await run("run x --agent stop.mjs --config off.toml");
  expect([code, stderr.includes("Stopped by Ctrl-C."), stderr.includes("Error:")]).toEqual([1, true, false]);
});

test("init suggests checking the file that it wrote", async () => {
  expect(suggested((await run("init --config new.toml")).stdout)).toBe("doctor --config new.toml");
});

test("a run named twice is compared once", async () => {
  const id = /--run (\w+)/.exec(closing)?.[1];
  expect((await run(`compare out --run ${id},${id}`)).stdout).toContain("1 run of 1 task");
});

test.each([
  ["explain 3f2a", "--run 3f2a"],
  ["check out", "no benchmark file"],
  ["explain 2", "--step 2"],
  ["whatif out --result read_file=x", "number of a Tool step"],
  ["compare out --samples 3", "Add --swap"],
  ["run x --agent a.mjs --root .", "cannot be used with"],
  ["doctor --model default,nope --config s.toml", 'no model "nope"'],
])("%s is refused with what to change", async (line, text) => {
  expect(await run(line)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(text) });
});

test("a task that starts with a dash is told how to pass", async () => {
  expect((await cli(["run", "-5 度冷吗"], { cwd })).stderr).toContain("write it last, after --");
  expect((await cli(["run", "--config", "s.toml", "--", "-5 度冷吗"], { cwd })).stdout).toBe("Yes.\n");
});

test.each(["why", "whatif --system x"])("%s --json tells a failed call on standard error too", async (words) => {
  const settings = `[api]\nbase_url = "${gateway.url}"\n[models]\ndefault = "scripted-gone"`;
  writeFileSync(join(cwd, "gone.toml"), settings);
  const { code, stdout, stderr } = await run(`${words} out --model default --config gone.toml --json`);
  expect([code, JSON.parse(stdout).error.code]).toEqual([1, "unknown_model"]);
  expect(stderr).toMatch(/^Error: .*scripted-gone/m);
});

test("replay says when the bundled agent stood in for the user's", async () => {
  const messages = [
    { role: "user", content: "Hi" },
    { role: "assistant", content: "Hello" },
  ];
  writeFileSync(join(cwd, "log.jsonl"), JSON.stringify({ messages }));
  expect((await run("replay log.jsonl")).stdout).toContain("name it with --agent");
});

test("a live replay of the demo stays in the demo's trace", async () => {
  const folder = join(cwd, "demo");
  mkdirSync(folder);
  await cli(["demo"], { cwd: folder });
  const { stdout } = await cli(["replay", "logs/demo_trace.jsonl", "--from", "7", "--result", "6=None."], {
    cwd: folder,
  });
  expect(stdout).toContain("Live requests were edited.");
  expect(readFileSync(join(folder, "logs/demo_trace.jsonl"), "utf8")).toContain('"replay_of"');
  expect(() => readFileSync(join(folder, "logs/agent_trace.jsonl"))).toThrow("ENOENT");
}, 30_000);
