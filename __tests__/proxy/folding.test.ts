import { generateKeyPairSync } from "node:crypto";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { expect, test } from "@jest/globals";
import OpenAI from "openai";
import { explainRun } from "../../src/analysis/explain-run.js";
import { scratch } from "../support/scratch.js";
import { call, inTurn, rebuiltRequests, sentRequests } from "../support/traced.js";
import { outline, proxied, user } from "./proxied.js";

const result = (reply, content, at = 0) => ({ role: "tool", tool_call_id: reply.tool_calls[at].id, content });
const tools = [{ type: "function", function: { name: "look", parameters: { type: "object" } } }];
const OVERLOADED = { status: 503, body: { error: { message: "Overloaded" } }, headers: { "retry-after-ms": "1" } };
const flagged = ({ checks }) => checks.flatMap(({ findings }) => findings);

/** Looks once, then repeats what it found. With `id`, every conversation gets the same call id. */
const looksOnce =
  (id = undefined) =>
  ({ messages }) =>
    messages.at(-1).role === "tool"
      ? `Found ${messages.at(-1).content}`
      : { text: "I must look.", calls: [call("look", { key: "a" }, id)] };

test.each([false, true])("the OpenAI SDK's tool loop is one exact, signed run (stream: %s)", async (stream) => {
  const pem = { format: "pem" };
  const keys = generateKeyPairSync("ed25519", {
    privateKeyEncoding: { ...pem, type: "pkcs8" },
    publicKeyEncoding: { ...pem, type: "spki" },
  });
  const { proxy, gateway, runs, audit } = await proxied(looksOnce(), { signingKey: keys.privateKey });
  const client = new OpenAI({ baseURL: proxy.url, apiKey: "unused" });
  const look = { ...tools[0].function, description: "Looks.", function: () => "北京" };
  const request = { model: "scripted", stream, messages: [user("Where?")] };
  const runner = client.chat.completions.runTools({ ...request, tools: [{ type: "function", function: look }] });
  expect(await runner.finalContent()).toBe("Found 北京");

  const [run, ...others] = await runs();
  expect(others).toEqual([]);
  expect(run).toMatchObject({ status: "ok", task: "Where?", final_output: "Found 北京", scripted: true, notes: [] });
  expect(outline(run)).toEqual(["model", 'look {"key":"a"} → 北京', "model"]);
  expect(rebuiltRequests(run)).toEqual(sentRequests(gateway));
  const audited = await audit({ publicKey: join(scratch({ "key.pem": keys.publicKey }), "key.pem") });
  expect(flagged(audited)).toEqual([]);
  expect(audited.runs[0].checks.signed).toBe("pass");
});

test.each([undefined, "call_0", ""])("concurrent conversations keep their own results (call id: %j)", async (id) => {
  const { ask, runs } = await proxied(looksOnce(id));
  const tasks = ["one", "two", "same", "same", "same"];
  const replies = await Promise.all(tasks.map((task) => ask([user(task)])));
  const answers = [4, 1, 3, 0, 2].map((at) =>
    ask([user(tasks[at]), replies[at], result(replies[at], `${tasks[at]} ${at}`)]),
  );
  await Promise.all(answers);
  const seen = (await runs()).map((run) => `${run.task}: ${run.steps[1].output}: ${run.final_output}`);
  expect(seen.sort()).toEqual(tasks.map((task, at) => `${task}: ${task} ${at}: Found ${task} ${at}`).sort());
});

test("parallel calls get their results in any order, also where ids and results repeat", async () => {
  const calls = [call("look", { key: "a" }, ""), call("look", { key: "b" }, ""), call("look", { key: "c" }, "c")];
  const { ask, runs } = await proxied(inTurn({ calls }, "Done"));
  const reply = await ask([user("Go")]);
  await ask([user("Go"), reply, result(reply, "C", 2), result(reply, "ok"), result(reply, "ok", 1)]);
  expect((await runs())[0].steps.slice(1, 4).map(({ call_index, output }) => [call_index, output])).toEqual([
    [0, "ok"],
    [1, "ok"],
    [2, "C"],
  ]);
});

