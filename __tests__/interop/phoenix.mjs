// Exports to a real Phoenix on loopback, reads the spans back through its API, and kills each side midway.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { loadRuns, requestOf } from "../../dist/index.js";
import { CLI, cliJson, recordWorkload } from "./sql-workload.mjs";

// Phoenix's gRPC receiver listens on every interface whatever the host is set to, so it is not started.
const SERVE = `
import sys
from phoenix.server.grpc_server import GrpcServer
async def nothing(*_): pass
GrpcServer.__aenter__ = GrpcServer.__aexit__ = nothing
from phoenix.server.main import main
sys.argv = ["phoenix", "serve"]
main()`;

const folder = mkdtempSync(join(tmpdir(), "decision-tracer-phoenix-"));
const probe = createServer().listen(0, "127.0.0.1");
await once(probe, "listening");
const { port } = probe.address();
await once(probe.close(), "close");
const endpoint = `http://127.0.0.1:${port}`;
let phoenix;
process.on("exit", () => {
  phoenix?.kill("SIGKILL");
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
});

async function until(what, check, everyMs = 1000) {
  for (const deadline = Date.now() + 240_000; Date.now() < deadline; await sleep(everyMs)) {
    const found = await check();
    if (found) return found;
  }
  throw new Error(`Timed out waiting for ${what}.`);
}

async function startPhoenix() {
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    PHOENIX_WORKING_DIR: join(folder, "phoenix"),
    PHOENIX_HOST: "127.0.0.1",
    PHOENIX_PORT: String(port),
    PHOENIX_TELEMETRY_ENABLED: "false",
    PHOENIX_ALLOW_EXTERNAL_RESOURCES: "false",
    PHOENIX_DISABLE_AGENT_ASSISTANT: "true",
    PHOENIX_ENABLE_MCP_SERVER: "false",
    PHOENIX_ALLOWED_SANDBOX_PROVIDERS: "NONE",
  };
  phoenix = spawn(process.env.PYTHON ?? "python3", ["-c", SERVE], { env, stdio: ["ignore", "ignore", "pipe"] });
  let log = "";
  phoenix.stderr.on("data", (chunk) => (log += chunk));
  await until("Phoenix", async () => {
    assert.equal(phoenix.exitCode, null, log);
    return (await fetch(`${endpoint}/healthz`).catch(() => null))?.ok;
  });
}

async function stored(project) {
  const spans = [];
  for (let cursor = ""; cursor !== null; ) {
    const response = await fetch(`${endpoint}/v1/projects/${project}/spans?limit=1000${cursor && `&cursor=${cursor}`}`);
    if (response.status === 404) break;
    const page = await response.json();
    spans.push(...page.data);
    cursor = page.next_cursor && encodeURIComponent(page.next_cursor);
  }
  return spans;
}

const envFor = (project) => ({ OTEL_RESOURCE_ATTRIBUTES: `openinference.project.name=${project}` });
const exportTo = (project, ...args) =>
  cliJson(["export", "--endpoint", endpoint, ...args], folder, {
    ...envFor(project),
    OTEL_EXPORTER_OTLP_COMPRESSION: "gzip",
  });

