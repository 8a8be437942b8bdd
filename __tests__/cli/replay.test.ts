import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { startScriptedGateway } from "../../src/testing/index.js";
import { cli } from "../support/cli.js";
import { scratch } from "../support/scratch.js";

const LIBRARY = new URL("../../dist/index.js", import.meta.url).href;
const agentModule = (prompt) => `import { buildAgent, createFileTools } from "${LIBRARY}";
export default buildAgent("default", { systemPrompt: "${prompt}", tools: createFileTools({ root: "." }) });`;

test("replays an agent that is built at import, without its key, gateway or files", async () => {
  const read = { calls: [{ tool: "read_file", arguments: { path: "note.txt" } }] };
  const gateway = await startScriptedGateway({
    models: { scripted: ({ messages }) => (messages.length === 2 ? read : "Done") },
  });
  const cwd = scratch({
    "config/agent_settings.toml": `[api]\nbase_url = "${gateway.url}"\napi_key_env = "TEST_KEY"\n[models]\ndefault = "scripted"\n`,
    "agent.mjs": agentModule("Be brief."),
    "changed.mjs": agentModule("Be long."),
    "note.txt": "Hello",
  });
  await cli(["run", "Read it", "--agent", "agent.mjs"], { cwd, env: { TEST_KEY: "abc12345" } }).finally(gateway.close);
  writeFileSync(join(cwd, "note.txt"), "Changed");
  const trace = () => readFileSync(join(cwd, "logs/agent_trace.jsonl"), "utf8");
  const before = trace();

  const [same, changed, live] = await Promise.all(
    [["agent.mjs"], ["changed.mjs"], ["agent.mjs", "--live-tools", "--json"]].map((args) =>
      cli(["replay", "--agent", ...args], { cwd }),
    ),
  );
  expect(same).toMatchObject({ code: 0, stdout: expect.stringContaining("matches the recording") });
  expect(changed).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("Step 1 differs: the system prompt changed"),
  });
  expect(JSON.parse(live.stdout).difference).toMatchObject({
    step: 3,
    name: "tool",
    after: expect.stringContaining("Changed"),
  });
  expect(trace()).toBe(before);
}, 30_000);
