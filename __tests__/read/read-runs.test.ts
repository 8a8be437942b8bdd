import { truncateSync } from "node:fs";
import { describe, expect, jest, test } from "@jest/globals";
import fc from "fast-check";
import { createAgent } from "langchain";
import { loadRun, loadRuns, readRuns } from "../../src/read/read-runs.js";
import { call, inTurn, keyTool, rebuiltRequests, sentRequests, traced } from "../support/traced.js";
import { cleanRuns, fileOf, idOf, jsonl, lineOf, readText, runLines, SEAL } from "./samples.js";

const ids = (runs) => runs.map((run) => run.trace_id);

test("what the tracer writes is read back whole, also from runs that overlap", async () => {
  const script = ({ messages }) => (messages.length === 1 ? { calls: [call("look", { key: "a" })] } : "done");
  const { model, callbacks, text } = await traced(script);
  const agent = createAgent({ model, tools: [keyTool("look", () => "值")] });
  await Promise.all(["one", "two", "three"].map((messages) => agent.invoke({ messages }, { callbacks })));
  const runs = await cleanRuns(text());
  expect(runs.map(({ task }) => task).sort()).toEqual(["one", "three", "two"]);
  for (const run of runs) {
    expect(run).toMatchObject({ status: "ok", final_output: "done", lost_events: 0 });
    expect(run.messages.map(({ step }) => step)).toEqual([null, 1, 2]);
  }
});

test("a result that quotes a trace line is text, not an event", async () => {
  const { model, callbacks, text, gateway } = await traced(inTurn({ calls: [call("look", { key: "a" })] }, "done"));
  const agent = createAgent({ model, tools: [keyTool("look", () => jsonl(runLines(1)))] });
  await agent.invoke({ messages: "go" }, { callbacks, metadata: { step: 1, inner: JSON.parse(runLines(2)[0]) } });
  expect((await cleanRuns(text())).map(rebuiltRequests)).toEqual([sentRequests(gateway)]);
});

describe("choosing a run", () => {
  const file = fileOf(jsonl(runLines(21), runLines(30), runLines(20)));

  test("the newest is the one that began last, wherever it stands", async () => {
    expect((await loadRun(file)).trace_id).toBe(idOf(30));
    expect(ids(await loadRuns(file))).toEqual([20, 21, 30].map(idOf));
  });

  test("a whole id or its start names one", async () => {
    expect((await loadRun(file, { run: idOf(20) })).task).toBe("任务 20");
    expect(ids(await loadRuns(file, { run: "00000021" }))).toEqual([idOf(21)]);
  });

  test.each([
    ["0000002", "ambiguous_run"],
    ["f", "unknown_run"],
    ["", "unknown_run"],
  ])("%j is refused as %s", (run, code) => expect(loadRun(file, { run })).rejects.toMatchObject({ code }));

  test("a newer run with no usable line is passed over", async () => {
    const damaged = fileOf(jsonl(runLines(1), lineOf(2, 1, "tool_start", {})));
    expect((await loadRun(damaged, { onProblem() {} })).trace_id).toBe(idOf(1));
  });
});

test("a late event joins its run, which is given only then", async () => {
  const late = [lineOf(1, 10, "tool_start", { tool: "late", input: "" }), lineOf(1, 11, "seal", SEAL)];
  const runs = [];
  for await (const run of readRuns(fileOf(jsonl(runLines(1), runLines(2), late, runLines(3))))) runs.push(run);
  expect(ids(runs)).toEqual([2, 1, 3].map(idOf));
  expect(runs[1].steps.at(-1).tool).toBe("late");
});

test("a resumed run names the latest earlier pause on its thread", async () => {
  const on = (number, thread_id, status, resume) => runLines(number, { header: { thread_id, resume }, status });
  const file = fileOf(
    jsonl(on(1, "a", "paused"), on(2, "a", "paused", true), on(3, "b", "paused"), on(4, "a", "ok", true)),
  );
  expect((await loadRuns(file)).map(({ resumes }) => resumes)).toEqual([null, idOf(1), null, idOf(2)]);
  expect((await loadRun(file)).resumes).toBe(idOf(2));
});

