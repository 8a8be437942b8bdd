// A project as the docs imagine it, with the package installed and every address pointed at loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterAll } from "@jest/globals";
import { exampleModels, startScriptedGateway } from "../../src/testing/index.js";
import { CLI } from "./cli.js";
import { commitAll, git } from "./git.js";
import { blocksOf } from "./manual.js";
import { node, PROJECT } from "./node-script.js";
import { scratch } from "./scratch.js";

const SETTINGS = "config/agent_settings.toml";
export const KEY = { TAOTOKEN_API_KEY: "docs-test-key-0123456789" };

const scriptOf = (name) => (request) => {
  const forced = request.tools?.length === 1 && request.tools[0].function.name;
  return forced ? { calls: [{ tool: forced, arguments: {} }] } : exampleModels[`scripted-${name}`](request);
};
const gateway = await startScriptedGateway({
  apiKey: KEY.TAOTOKEN_API_KEY,
  models: {
    "claude-sonnet-4-20250514": scriptOf("thorough"),
    "gpt-4o": scriptOf("hasty"),
    "deepseek-chat": scriptOf("guesser"),
  },
});
const collector = createServer((request, response) =>
  request.resume().on("end", () => response.writeHead(200, { "content-type": "application/x-protobuf" }).end()),
);
await once(collector.listen(0, "127.0.0.1"), "listening");
afterAll(() => Promise.all([gateway.close(), once(collector.close(), "close")]));

/** Holds `node_modules`. Projects are made inside it. */
export const ROOT = scratch({ "package.json": '{ "type": "module" }' });
mkdirSync(join(ROOT, "node_modules"));
symlinkSync(PROJECT, join(ROOT, "node_modules/decision-tracer"));
for (const name of ["langchain", "@langchain", "@types", "expect"]) {
  symlinkSync(join(PROJECT, "node_modules", name), join(ROOT, "node_modules", name));
}

/** Any address in a command or snippet becomes the test's own. */
export const onLoopback = (code) =>
  code.replace(/https?:\/\/[^\s"']+/g, `http://127.0.0.1:${collector.address().port}`);

export function useGateway(folder) {
  const file = join(folder, SETTINGS);
  writeFileSync(file, readFileSync(file, "utf8").replace(/^base_url = .*/m, `base_url = "${gateway.url}"`));
}

export function newProject(from) {
  const folder = mkdtempSync(join(ROOT, "project-"));
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  if (from) cpSync(from, folder, { recursive: true });
  return folder;
}

const AGENT = `import { buildAgent, createFileTools } from "decision-tracer";
export default ({ model }) => buildAgent(model, { tools: createFileTools({ root: "." }) });`;

const HISTORY = `import { auditTraces, generateKeyPair, runTask } from "decision-tracer";
import { checkBenchmarks, runDemo } from "decision-tracer/testing";
await runDemo();
process.env.DECISION_TRACER_SIGNING_KEY = generateKeyPair({ folder: ".config/decision-tracer" }).private_key_file;
await checkBenchmarks({ update: true });
const ids = [];
for (const model of ["gpt", "claude"]) {
  const task = "Read the files in requirements/ and choose between PostgreSQL and MongoDB.";
  ids.push((await runTask(task, { model, agent: "agent.mjs", metadata: { task_id: "7" } })).trace_id.slice(0, 8));
}
console.log(JSON.stringify({ older: ids[0], newest: ids[1], digest: (await auditTraces("logs/agent_trace.jsonl")).digest }));`;

/** A project with signed runs, committed baselines, the demo's trace and every file that an example names. */
export async function usedProject() {
  const folder = newProject(join(PROJECT, "examples/workspace"));
  for (const name of ["config", "examples"]) cpSync(join(PROJECT, name), join(folder, name), { recursive: true });
  useGateway(folder);
  const files = {
    "config/benchmarks.toml": blocksOf("docs/check.md")[0].code,
    "agent.mjs": AGENT,
    "prompt.txt": "Be brief.",
    "description.txt": "Reads a file.",
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  const { stdout, stderr } = await node(["--input-type=module", "-e", HISTORY], KEY, folder);
  if (!stdout) throw new Error(stderr);
  cpSync(join(folder, "logs"), join(folder, "old-logs"), { recursive: true });
  cpSync(join(folder, ".config/decision-tracer/signing-key.pub.pem"), join(folder, "signing-key.pub.pem"));
  git(folder, "init");
  commitAll(folder, "Add baselines");
  return { folder, ...JSON.parse(stdout) };
}

/** Runs `decision-tracer WORDS` through a shell. A server gets a free port, and Ctrl-C once it has its address. */
export async function typed(words, cwd, env = {}) {
  const serves = /^(?:proxy|view)\b/.test(words) && !words.includes("--out");
  const quiet = !serves ? "" : words.startsWith("view") ? "--port 0 --no-open" : "--port 0";
  const child = spawn("sh", ["-c", `exec "$0" "$1" ${onLoopback(words)} ${quiet}`, process.execPath, CLI], {
    cwd,
    env: { PATH: process.env.PATH, HOME: cwd, ...KEY, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  let stdout = "";
  child.stdout.setEncoding("utf8").on("data", (piece) => {
    stdout += piece;
    if (serves) child.kill("SIGINT");
  });
  const [stderr, [code]] = await Promise.all([text(child.stderr), once(child, "close")]);
  return { code, stdout, stderr };
}
