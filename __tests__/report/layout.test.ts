import { expect, test } from "@jest/globals";
import fc from "fast-check";
import stringWidth from "string-width";
import { widthOf, wrap } from "../../src/report/layout.js";

const pieces = [
  "a",
  "word ",
  "  ",
  "中文",
  "，",
  "。",
  "ｆ",
  "é",
  "e\u0301",
  "😀",
  "👨‍👩‍👧",
  "🇨🇳",
  "❤️",
  "한글",
  "かな",
  "·",
  "x".repeat(30),
];
const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 40 }).map((parts) => parts.join(""));

test("widths agree with string-width, colours aside", () => {
  fc.assert(
    fc.property(
      texts,
      (text) => widthOf(`\u001b[1m${text}\u001b[22m`) === stringWidth(text) && widthOf(text) === stringWidth(text),
    ),
    { seed: 1 },
  );
});

test("wrapped lines fit, and lose nothing but spaces", () => {
  const property = fc.property(texts, fc.integer({ min: 10, max: 60 }), (text, width) => {
    const lines = wrap(text, width);
    expect(Math.max(...lines.map((line) => stringWidth(line)))).toBeLessThanOrEqual(width);
    expect(lines.join("").replaceAll(" ", "")).toBe(text.replaceAll(" ", ""));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("Chinese breaks between characters but not before a comma, and indentation stays", () => {
  expect(wrap("  see 配置文件，然后回答", 14)).toEqual(["  see 配置文", "件，然后回答"]);
});
