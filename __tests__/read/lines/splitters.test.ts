import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { MAX_LINE_BYTES } from "../../../src/read/lines/line.js";
import { LineSplitter } from "../../../src/read/lines/line-splitter.js";
import { ObjectSplitter } from "../../../src/read/lines/object-splitter.js";
import { parseLine } from "../../../src/read/lines/parse-line.js";

function split(splitter, text, size) {
  const bytes = Buffer.from(text);
  const lines = [];
  for (let at = 0; at < bytes.length; at += size) lines.push(...splitter.push(bytes.subarray(at, at + size)));
  return [...lines, ...splitter.end()].map((line) => {
    const own = line.bytes.toString("utf8", line.start, line.end);
    expect(bytes.toString("utf8", line.offset, line.offset + line.end - line.start)).toBe(own);
    return [line.number, own];
  });
}

const size = fc.integer({ min: 1, max: 40 });
const awkward = fc.string({ unit: fc.constantFrom("a", "汉", "😀", '"', "\\", "{", "}", " ") });

test("lines and their numbers do not depend on where chunks end", () => {
  fc.assert(
    fc.property(fc.array(awkward), fc.constantFrom("\n", "\r\n"), size, (lines, end, size) => {
      const expected = lines.map((line, at) => [at + 1, line]).filter(([, line]) => line !== "");
      expect(split(new LineSplitter(), lines.join(end), size)).toEqual(expected);
    }),
    { seed: 1 },
  );
});

test("an array gives its objects, however it is indented and wherever chunks end", () => {
  const objects = fc.array(fc.dictionary(awkward, fc.oneof(awkward, fc.array(fc.record({ a: awkward })))));
  fc.assert(
    fc.property(objects, fc.constantFrom(0, 2, "\t"), size, (values, indent, size) => {
      const found = split(new ObjectSplitter(), JSON.stringify(values, null, indent), size);
      expect(found.map(([, text]) => JSON.parse(text))).toEqual(values);
    }),
    { seed: 2 },
  );
});

test("a line past the limit is refused, and the next is read", () => {
  const splitter = new LineSplitter();
  const chunk = Buffer.alloc(2 ** 20, "x");
  for (let size = 0; size <= MAX_LINE_BYTES; size += chunk.length) splitter.push(chunk);
  expect(splitter.push(Buffer.from("\n{}\n")).map(parseLine)).toEqual([
    { objects: [], problem: "The line is longer than the limit of 128 MB." },
    { objects: [{ text: "{}", record: {} }], problem: null },
  ]);
});

test("text in another encoding is refused, not garbled", () => {
  const [line] = new LineSplitter().push(Buffer.from('{"a":"caf\xe9"}\n', "latin1"));
  expect(parseLine(line)).toEqual({ objects: [], problem: expect.stringContaining("UTF-8") });
});
