import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { mayBeGlued } from "../../../src/read/lines/glued.js";
import { LineHead } from "../../../src/read/lines/line-head.js";
import { idOf, lineOf } from "../samples.js";

function lineFrom(text) {
  const bytes = Buffer.from(text);
  return { bytes, start: 0, end: bytes.length, number: 1, offset: 0, tooLong: false };
}

const ofSteps = ["llm", "tool", "retriever", "chain"].flatMap((kind) =>
  ["start", "end", "error"].map((stage) => `${kind}_${stage}`),
);

test.each([...ofSteps, "llm_retry", "agent_action", "custom", "seal"])("%s is read without parsing", (event) => {
  const head = new LineHead();
  expect(head.read(lineFrom(lineOf(7, 12, event, { a: 1 })))).toBe(true);
  expect(head).toMatchObject({ step: 12, event, traceId: idOf(7) });
  expect([head.timestamp(), head.payload()]).toEqual([1_800_000_701.5, '{"a":1}']);
});

test("a line with any stretch cut out is refused, or read as it parses", () => {
  const whole = lineOf(7, 12, "retriever_start", {});
  const head = new LineHead();
  let read = 0;
  fc.assert(
    fc.property(fc.nat(whole.length), fc.oneof(fc.nat(3), fc.nat(whole.length)), (from, length) => {
      const text = whole.slice(0, from) + whole.slice(from + length);
      if (!head.read(lineFrom(text))) return;
      const [, step, event, traceId] = /^\{"step":(\d+),.*"event":"(\w+)","trace_id":"([^"]+)"/.exec(text);
      expect(head).toMatchObject({ step: Number(step), event, traceId });
      read++;
    }),
    { seed: 1, numRuns: 2000 },
  );
  expect(read).toBeGreaterThan(100);
});

test("an event is noticed wherever the line before it was cut, and in no whole line", () => {
  const cut = lineOf(1, 5, "tool_end", { start: 4, output: "x".repeat(100), artifact: { a: "b", trace_id: "c" } });
  const shortest = lineOf(2, 1, "seal", {}).replace(/"timestamp":[\d.]+/, '"timestamp":0');
  const head = new LineHead();
  const isTrusted = (text) => head.read(lineFrom(text)) && !mayBeGlued(head.cursor);
  const places = Array.from(cut, (_, at) => at + 1);
  expect(places.filter((at) => isTrusted(cut.slice(0, at) + shortest))).toEqual([]);
  expect(isTrusted(cut)).toBe(true);
});
