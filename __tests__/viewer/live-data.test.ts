import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { beforeAll, expect, jest, test } from "@jest/globals";
import fc from "fast-check";
import { createAgent, FakeToolCallingModel } from "langchain";
import { DecisionTracer } from "../../src/handler.js";
import { findingsFile } from "../../src/read/findings.js";
import { withChanges } from "../../src/viewer/data/changes.js";
import { collectView } from "../../src/viewer/data/collect-view.js";
import { unpackRun } from "../../src/viewer/data/packed-run.js";
import { liveData } from "../../src/viewer/live-data.js";
import { oneCall } from "../support/message-log.js";
import { scratch } from "../support/scratch.js";
import { keyTool } from "../support/traced.js";

/** Four runs of nine lines each, and a message log. */
let lines;
const file = join(scratch(), "trace.jsonl");
const write = (some) => writeFileSync(file, `${some.join("\n")}\n`);
beforeAll(async () => {
  for (const task of ["apples", "pears", "apples", "plums"]) {
    const model = new FakeToolCallingModel({ toolCalls: [[{ name: "lookup", args: { key: "a" }, id: "c" }], []] });
    await createAgent({ model, tools: [keyTool("lookup", () => `paid 100 for ${task}. `.repeat(5))] }).invoke(
      { messages: task },
      { callbacks: [new DecisionTracer({ traceFile: file })] },
    );
  }
  lines = [...readFileSync(file, "utf8").trimEnd().split("\n"), JSON.stringify(oneCall())];
  // The server never has to rest.
  jest.spyOn(performance, "now").mockReturnValue(0);
});

/** Returns a function that does what the page does, and gives what was sent and what the page then holds. */
function follow(options = {}) {
  const current = liveData([file], { ...options, onProblem() {} });
  let [held, data] = [];
  return async () => {
    const { version, bodyFor } = await current();
    const sent = JSON.parse(gunzipSync(bodyFor(held)));
    [held, data] = [version, withChanges(data, sent)];
    return { sent, data };
  };
}

const unpacked = ({ pool, runs, ...rest }) =>
  JSON.parse(JSON.stringify({ ...rest, runs: runs.map((run) => ({ ...run, packed: unpackRun(run.packed, pool) })) }));

test("of a grown trace, only the new run is worked on and sent", async () => {
  write(lines.slice(0, 27));
  const update = follow();
  await update();
  write(lines.slice(0, 36));
  const { sent } = await update();
  expect(sent.runs).toEqual([0, 1, 2, expect.objectContaining({ status: "ok" })]);
  expect(sent.pool.join()).toContain("plums");
  expect(sent.pool.join()).not.toContain("pears");
});

test("a new finding reaches a run whose lines are unchanged", async () => {
  write(lines.slice(0, 9));
  const update = follow();
  const [{ trace_id }] = (await update()).data.runs;
  const rate = { hits: 1, samples: 1, low: 0, high: 1 };
  const result = { verdict: "no_cause", samples: 1, causes: [], full: rate, emptied: rate, notes: [] };
  const finding = { trace_id, step: 1, model: "m", scripted: true, decision: "a call", match: null, ...result };
  appendFileSync(findingsFile(file), `${JSON.stringify({ format: 1, finding })}\n`);
  expect(unpacked((await update()).data).runs[0].packed.findings).toEqual([finding]);
});

test("however a trace grows, shrinks or is edited, the page holds what a fresh reading gives", async () => {
  const state = fc.record({ from: fc.constantFrom(0, 0, 9), to: fc.integer({ min: 10, max: 37 }), edited: fc.nat(80) });
  const filter = fc.constantFrom({}, { limit: 2 }, { status: ["unfinished"] }, { text: "apples", limit: 1 });
  const property = fc.asyncProperty(
    filter,
    fc.array(state, { minLength: 4, maxLength: 4 }),
    async (options, states) => {
      const update = follow(options);
      for (const [turn, { from, to, edited }] of states.entries()) {
        const now = lines.map((line, at) => (at === edited ? line.replace(/"timestamp":1/, '"timestamp":2') : line));
        // Blank lines give each state a size of its own, since a clock may be too coarse to tell them apart.
        write([...now.slice(from, to), "\n".repeat(turn)]);
        const fresh = await collectView([file], { ...options, onProblem() {} }, { nameOf: String });
        expect(unpacked((await update()).data)).toEqual(unpacked(fresh));
      }
    },
  );
  await fc.assert(property, { seed: 5, numRuns: 25 });
});
