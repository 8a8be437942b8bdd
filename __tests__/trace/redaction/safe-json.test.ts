import { expect, test } from "@jest/globals";
import fc from "fast-check";
import type { Alteration } from "../../../src/trace/events.js";
import { createRedactor } from "../../../src/trace/redaction/redactor.js";
import { safeJson } from "../../../src/trace/redaction/safe-json.js";

const redactor = createRedactor({ secrets: ["first-secret-1", "second-secret-2"] });
function copied(value: unknown) {
  const marks = new Set<Alteration>();
  return [safeJson(value, redactor, marks), ...marks];
}
function fail(): never {
  throw new Error("no");
}

const cycle: Record<string, unknown> = {};
cycle.self = cycle;
const png = Buffer.alloc(100, 1).toString("base64");

test.each([
  ["a cycle", cycle, { self: "[circular]" }],
  ["a BigInt", 12n, "[BigInt 12]"],
  ["binary data", [Buffer.alloc(3), new Float32Array(2)], ["[Buffer, 3 bytes]", "[Float32Array, 8 bytes]"]],
  ["a function, symbol or NaN", [fail, Symbol("s"), NaN], ["[function]", "[Symbol(s)]", "[NaN]"]],
  [
    "a throwing getter",
    Object.defineProperty({ a: 1 }, "b", { get: fail, enumerable: true }),
    { a: 1, b: "[unreadable]" },
  ],
  [
    "a throwing proxy or toJSON",
    [new Proxy({}, { ownKeys: fail }), { toJSON: fail }],
    ["[unreadable]", "[unreadable]"],
  ],
  ["a lone surrogate", "a\ud800b😀", "a\ufffdb😀"],
  ["a data URL", `see data:image/png;base64,${png} here`, "see [image/png, 100 bytes] here"],
  [
    "an image block",
    { media_type: "image/png", data: png },
    { media_type: "image/png", data: "[image/png, 100 bytes]" },
  ],
])("%s becomes a marker", (_, value, expected) => {
  expect(copied(value)).toEqual([expected, "marker"]);
});

test("built-in objects and shared references are copied without a mark", () => {
  const shared = { a: 1, gone: undefined };
  const error = new TypeError("bad", { cause: "why" });
  const value = [shared, shared, new Map([["k", new Set([1])]]), new Date(0), new URL("http://a.test/"), error];
  const fields = { name: "TypeError", message: "bad", cause: "why" };
  expect(copied(value)).toStrictEqual([
    [{ a: 1 }, { a: 1 }, { k: [1] }, "1970-01-01T00:00:00.000Z", "http://a.test/", fields],
  ]);
});

test("values under secret names are hidden whole", () => {
  const value = {
    password: 123456,
    credentials: { user: "a" },
    headers: [["Authorization", "Token a"]],
    apiKey: "abc",
  };
  const hidden = "[redacted]";
  const expected = { password: hidden, credentials: hidden, headers: [["Authorization", hidden]], apiKey: hidden };
  expect(copied(value)).toEqual([expected, "redacted"]);
});

test("counts, switches, log probabilities and schemas are kept", () => {
  const schema = {
    properties: { password: { type: "string" }, token: { anyOf: [] } },
    required: ["password", "token"],
  };
  const value = { token: 512, secret: true, password: null, logprobs: [{ token: "Hello", logprob: -1 }], schema };
  expect(copied(value)).toEqual([value]);
});

test("keys are redacted without losing a value, and __proto__ stays data", () => {
  const [copy] = copied(JSON.parse('{"first-secret-1":1,"second-secret-2":2,"__proto__":{"a":3}}'));
  expect(JSON.stringify(copy)).toBe('{"[redacted]":1,"[redacted] 2":2,"__proto__":{"a":3}}');
});

test("deep nesting and doubling references end in markers", () => {
  let [deep, doubled]: unknown[] = [1, 1];
  for (let level = 0; level < 100_000; level++) deep = [deep];
  for (let level = 0; level < 60; level++) doubled = [doubled, doubled];
  expect(JSON.stringify(copied(deep))).toContain("[nested too deeply]");
  expect(JSON.stringify(copied(doubled))).toContain("[repeated]");
});

test("any value gives JSON, and an unmarked copy of JSON equals it", () => {
  const anything = fc.anything({
    withBigInt: true,
    withMap: true,
    withSet: true,
    withDate: true,
    withTypedArray: true,
    withBoxedValues: true,
    withNullPrototype: true,
  });
  fc.assert(
    fc.property(anything, fc.jsonValue(), (value, json) => {
      const [copy] = copied(value);
      expect(JSON.stringify(copied(JSON.parse(JSON.stringify(copy)))[0])).toBe(JSON.stringify(copy));
      const [same, ...marks] = copied(json);
      expect(JSON.stringify(same) === JSON.stringify(json)).toBe(marks.length === 0);
    }),
    { seed: 7, numRuns: 200 },
  );
});