test("each turn of a chat is a run, and the turns share a thread", async () => {
  const { ask, runs } = await proxied(({ messages }) => `Re: ${messages.at(-1).content}`);
  const first = await ask([user("A")]);
  await ask([user("other")]);
  await ask([user("A"), first, user("B")]);
  const [a, other, b] = await runs();
  expect([a, b].map(({ task, status, final_output }) => [task, status, final_output])).toEqual([
    ["A", "ok", "Re: A"],
    ["B", "ok", "Re: B"],
  ]);
  expect(b.thread_id).toBe(a.thread_id);
  expect(other.thread_id).not.toBe(a.thread_id);
});

test.each([
  ["trimmed", "call_0", []],
  ["summarised", "call_Ab3dEf9hIj", [user("Summary: we look things up.")]],
])("a %s history stays in its run", async (_, id, start) => {
  const { ask, runs, gateway } = await proxied(looksOnce(id));
  const reply = await ask([{ role: "system", content: "It is 10:00." }, user("Go")]);
  await ask([{ role: "system", content: "It is 10:01." }, ...start, reply, result(reply, "x")], {}, { tools: null });
  const [run, ...others] = await runs();
  expect(others).toEqual([]);
  expect(rebuiltRequests(run)).toEqual(sentRequests(gateway));
});

test("a failed call ends the run at once, and the client's retry carries it on", async () => {
  const { ask, runs, audit } = await proxied(inTurn({ text: "Look.", calls: [call("look")] }, OVERLOADED, "Done"));
  const reply = await ask([user("Go")]);
  const messages = [user("Go"), reply, result(reply, "x")];
  await ask(messages);
  expect(await runs()).toMatchObject([{ status: "error", error: { code: "server_error" } }]);
  await ask(messages);
  const [run, ...others] = await runs();
  expect(others).toEqual([]);
  expect(run).toMatchObject({ status: "ok", error: null, final_output: "Done" });
  expect(outline(run)).toEqual(["model", "look {} → x", "model", "model"]);
  expect(run.steps[3].retry_of).toBe(3);
  expect(flagged(await audit())).toEqual([]);
});

test("a malformed call that the client answers stays in the run", async () => {
  const { ask, runs } = await proxied(inTurn({ calls: [call("look", '{"key":')] }, "Sorry"));
  const reply = await ask([user("Go")]);
  await ask([user("Go"), reply, result(reply, "Error: bad JSON")]);
  expect((await runs()).map(outline)).toEqual([["model", 'look {"key": → Error: bad JSON', "model"]]);
});

const ACT = "I must look.\nAction: look\nAction Input: a";
const PROTOCOL = { role: "system", content: "Write Action and Action Input, or Final Answer." };
const assistant = (content) => ({ role: "assistant", content });
test.each([
  [
    "one growing prompt",
    (seen) => [user(`Go\nThought:${seen.map((o) => `${ACT}\nObservation: ${o}\nThought:`).join("")}`)],
  ],
  [
    "a prompt with a closing reminder",
    (seen) => [user(`Go\n${seen.map((o) => `${ACT}\nObservation: ${o}\n`).join("")}Mind the form.`)],
  ],
  [
    "observations as user messages",
    (seen) => [user("Go"), ...seen.flatMap((o) => [assistant(ACT), user(`Observation: ${o}`)])],
  ],
  [
    "CrewAI's form",
    (seen) => [user("Go"), ...seen.flatMap((o) => [assistant(`${ACT}\nObservation: ${o}`), user("Reflect.")])],
  ],
])("a text ReAct loop is one run: %s", async (_, messagesAfter) => {
  for (const includeToolIo of [true, false]) {
    const { ask, runs, text, gateway } = await proxied(inTurn(ACT, ACT, "I know.\nFinal Answer: 42"), {
      includeToolIo,
    });
    for (const seen of [[], ["first\nfind"], ["first\nfind", "second find"]])
      await ask([PROTOCOL, ...messagesAfter(seen)]);
    const [run, ...others] = await runs();
    expect(others).toEqual([]);
    expect(run).toMatchObject({ status: "ok", final_output: "42" });
    expect(text().includes("find")).toBe(includeToolIo);
    if (!includeToolIo) continue;
    expect(outline(run)).toEqual(["model", "look a → first\nfind", "model", "look a → second find", "model"]);
    const { steps } = await explainRun(run);
    expect(steps[4].new_input).toContainEqual({ kind: "tool_result", step: 4, excerpt: "second find" });
    expect(rebuiltRequests(run)).toEqual(sentRequests(gateway));
  }
});

