import { expect, test } from "@jest/globals";
import stringWidth from "string-width";
import { truncate, widthOf } from "../../src/report/layout.js";

test("the quick measure of Latin and Chinese text agrees with the general one", () => {
  const blocks = [
    [0xa0, 0xff],
    [0x2000, 0x21ff],
    [0x3000, 0x303f],
    [0x4dfe, 0x4e20],
    [0x9ff0, 0xa001],
    [0xff00, 0xff70],
  ];
  const texts = blocks.flatMap(([first, last]) =>
    Array.from({ length: last - first + 1 }, (_, at) => `a${String.fromCharCode(first + at)}中`),
  );
  expect(texts.map(widthOf)).toEqual(texts.map((text) => stringWidth(text)));
});

test("a cut never splits a character or passes the width", () => {
  expect([truncate("超时是多少", 6), truncate("超时是", 6), truncate("👨‍👩‍👧👨‍👩‍👧ab", 4)]).toEqual([
    "超时…",
    "超时是",
    "👨‍👩‍👧…",
  ]);
});
