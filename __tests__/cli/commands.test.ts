import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import stringWidth from "string-width";
import { exampleModels, startScriptedGateway } from "../../src/testing/index.js";
import { cli } from "../support/cli.js";
import { PROJECT } from "../support/node-script.js";
import { scratch } from "../support/scratch.js";

const FILE = "config/agent_settings.toml";
const SHIPPED = readFileSync(join(PROJECT, FILE), "utf8");
const env = { TAOTOKEN_API_KEY: "cli-test-key-0123456789" };
let gateway;
const project = (files = {}) => scratch({ [FILE]: SHIPPED.replace("https://taotoken.net/api", gateway.url), ...files });
beforeAll(async () => {
  const models = { "claude-sonnet-4-20250514": exampleModels["scripted-thorough"], "gpt-4o": () => "From gpt." };
  gateway = await startScriptedGateway({ apiKey: env.TAOTOKEN_API_KEY, models });
});
afterAll(() => gateway.close());

test("demo needs no key, says that its model is scripted, and ends with the command for a real one", async () => {
  const cwd = scratch();
  const { code, stdout } = await cli(["demo"], { cwd });
  expect(code).toBe(0);
  expect((await cli(["explain"], { cwd })).stderr).toContain("such as logs/demo_trace.jsonl");
  expect(stdout).toMatch(/is scripted.*Reason {2}\(stated\).*Use PostgreSQL.*decision-tracer run [^\n]*\n$/s);
});

test("init writes the settings and the ignore rule once, and never overwrites", async () => {
  const cwd = scratch({ ".gitignore": "dist", "package.json": "{}" });
  expect(JSON.parse((await cli(["init", "--json"], { cwd })).stdout)).toMatchObject({
    created: true,
    ignored: "logs/",
  });
  expect(readFileSync(join(cwd, FILE), "utf8")).toBe(SHIPPED);
  const again = await cli(["init"], { cwd, env: { npm_command: "exec" } });
  expect(again.stdout).toMatch(/exists already.*TAOTOKEN_API_KEY.*Put npx before/s);
  expect(readFileSync(join(cwd, ".gitignore"), "utf8")).toMatch(/^dist\n#.*\nlogs\/\n$/);
  const own = scratch({ [FILE]: '[tracing]\ntrace_file = "src/t.jsonl"' });
  expect(JSON.parse((await cli(["init", "--json"], { cwd: own })).stdout)).toMatchObject({
    created: false,
    ignored: "/src/t*.jsonl*",
  });
});

describe("run", () => {
  test("shows the steps live and prints the answer; list and explain then find the run", async () => {
    const cwd = project();
    const { code, stdout, stderr } = await cli(["run", "Which model is the default?"], { cwd, env });
    expect([code, stdout]).toEqual([0, "The default model is claude-sonnet-4-20250514.\n"]);
    expect(stderr).toMatch(/1\. +chose read_file.*2\. +read_file.*3\. +answered.*explain --run/s);
    await cli(["run", "Hello", "--model", "gpt"], { cwd, env });
    const listed = JSON.parse((await cli(["list", "--json"], { cwd })).stdout);
    expect(listed.map(({ model, steps, cost_usd }) => [model, steps, cost_usd > 0])).toEqual([
      ["claude-sonnet-4-20250514", undefined, true],
      ["gpt-4o", undefined, true],
    ]);
    expect((await cli(["list", "--tool", "read_file", "--since", "1h"], { cwd })).stdout).toMatch(
      /^RUN.*\n.*Which model.*\n$/,
    );
    expect((await cli(["list", "--status", "error", "--json"], { cwd })).stdout).toBe("[]\n");
    expect((await cli(["explain"], { cwd })).stdout).toContain("From gpt.");
    const step = JSON.parse(
      (await cli(["explain", "--run", listed[0].trace_id.slice(0, 6), "--step", "3", "--json"], { cwd })).stdout,
    );
    expect(step.request).toEqual(gateway.requests[1].body);
    expect(await cli(["explain", "--step", "9"], { cwd })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("from 1 to 1"),
    });
  });

  test("without a key it names the variable, and neither calls nor records anything", async () => {
    const [cwd, before] = [project(), gateway.requests.length];
    expect(await cli(["run", "Hello"], { cwd })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("TAOTOKEN_API_KEY"),
    });
    expect([existsSync(join(cwd, "logs")), gateway.requests.length]).toEqual([false, before]);
  });

  test("a failed run exits with 1, and explain gives the same cause and fix", async () => {
    const cwd = project();
    const diagnosis = /deepseek-chat.*gpt-4o.*doctor/s;
    expect(await cli(["run", "Hello", "--model", "deepseek"], { cwd, env })).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(diagnosis),
    });
    expect((await cli(["explain"], { cwd })).stdout).toMatch(diagnosis);
  });

  test("--agent takes a module's agent, and says what is wrong with one that has none", async () => {
    const source = `import { buildAgent } from ${JSON.stringify(join(PROJECT, "dist/index.js"))};
      export default ({ model }) => buildAgent(model, { systemPrompt: "Mine." });`;
    const cwd = project({ "agent.mjs": source, "empty.mjs": "" });
    const { stdout } = await cli(["run", "Hello", "--agent", "agent.mjs", "--model", "gpt", "--json"], { cwd, env });
    expect(JSON.parse(stdout)).toMatchObject({
      final_output: "From gpt.",
      harness: { system_prompt: expect.stringContaining("Mine.") },
    });
    expect(await cli(["run", "Hello", "--agent", "empty.mjs"], { cwd, env })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("exports no agent"),
    });
  });
});