test("a format from the future asks for an upgrade", async () => {
  const file = fileOf(jsonl(runLines(1), runLines(2, { header: { format: 2, harness: "new" } })));
  await expect(loadRun(file)).rejects.toThrow(/:10 .*format 2.*Upgrade/);
  await expect(loadRuns(file)).rejects.toMatchObject({ code: "newer_format" });
});

test("without onProblem, all damaged lines make one warning", async () => {
  const warning = jest.spyOn(process, "emitWarning").mockImplementation(() => {});
  await loadRun(fileOf(jsonl("a", "b", "c", "d", runLines(1))));
  expect(warning.mock.calls).toEqual([[expect.stringMatching(/jsonl:1: .*and 1 more/s), "DecisionTracerWarning"]]);
  warning.mockRestore();
});

test("a file that is emptied during the read is an error, not fewer runs", async () => {
  const file = fileOf(jsonl(runLines(1), "damaged"));
  await expect(loadRuns(file, { onProblem: () => truncateSync(file) })).rejects.toMatchObject({
    code: "trace_changed",
  });
});

describe("the same runs come from", () => {
  const lines = [...runLines(1), ...runLines(2)];
  const events = lines.map((line) => JSON.parse(line));
  test.each([
    ["CRLF and a BOM", `\uFEFF${lines.join("\r\n")}\r\n`],
    ["blank lines and no final newline", `\n \n${lines.join("\n\n\t\n")}`],
    ["lines with no break between them", jsonl(lines.slice(0, 8), lines[8] + lines[9], lines.slice(10))],
    ["another order of keys", jsonl(events.map((event) => Object.fromEntries(Object.entries(event).reverse())))],
    ["Python's spacing", jsonl(events.map((event) => JSON.stringify(event, null, 1).replace(/\n */g, " ")))],
    ["pretty-printed events", jsonl(events.map((event) => JSON.stringify(event, null, 2)))],
    ["an array of events", JSON.stringify(events)],
    ["lines without hashes", jsonl(events.map((event) => ({ ...event, hash: undefined })))],
  ])("%s", async (_, text) => expect(await cleanRuns(text)).toEqual(await cleanRuns(jsonl(lines))));
});

test("a crash at any byte of a line, and then another process, costs that line only", async () => {
  const [old, next] = [runLines(1), runLines(2)];
  const [whole] = await cleanRuns(jsonl(next));
  const last = Buffer.from(old[4]);
  for (let cut = 1; cut < last.length; cut += 3) {
    const bytes = Buffer.concat([Buffer.from(jsonl(old.slice(0, 4))), last.subarray(0, cut), Buffer.from(jsonl(next))]);
    const { runs, damaged } = await readText(bytes);
    expect(damaged).toEqual([5]);
    expect(runs).toEqual([expect.objectContaining({ status: "unfinished", task: "任务 1" }), whole]);
    expect(await loadRun(fileOf(bytes), { onProblem() {} })).toEqual({ ...whole, file: expect.any(String) });
  }
});

test("any interleaving, with any lines repeated, gives each run once and whole", async () => {
  const sources = [1, 2, 3].map((number) => runLines(number));
  const expected = await cleanRuns(jsonl(...sources));
  const all = sources.flat();
  await fc.assert(
    fc.asyncProperty(fc.shuffledSubarray(all, { minLength: all.length }), fc.subarray(all), async (lines, copies) => {
      const text = jsonl(lines.slice(0, 13), copies, lines.slice(13));
      expect(await cleanRuns(text)).toEqual(expected);
      expect(await loadRun(fileOf(text))).toEqual({ ...expected[2], file: expect.any(String) });
    }),
    { seed: 3, numRuns: 40 },
  );
});