test("a structured-chat agent's JSON actions are tool steps", async () => {
  const blob = (action, action_input) => `Action:\n\`\`\`\n${JSON.stringify({ action, action_input })}\n\`\`\``;
  const act = blob("look", { key: "a" });
  const { ask, runs } = await proxied(inTurn(act, blob("Final Answer", "42")));
  await ask([PROTOCOL, user("Go\n\n\n (answer in JSON)")]);
  await ask([PROTOCOL, user(`Go\n\n${act}\nObservation: x\nThought: \n (answer in JSON)`)]);
  expect((await runs()).map((run) => [...outline(run), run.final_output])).toEqual([
    ["model", 'look {"key":"a"} → x', "model", "42"],
  ]);
});

test("a chat's reply that only quotes the text protocol is an answer", async () => {
  const { ask, runs } = await proxied(() => ACT);
  await ask([user("Show me what an agent writes.")]);
  expect(await runs()).toMatchObject([{ status: "ok", final_output: ACT }]);
});

test("a text agent that is told to mend its reply's form stays in its run", async () => {
  const { ask, runs } = await proxied(inTurn("Hmm.", "Final Answer: 42"));
  const stop = { stop: ["\nObservation:"] };
  await ask([user("Go")], {}, stop);
  await ask([user("Go"), assistant("Hmm."), user("Invalid format.")], {}, stop);
  expect(await runs()).toMatchObject([{ status: "ok", final_output: "42", steps: [{}, {}] }]);
});

test("the run header joins unrelated calls, and keeps alike ones apart", async () => {
  const { ask, runs, audit, gateway } = await proxied(({ messages }) => `Re: ${messages[0].content}`);
  const [a, b] = ["a", "b"].map((label) => ({ "x-decision-tracer-run": label }));
  await Promise.all([ask([user("Plan")], a), ask([user("Plan")], b), ask([user("Plan")], a)]);
  await ask([user("Write")], a);
  const seen = (await runs()).map((run) => [run.thread_id, run.steps.length, run.status, run.final_output]);
  expect(seen.sort()).toEqual([
    ["a", 3, "ok", "Re: Write"],
    ["b", 1, "ok", "Re: Plan"],
  ]);
  expect(flagged(await audit())).toEqual([]);
  expect(gateway.requests[0].headers["x-decision-tracer-run"]).toBeUndefined();
});

test("a client that stays away has its run sealed, and a late result begins a resumed one", async () => {
  const { ask, runs, text, audit } = await proxied(looksOnce(), { idleSeconds: 0.02 });
  const reply = await ask([user("Go")]);
  while (!text().includes('"seal"')) await pause(10);
  await ask([user("Go"), reply, result(reply, "x")]);
  const [left, resumed] = await runs();
  expect(left).toMatchObject({ status: "aborted", error: { code: "no_results" } });
  expect(resumed).toMatchObject({ status: "ok", resume: true, thread_id: left.thread_id });
  expect(outline(resumed)).toEqual(['look {"key":"a"} → x', "model"]);
  expect(flagged(await audit())).toEqual([]);
});

test("past the memory limit, the conversation that has waited longest is ended", async () => {
  const { ask, post, runs } = await proxied(looksOnce());
  await ask([user("first")]);
  const body = JSON.stringify({ model: "scripted", messages: [user("large")] }).padEnd(2 ** 26 - 8);
  await post({}, { body });
  await post({}, { body });
  expect((await runs()).map(({ status }) => status)).toEqual(["aborted", "unfinished", "unfinished"]);
}, 30_000);

test("with every switch off, no text reaches the trace", async () => {
  const off = { includePrompts: false, includeToolIo: false, includeReplies: false };
  const { ask, runs, text } = await proxied(looksOnce(), off);
  const reply = await ask([user("private task")], {}, { tools });
  await ask([user("private task"), reply, result(reply, "private result")], {}, { tools });
  expect(text()).not.toMatch(/private|must look/);
  expect((await runs()).map(outline)).toEqual([["model", "look [omitted] → [omitted]", "model"]]);
});