describe("output", () => {
  const key = `sk-${"a1B2c3D4".repeat(4)}`;
  const text = `请读取配置文件并告诉我默认模型。\u001b[2J\u202e ${key} ${"很长的一句话，".repeat(30)}`;
  const messages = [
    { role: "user", content: text },
    {
      role: "assistant",
      content: text,
      tool_calls: [
        { id: "c", type: "function", function: { name: "读\u001b取", arguments: JSON.stringify({ text }) } },
      ],
    },
    { role: "tool", tool_call_id: "c", content: text },
    { role: "assistant", content: text },
  ];
  const cwd = scratch({ "log.jsonl": JSON.stringify({ model: "m\u001b[31m", messages }) });

  test.each(["list", "explain", "explain --step 3"])(
    "%s fits the width, and obeys and leaks nothing from the trace",
    async (command) => {
      const { stdout } = await cli([...command.split(" "), "log.jsonl"], { cwd, env: { COLUMNS: "60" } });
      expect(stdout).toContain("请读取");
      expect(Math.max(...stdout.split("\n").map((line) => stringWidth(line)))).toBeLessThanOrEqual(60);
      for (const unsafe of ["\u001b", "\u202e", "a1B2c3D4"]) expect(stdout).not.toContain(unsafe);
    },
  );

  test("JSON output holds no key from a log that was never redacted", async () => {
    const { stdout } = await cli(["explain", "log.jsonl", "--step", "3", "--json"], { cwd });
    expect(JSON.parse(stdout).request.messages[0].content).toContain("[redacted]");
    expect(stdout).not.toContain("a1B2c3D4");
  });

  test("colour can be forced into a pipe", async () => {
    expect((await cli(["explain", "log.jsonl"], { cwd, env: { FORCE_COLOR: "1" } })).stdout).toContain("\u001b[1m");
  });
});

test("a warning from the library is printed as the command's own", async () => {
  const cwd = project({ logs: "a file where the folder should be" });
  const { code, stdout, stderr } = await cli(["run", "Hello", "--model", "gpt"], { cwd, env });
  expect([code, stdout]).toEqual([0, "From gpt.\n"]);
  expect(stderr).toMatch(/^Warning: Cannot write/m);
});
