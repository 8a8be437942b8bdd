import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { loadRun, loadRuns } from "../../src/read/read-runs.js";
import { requestOf } from "../../src/trace/request.js";
import { nodeScript } from "../support/node-script.js";
import { scratch } from "../support/scratch.js";
import { eventsIn } from "../support/traced.js";

/** Runs `body` in a process of its own, where `agent(work)` calls the tool `work` three times. */
async function inProcess(body, file = join(scratch(), "logs", "trace.jsonl")) {
  const result = await nodeScript(
    `import fs from "node:fs";
    import { dirname } from "node:path";
    import { RunnableLambda } from "@langchain/core/runnables";
    import { DecisionTracer } from "decision-tracer/handler";
    const file = process.env.FILE;
    const tracer = () => new DecisionTracer({ traceFile: file });
    const echo = RunnableLambda.from((text) => text);
    async function agent(work) {
      const { createAgent, tool, FakeToolCallingModel } = await import("langchain");
      const toolCalls = [...[1, 2, 3].map((n) => [{ name: "work", args: { n }, id: "c" + n }]), []];
      const schema = { type: "object", properties: { n: { type: "number" } } };
      return createAgent({ model: new FakeToolCallingModel({ toolCalls }), tools: [tool(({ n }) => work(n) ?? "result " + n, { name: "work", schema })] });
    }
    ${body}`,
    { FILE: file },
  );
  return { ...result, file, events: () => eventsIn(readFileSync(file, "utf8")) };
}

test("an exit right after invoke, beside a slow handler, loses nothing", async () => {
  const { file, events } = await inProcess(`
    const slow = { handleChainStart: () => new Promise((done) => setTimeout(done, 5000)) };
    await (await agent(() => {})).invoke({ messages: "Go." }, { callbacks: [slow, tracer()] });
    process.exit(0);`);
  expect(events().at(-1).event).toBe("seal");
  expect((await loadRun(file)).steps).toHaveLength(7);
});

test("kill -9 in a tool leaves every event up to that call", async () => {
  const { code, file } = await inProcess(`
    await (await agent((n) => void (n === 2 && process.kill(process.pid, "SIGKILL")))).invoke({ messages: "Go." }, { callbacks: [tracer()] });`);
  expect(code).toBe("SIGKILL");
  expect(await loadRun(file)).toMatchObject({
    status: "unfinished",
    steps: [{}, { output: "result 1" }, {}, { input: '{"n":2}', finished: false }],
  });
});

test("while the file is unwritable the agent goes on with one warning, and the loss shows afterwards", async () => {
  const { file, stdout, stderr, events } = await inProcess(`
    fs.writeFileSync(dirname(file), "a file where the folder should be");
    await echo.invoke("lost whole", { callbacks: [tracer()] });
    const { messages } = await (await agent((n) => void (n === 2 && fs.rmSync(dirname(file))))).invoke({ messages: "Go." }, { callbacks: [tracer()] });
    console.log(messages.length);`);
  expect(stdout).toBe("8\n");
  expect(stderr.match(/DecisionTracerWarning/g)).toHaveLength(1);
  expect(events()[0]).toMatchObject({
    event: "events_lost",
    payload: { count: 8, other_runs: 3, run: { format: 1, task: "Go." } },
  });
  const run = await loadRun(file);
  expect(run).toMatchObject({
    status: "ok",
    lost_events: 8,
    notes: [{ code: "lost_events" }, { code: "other_runs_lost" }],
  });
  const { request, altered } = requestOf(run, run.steps.at(-1));
  expect([request.messages.length, request.messages[2].content, altered]).toEqual([7, "result 1", []]);
});

(existsSync("/dev/full") ? test : test.skip)("a full disk costs one warning and nothing else", async () => {
  const { stdout, stderr } = await inProcess(
    `for (const n of "123") console.log(await echo.invoke(n, { callbacks: [tracer()] }));`,
    "/dev/full",
  );
  expect(stdout).toBe("1\n2\n3\n");
  expect(stderr.match(/ENOSPC/g)).toHaveLength(1);
});

test("a run starts on a line of its own after a crash, and in the new file after a rotation", async () => {
  const file = join(scratch({ "trace.jsonl": '{"step":1,"timest' }), "trace.jsonl");
  const { events } = await inProcess(
    `await echo.invoke("first", { callbacks: [tracer()] });
    fs.renameSync(file, file + ".1");
    await echo.invoke("second", { callbacks: [tracer()] });`,
    file,
  );
  expect(JSON.parse(readFileSync(`${file}.1`, "utf8").split("\n")[1]).payload.run.task).toBe("first");
  expect(events()[0].payload.run.task).toBe("second");
});

test("processes that share a file never mix their lines", async () => {
  const file = join(scratch(), "trace.jsonl");
  const writer = `for (let i = 0; i < 150; i++) await echo.invoke(String(i).padEnd(40_000, " x"), { callbacks: [tracer()] });`;
  await Promise.all([1, 2, 3].map(() => inProcess(writer, file)));
  const problems = [];
  const runs = await loadRuns(file, { onProblem: (problem) => problems.push(problem) });
  expect([runs.filter(({ status }) => status === "ok").length, problems]).toEqual([450, []]);
});

(existsSync("/proc/self/fd") ? test : test.skip)(
  "10,000 tracers that are never closed leak no descriptor or memory",
  async () => {
    const { stdout, stderr } = await inProcess(`
    const state = () => (gc(), { fds: fs.readdirSync("/proc/self/fd").length, heap: process.memoryUsage().heapUsed });
    const serve = async (count) => { for (let i = 0; i < count; i++) await echo.invoke("request " + i, { callbacks: [tracer()] }); };
    await serve(5000);
    const before = state();
    await serve(10_000);
    const after = state();
    console.log(JSON.stringify([after.fds - before.fds, after.heap - before.heap]));`);
    expect(stderr).toBe("");
    const [descriptors, bytes] = JSON.parse(stdout);
    expect(descriptors).toBeLessThanOrEqual(0);
    expect(bytes).toBeLessThan(1_000_000);
  },
);

(existsSync("/proc/self") ? test : test.skip)(
  "a folder that cannot be made costs one warning, and no wait",
  async () => {
    const { stdout, stderr } = await inProcess(
      `console.log(await echo.invoke("on", { callbacks: [tracer()] }));`,
      "/proc/no/such/trace.jsonl",
    );
    expect([stdout, stderr.match(/DecisionTracerWarning/g).length]).toEqual(["on\n", 1]);
  },
);
