// Real LangChain runs against scripted models, with errors, retries, subagents and parallel calls.
import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { AgentExecutor, createReactAgent } from "@langchain/classic/agents";
import { PromptTemplate } from "@langchain/core/prompts";
import { tool } from "@langchain/core/tools";
import { createAgent, toolRetryMiddleware } from "langchain";
import { z } from "zod";
import { buildLlm, DecisionTracer } from "../../dist/index.js";
import { startScriptedGateway } from "../../dist/testing/index.js";

export const CLI = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
export const PRICES = { "scripted-a": [2.5, 1.25, 10], "scripted-b": [0.27, 0.07, 1.1] };

export async function cliJson(args, cwd, env = {}) {
  const options = { cwd, env: { PATH: process.env.PATH, ...env }, maxBuffer: 2 ** 28 };
  const done = await promisify(execFile)(process.execPath, [CLI, ...args, "--json"], options).catch((error) => error);
  if (!done.stdout) throw new Error(done.stderr);
  return JSON.parse(done.stdout);
}

/** Each task is the turns that the script takes. */
const TASKS = {
  direct: [],
  "查一下 🙂": [["lookup"]],
  parallel: [["slow", "lookup", "slow"], ["lookup"]],
  broken: [["broken"], ["lookup"]],
  retried: [["flaky"]],
  delegated: [["delegate", "lookup"]],
  inner: [["lookup", "broken"]],
  unknown: [["no_such_tool"], ["slow"]],
  throttled: [["lookup"]],
  refused: [["slow"]],
  endless: Array(30).fill(["lookup"]),
};

function script() {
  let throttles = 0;
  return ({ messages, model }) => {
    const task = messages.find(({ role }) => role === "user").content;
    if (task.startsWith("Text"))
      return task.includes("Observation") ? "Final Answer: 8080" : "Thought: look\nAction: note\nAction Input: port";
    const turn = messages.filter(({ role }) => role === "assistant").length;
    if (task === "throttled" && turn === 0 && throttles++ % 2 === 0)
      return { status: 429, body: { error: { message: "Slow down." } }, headers: { "retry-after-ms": "1" } };
    if (task === "refused" && turn === 1 && model === "scripted-b")
      return { status: 400, body: { error: { message: "Bad request." } } };
    const tools = TASKS[task][turn];
    if (tools) return { calls: tools.map((name) => ({ tool: name, arguments: { key: "port" } })) };
    const usage = { prompt_tokens: 900, completion_tokens: 40, prompt_tokens_details: { cached_tokens: 512 } };
    const choices = [{ index: 0, message: { role: "assistant", content: "端口是 8080" }, finish_reason: "stop" }];
    return { status: 200, body: { id: "1", object: "chat.completion", model, choices, usage } };
  };
}

/** Makes `folder` a project, and records each task `repeats` times with each model. */
export async function recordWorkload(folder, repeats) {
  const ids = [...Object.keys(PRICES), "scripted-unpriced"];
  const gateway = await startScriptedGateway({ models: Object.fromEntries(ids.map((id) => [id, script()])) });
  const config = join(folder, "config/agent_settings.toml");
  const price = ([input, cached, output]) =>
    `, price = { input = ${input}, cached_input = ${cached}, output = ${output} }`;
  const candidates = ids.map((id) => `${id} = { id = "${id}"${PRICES[id] ? price(PRICES[id]) : ""} }`);
  mkdirSync(join(folder, "config"));
  writeFileSync(
    config,
    `[api]\nbase_url = "${gateway.url}"\n[tracing]\ntrace_file = "logs/{host}-{date}.jsonl"\n[models.candidates]\n${candidates.join("\n")}\n`,
  );
  const callbacks = [new DecisionTracer({ config })];
  const schema = z.object({ key: z.string() });
  const keyTool = (name, work) => tool(work, { name, description: `The ${name} tool.`, schema });
  const ask = (content) => ({ messages: [{ role: "user", content }] });
  for (const id of ids) {
    const model = buildLlm(id, { config });
    let attempts = 0;
    const basic = [
      keyTool("lookup", () => "8080"),
      keyTool("slow", () => sleep(5, "done")),
      keyTool("broken", () => Promise.reject(new Error("The disk is full."))),
    ];
    const inner = createAgent({ model, tools: basic });
    const tools = [
      ...basic,
      keyTool("flaky", () => (++attempts % 3 ? Promise.reject(new Error("Try again.")) : "8080")),
      keyTool("delegate", async (_, within) => (await inner.invoke(ask("inner"), within)).messages.at(-1).content),
    ];
    const plain = createAgent({ model, tools });
    const retrying = createAgent({ model, tools, middleware: [toolRetryMiddleware({ initialDelayMs: 1 })] });
    const notes = [tool(() => "8080", { name: "note", description: "Reads a note." })];
    const prompt = PromptTemplate.fromTemplate("Text {input} {tools} {tool_names} {agent_scratchpad}");
    const text = new AgentExecutor({
      agent: await createReactAgent({ llm: model, tools: notes, prompt }),
      tools: notes,
    });
    for (let trial = 0; trial < repeats; trial++) {
      const runs = Object.keys(TASKS).map((task) =>
        (task === "retried" ? retrying : plain).invoke(ask(task), { callbacks, recursionLimit: 9 }),
      );
      await Promise.allSettled([...runs, text.invoke({ input: "react" }, { callbacks })]);
    }
  }
  await gateway.close();
}
