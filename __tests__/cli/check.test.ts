import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { startScriptedGateway } from "../../src/testing/index.js";
import { cli } from "../support/cli.js";
import { commitAll, git } from "../support/git.js";
import { scratch } from "../support/scratch.js";

const LIBRARY = new URL("../../dist/index.js", import.meta.url).href;
const agentModule = (description) => `import { buildAgent, createFileTools } from "${LIBRARY}";
const tools = createFileTools({ root: "." });
tools.find(({ name }) => name === "list_directory").description = "${description}";
export default buildAgent("default", { tools });`;

function scripted({ messages, tools }) {
  if (messages.length > 2) return "It says hello.";
  const first = tools.find((tool) => tool.function.description.includes("Always start here"));
  return { calls: [{ tool: first?.function.name ?? "read_file", arguments: { path: first ? "." : "note.txt" } }] };
}

test("a reworded tool description fails check, which names it, and history names the commit", async () => {
  const gateway = await startScriptedGateway({ models: { scripted } });
  const cwd = scratch({
    "config/agent_settings.toml": `[api]\nbase_url = "${gateway.url}"\napi_key_env = "TEST_KEY"\n[models]\ndefault = "scripted"\n`,
    "config/benchmarks.toml": `agent = "agent.mjs"\nanswer = "hello"\n[tasks.note]\ntask = "Read the note"\n[tasks."读笔记"]\ntask = "读笔记"`,
    ".gitignore": "logs/\n",
    "agent.mjs": agentModule("List a folder."),
    "note.txt": "Hello",
  });
  const live = (...args) => cli(["check", ...args], { cwd, env: { TEST_KEY: "abc12345" } });
  try {
    git(cwd, "init");
    expect(await live("--update")).toMatchObject({ code: 0 });
    commitAll(cwd, "Add baselines");
    const calls = gateway.requests.length;
    expect(await cli(["check", "--offline"], { cwd })).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("2 passed"),
    });
    expect(gateway.requests.length).toBe(calls);

    writeFileSync(join(cwd, "agent.mjs"), agentModule("List a folder. Always start here."));
    const reworded = commitAll(cwd, "Reword a description");
    const [failed, offline] = await Promise.all([
      live("--junit", "logs/check.xml"),
      cli(["check", "--offline"], { cwd }),
    ]);
    for (const { code, stdout } of [failed, offline]) {
      expect(stdout).toContain(
        "The description of list_directory changed:\n  - List a folder.\n  + List a folder. Always start here.",
      );
      expect(code).toBe(1);
    }
    expect(failed.stdout).toContain('- read_file {"path":"note.txt"}\n  + list_directory {"path":"."}');
    expect(readFileSync(join(cwd, "logs/check.xml"), "utf8")).toContain('tests="2" failures="2" errors="0"');

    expect(await live("--update")).toMatchObject({ code: 0 });
    const accepted = commitAll(cwd, "Accept the new path");
    const { stdout } = await cli(["history", "--task-id", "读笔记"], { cwd });
    expect(stdout).toContain(`Behaviour changed in ${accepted.slice(0, 8)}`);
    expect(stdout).toContain("The description of list_directory changed");
    expect(stdout).toContain(`entered the code in ${reworded.slice(0, 8)}`);
  } finally {
    await gateway.close();
  }
});

test("a missing benchmark file is an error that shows an example", async () => {
  const { code, stderr } = await cli(["check"], { cwd: scratch() });
  expect(stderr).toContain("[tasks.default-model]\n");
  expect(code).toBe(2);
});
