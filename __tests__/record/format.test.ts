import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, jest, test } from "@jest/globals";
import fc from "fast-check";
import { loadRun } from "../../src/read/read-runs.js";
import { openRecording } from "../../src/record/recording.js";
import { RunRecorder } from "../../src/record/run-recorder.js";
import { StepRecorder } from "../../src/record/step-recorder.js";
import { scratch } from "../support/scratch.js";
import { eventsIn, inTurn, rebuiltRequests, traced } from "../support/traced.js";

test("each hash is that of the last one and the line, and each seal names the one before", async () => {
  const { model, callbacks, text, events } = await traced(inTurn("好的 😀"));
  await Promise.all(["a", "b", "c".repeat(300_000)].map((task) => model.invoke(task, { callbacks })));
  const heads = new Map();
  for (const line of text().trimEnd().split("\n")) {
    const { trace_id, hash } = JSON.parse(line);
    const covered = (heads.get(trace_id) ?? "") + line.slice(0, line.lastIndexOf(',"hash"'));
    expect(hash).toBe(createHash("sha256").update(covered).digest("hex"));
    heads.set(trace_id, hash);
  }
  const seals = events().filter(({ event }) => event === "seal");
  const { writer } = seals[0].payload;
  expect(seals.map(({ payload }) => payload)).toEqual(
    [null, seals[0].hash, seals[1].hash].map((previous, i) => ({
      writer,
      sequence: i + 1,
      previous,
      bytes: expect.any(Number),
    })),
  );
});

test.each([1_800_000_000_000, 1_800_000_000_120])("a line of time %d is the same after a JSON filter", async (ms) => {
  const { model, callbacks, text, events } = await traced(inTurn("好的"));
  const clock = jest.spyOn(Date, "now").mockReturnValue(ms);
  await model.invoke("a", { callbacks }).finally(() => clock.mockRestore());
  expect(events().map((event) => JSON.stringify(event))).toEqual(text().trimEnd().split("\n"));
  expect(events()[0].timestamp % 1).toBeGreaterThan(0);
});

test("the lines of one run are a whole trace", async () => {
  const { model, callbacks, text, file, runs } = await traced(inTurn("The same reply."));
  for (const _ of [1, 2]) await model.invoke("The same task.", { callbacks });
  const [, second] = await runs();
  writeFileSync(
    file,
    text()
      .split("\n")
      .filter((line) => line.includes(second.trace_id))
      .join("\n"),
  );
  expect(await runs()).toEqual([second]);
});

// Few distinct pieces, so that texts repeat, share beginnings and imitate references.
const piece = fc.constantFrom("", "a", "😀", "😁", "中文\n", '{"from":{"content":1}}', "\\\u2028", "long ".repeat(40));
const words = fc.array(piece, { maxLength: 4 }).map((pieces) => pieces.join(""));
const calls = fc.array(
  fc.record({
    id: fc.constantFrom("", "c1"),
    type: fc.constant("function"),
    function: fc.record({ name: fc.constant("t"), arguments: words }),
  }),
  { maxLength: 2 },
);
const message = fc.record(
  {
    role: fc.constantFrom("system", "user", "assistant", "tool"),
    content: fc.oneof(
      words,
      fc.constant(null),
      words.map((text) => [{ type: "text", text }]),
    ),
    from: fc.constant(1),
    tool_calls: calls,
  },
  { requiredKeys: ["role", "content"] },
);
const turn = fc.record({
  drop: fc.nat(3),
  add: fc.array(message, { maxLength: 3 }),
  tools: fc.option(
    fc.array(
      words.map((description) => ({ type: "function", function: { name: "t", description } })),
      { maxLength: 2 },
    ),
    { nil: undefined },
  ),
  params: fc.record({ temperature: fc.nat(1) }, { requiredKeys: [] }),
  reply: fc.record({ text: words, tool_calls: calls }),
  result: words,
  forget: fc.boolean(),
});

test("any series of requests is rebuilt as it was", async () => {
  const folder = scratch();
  let files = 0;
  const property = fc.asyncProperty(fc.array(turn, { minLength: 1, maxLength: 8 }), words, async (turns, task) => {
    const traceFile = join(folder, `${files++}.jsonl`);
    const run = new RunRecorder(openRecording({ traceFile }));
    const steps = new StepRecorder(run);
    run.start({ task }, null);
    const history = [{ role: "user", content: task }];
    const sent = [];
    for (const { drop, add, tools, params, reply, result, forget } of turns) {
      history.splice(1, drop);
      history.push(...add);
      sent.push(JSON.parse(JSON.stringify({ model: "m", ...params, messages: history, tools })));
      const call = steps.modelStart({ model: "m", messages: history, tools, params, exact: true, scripted: true });
      steps.modelEnd(call, { ...reply, reasoning: null, finish_reason: null, model: null, usage: null });
      steps.tools.end(steps.tools.start({ kind: "tool", name: "t", input: "{}" }), { output: result });
      history.push(
        { role: "assistant", content: reply.text, tool_calls: reply.tool_calls },
        { role: "tool", content: result },
      );
      if (forget && drop === 0) run.forget();
    }
    run.end({ status: "ok" }, false);
    expect(rebuiltRequests(await loadRun(traceFile))).toEqual(sent);
    expect(eventsIn(readFileSync(traceFile, "utf8")).map(({ step }) => step)).toEqual(
      Array.from({ length: turns.length * 4 + 3 }, (_, i) => i + 1),
    );
  });
  await fc.assert(property, { seed: 20270102, numRuns: 200 });
});
