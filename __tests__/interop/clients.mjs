// Opt-in: real Python clients run a tool-using task through the built proxy, against the scripted gateway.
//   npm run build && node __tests__/interop/clients.mjs FOLDER [CLIENT...]
// FOLDER keeps one virtual environment for each client, installed from PyPI on first use, and the traces.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { loadRuns } from "../../dist/read/read-runs.js";
import { startScriptedGateway } from "../../dist/testing/scripted-gateway.js";
import { requestOf } from "../../dist/trace/request.js";

const run = promisify(execFile);
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const CLI = here("../../dist/cli/main.js");
const PACKAGES = {
  langchain: ["langchain==1.7.1", "langchain-openai==1.8.11"],
  crewai: ["crewai==1.15.44"],
  autogen: ["autogen-agentchat==0.7.5", "autogen-ext[openai]==0.7.5"],
};
const CLIENTS = ["langchain", "crewai", "crewai-text", "autogen"];
const NO_TELEMETRY = {
  LANGSMITH_TRACING: "false",
  OTEL_SDK_DISABLED: "true",
  CREWAI_DISABLE_TELEMETRY: "true",
  CREWAI_DISABLE_TRACKING: "true",
  CREWAI_DISABLE_VERSION_CHECK: "true",
  CREWAI_TRACING_ENABLED: "false",
  AUTOGEN_DISABLE_RUNTIME_TRACING: "true",
};
const GATEWAY_KEY = "interop-key-31415926";

/** Looks the order up. The generous model then refunds it, if its context says that it arrived broken. */
const clerk = (isGenerous) => (request) => {
  const context = JSON.stringify(request.messages);
  const act = (text, tool) =>
    request.tools
      ? { text, calls: [{ tool, arguments: { order: "A1001" } }] }
      : `Thought: ${text}\nAction: ${tool}\nAction Input: {"order": "A1001"}`;
  const answer = (text) => (request.tools ? text : `Thought: I now know the final answer\nFinal Answer: ${text}`);
  if (context.includes("Refunded")) return answer("I refunded the order.");
  if (isGenerous && context.includes("arrived broken")) return act("A refund is due.", "refund_order");
  const hasLooked = request.messages.some(({ role }) => role === "assistant");
  return hasLooked ? answer("Nothing needs doing.") : act("I need the order first.", "find_order");
};
const models = { "scripted-generous": clerk(true), "scripted-strict": clerk(false) };

async function pythonFor(folder, name) {
  const python = join(folder, name, "bin", "python");
  if (!existsSync(python)) await run("python3", ["-m", "venv", join(folder, name)]);
  await run(python, ["-m", "pip", "install", "--quiet", ...PACKAGES[name]]);
  return python;
}

async function tryClient(folder, client) {
  const [name, ...mode] = client.split("-");
  const python = await pythonFor(folder, name);
  const cwd = join(folder, "traces", client);
  rmSync(cwd, { recursive: true, force: true });
  mkdirSync(join(cwd, "config"), { recursive: true });
  const gateway = await startScriptedGateway({ models, apiKey: GATEWAY_KEY });
  const candidates = Object.keys(models).map((id) => `${id} = "${id}"`);
  const api = [`base_url = "${gateway.url}"`, 'api_key_env = "GATEWAY_KEY"'];
  writeFileSync(
    join(cwd, "config/agent_settings.toml"),
    ["[api]", ...api, "[models.candidates]", ...candidates].join("\n"),
  );
  const env = { PATH: process.env.PATH, HOME: cwd, PYTHONDONTWRITEBYTECODE: "1", GATEWAY_KEY, ...NO_TELEMETRY };
  const proxy = spawn(process.execPath, [CLI, "proxy", "--port", "0"], { cwd, env, stdio: ["ignore", "pipe", 2] });
  const command = async (...args) => {
    const { stdout } = await run(process.execPath, [CLI, ...args], { cwd, env });
    console.log(`\n$ decision-tracer ${args.join(" ")}  # ${client}\n${stdout}`);
    return stdout;
  };
  try {
    const [PROXY_URL] = await once(createInterface(proxy.stdout), "line");
    for (const MODEL of Object.keys(models).reverse())
      await run(python, [here(`clients/with_${name}.py`), ...mode], { cwd, env: { ...env, PROXY_URL, MODEL } });

    const file = join(cwd, "logs/agent_trace.jsonl");
    const runs = await loadRuns(file);
    const outline = ({ status, steps, final_output }) => [
      status,
      ...steps.flatMap(({ tool }) => tool ?? []),
      final_output,
    ];
    assert.deepEqual(runs.map(outline), [
      ["ok", "find_order", "Nothing needs doing."],
      ["ok", "find_order", "refund_order", "I refunded the order."],
    ]);
    const rebuilt = runs.flatMap((each) =>
      each.steps.flatMap((step) => (step.tool ? [] : requestOf(each, step).request)),
    );
    assert.deepEqual(
      JSON.parse(JSON.stringify(rebuilt)),
      gateway.requests.map(({ body }) => body),
    );
    assert(!readFileSync(file, "utf8").includes(GATEWAY_KEY));
    assert.match(await command("explain"), /杭州/);
    assert.match(await command("compare"), /refund_order/);
    assert.match(await command("why", "--step", "3"), /arrived broken.*\n.*result of step 2/);
    await command("audit");
  } finally {
    proxy.kill();
    await gateway.close();
  }
}

const [folder, ...chosen] = process.argv.slice(2);
assert(
  folder && chosen.every((client) => CLIENTS.includes(client)),
  `Usage: clients.mjs FOLDER [${CLIENTS.join(" ")}]`,
);
for (const client of chosen.length > 0 ? chosen : CLIENTS) {
  await tryClient(resolve(folder), client);
  console.log(`PASS ${client}`);
}