/** Waits until Phoenix has the runs, and checks each span's parent, status, messages and tokens. */
async function expectStored(project, runs) {
  const total = runs.reduce((sum, run) => sum + run.steps.length + 1, 0);
  await until(`${total} spans`, async () => (await stored(project)).length >= total, 3000);
  const spans = await stored(project);
  assert.equal(spans.length, total);
  const keyOf = ({ attributes }) =>
    `${attributes["decision_tracer.run_id"]} ${attributes["decision_tracer.step"] ?? 0}`;
  const byStep = new Map(spans.map((span) => [keyOf(span), span]));
  for (const run of runs) {
    const spanOf = (step) => byStep.get(`${run.trace_id} ${step}`);
    const root = spanOf(0);
    assert.deepEqual([root.span_kind, root.parent_id, root.attributes["input.value"]], ["AGENT", null, run.task]);
    assert.equal(root.status_code, run.status === "ok" ? "OK" : "ERROR");
    for (const step of run.steps) {
      const { attributes, parent_id, span_kind, status_code, context } = spanOf(step.step);
      assert.equal(context.trace_id, root.context.trace_id);
      assert.equal(parent_id, spanOf(step.inside_step ?? 0).context.span_id);
      assert.equal(status_code, step.error ? "ERROR" : "OK");
      assert.equal(span_kind, step.type === "tool_call" ? "TOOL" : "LLM");
      if (step.type === "tool_call") {
        assert.deepEqual([attributes["tool.name"], attributes["input.value"]], [step.tool, step.input]);
        continue;
      }
      const { messages, tools = [] } = requestOf(run, step).request;
      for (const [index, { role, content }] of messages.entries()) {
        assert.equal(attributes[`llm.input_messages.${index}.message.role`], role);
        assert.equal(attributes[`llm.input_messages.${index}.message.content`] ?? "", content ?? "");
      }
      for (const [index, tool] of tools.entries()) {
        const schema = attributes[`llm.tools.${index}.tool.json_schema`];
        assert.deepEqual(JSON.parse(schema), tool);
      }
      assert.equal(attributes["llm.output_messages.0.message.content"] ?? "", step.reply?.text ?? "");
      assert.equal(attributes["llm.token_count.prompt"], step.reply?.usage?.input_tokens);
      assert.equal(attributes["llm.token_count.completion"], step.reply?.usage?.output_tokens);
    }
  }
  return total;
}

/** Writes the workload many times under new ids, starts to export it, and returns once a batch is accepted. */
async function midway(project, runs) {
  const text = readFileSync(runs[0].file, "utf8");
  const copy = () => runs.reduce((all, { trace_id }) => all.replaceAll(trace_id, randomUUID()), text);
  mkdirSync(join(folder, project));
  writeFileSync(join(folder, project, "trace.jsonl"), Array.from({ length: 8 }, copy).join(""));
  const args = [CLI, "export", project, "--endpoint", endpoint];
  const child = spawn(process.execPath, args, { cwd: folder, env: envFor(project), stdio: "ignore" });
  const exited = once(child, "exit");
  const state = join(folder, project, ".decision-tracer-export");
  await until("a receipt", () => existsSync(state) && readdirSync(state).some((name) => name.endsWith(".sent")), 2);
  return { child, exited };
}

await Promise.all([startPhoenix(), recordWorkload(folder, 1)]);
const runs = await loadRuns(join(folder, "logs"));
assert.equal((await exportTo("plain")).runs, runs.length);
console.log(`Phoenix has the ${await expectStored("plain", runs)} spans of ${runs.length} runs of scripted models.`);
assert.equal((await exportTo("plain")).runs, 0);
assert.equal((await exportTo("plain", "--again")).runs, runs.length);

const first = await midway("exporter-killed", runs);
first.child.kill("SIGKILL");
assert.deepEqual(await first.exited, [null, "SIGKILL"]);
const resumed = await exportTo("exporter-killed", "exporter-killed");
assert.ok(resumed.already_sent > 0 && resumed.runs > 0);
const all = await expectStored("exporter-killed", await loadRuns(join(folder, "exporter-killed")));
console.log(
  `Exporter killed after ${resumed.already_sent} runs: the next export sent ${resumed.runs}; all ${all} spans are there.`,
);
// Phoenix stores in order, so by now it has dealt with the resend.
await expectStored("plain", runs);
console.log("A resend made no new span.");

const second = await midway("phoenix-killed", runs);
phoenix.kill("SIGKILL");
assert.deepEqual(await second.exited, [1, null]);
await startPhoenix();
const survived = (await stored("phoenix-killed")).length;
await exportTo("phoenix-killed", "phoenix-killed");
const after = await expectStored("phoenix-killed", await loadRuns(join(folder, "phoenix-killed")));
console.log(`Phoenix killed with ${survived} spans stored: after the next export it has all ${after}.`);
process.exit(0);
