import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { expect, test } from "@jest/globals";
import OpenAI from "openai";
import { CLI, cli } from "../support/cli.js";
import { call, chunk, rawGateway, reply, sse } from "../support/raw-gateway.js";
import { scratch } from "../support/scratch.js";
import { proxied, user } from "./proxied.js";

test.each(["SIGINT", "SIGTERM"])("the command records the SDK's calls, and %s seals what is open", async (signal) => {
  const gateway = await rawGateway((response, request) => {
    const task = request.body.messages[0].content;
    if (task === "hang") response.write(sse(chunk({ content: "So far" })));
    else reply(response, request, { content: "Fine.", tool_calls: task === "tool" ? [call("look", "{}")] : [] });
  });
  const cwd = scratch({ "config/agent_settings.toml": `[api]\nbase_url = "${gateway.url}"\n` });
  const child = spawn(process.execPath, [CLI, "proxy", "--port", "0"], { cwd, env: {} });
  const exited = once(child, "exit");
  try {
    const [baseURL] = await once(createInterface(child.stdout), "line");
    const { completions } = new OpenAI({ baseURL, apiKey: "unused" }).chat;
    const ask = (task, stream = false) => completions.create({ model: "served", messages: [user(task)], stream });
    await ask("answer");
    const explained = JSON.parse((await cli(["explain", "--json"], { cwd })).stdout);
    expect(explained).toMatchObject({ status: "ok", final_output: "Fine." });
    await ask("tool");
    await ask("hang", true);
  } finally {
    child.kill(signal);
  }
  expect(await exited).toEqual([0, null]);
  const listed = await cli(["list"], { cwd });
  expect(listed.stdout.match(/\b(?:ok|aborted|unfinished)\b/g).sort()).toEqual(["aborted", "aborted", "ok"]);
  expect(await cli(["audit"], { cwd })).toMatchObject({ code: 0 });
});

test("explain, compare and why work on the SDK's runs, one of which it had to retry", async () => {
  let calls = 0;
  const { proxy, gateway, file } = await proxied(({ messages }) => {
    if (++calls === 2) return { status: 503, body: "Overloaded", headers: { "retry-after-ms": "1" } };
    if (messages.length === 1) return { calls: [{ tool: "find", arguments: {} }] };
    const isDue = messages.length === 3 && messages[2].content.includes("broken");
    return isDue ? { calls: [{ tool: "refund", arguments: {} }] } : "Done.";
  });
  const { completions } = new OpenAI({ baseURL: proxy.url, apiKey: "unused" }).chat;
  for (const state of ["It arrived whole.", "It arrived broken."]) {
    const tools = Object.entries({ find: `A kettle was sent. ${state}`, refund: "Refunded." }).map(([name, told]) => ({
      type: "function",
      function: { name, description: name, parameters: {}, function: () => told },
    }));
    await completions.runTools({ model: "scripted", messages: [user("Deal with my order.")], tools }).done();
  }
  const settings = `[api]\nbase_url = "${gateway.url}"\n[models]\ndefault = "scripted"\n`;
  const cwd = scratch({ "config/agent_settings.toml": settings });
  const output = async (...args) => (await cli([...args, file], { cwd })).stdout;
  expect((await output("list")).match(/\b(?:ok|error)\b/g)).toEqual(["ok", "ok"]);
  expect(await output("explain")).toContain("Refunded.");
  expect(await output("compare")).toMatch(/diverge at turn 2.*refund/s);
  expect(await output("why", "--step", "3")).toMatch(/"It arrived broken\."\n.*result of step 2/);
});
