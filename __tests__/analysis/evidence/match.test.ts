import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { findToken, haystackOf } from "../../../src/analysis/evidence/match.js";

test("a place behind escapes is given in the text as it stands", () => {
  const text = '["a\\nb", "\\u8ba2\\u53557", "x"]';
  const { start, end } = findToken(haystackOf(text), "订单7");
  expect(text.slice(start, end)).toBe("\\u8ba2\\u53557");
});

test("a text that has been indexed after many searches gives the same places", () => {
  const piece = fc.constantFrom("a", "Ab", "1", "25", "0", ".", "-", " ", ",", "_", "订", "\\n", "\\u5355", "单", "Ａ");
  const text = (maxLength) => fc.array(piece, { minLength: 1, maxLength, size: "max" }).map((all) => all.join(""));
  const property = fc.property(text(60), fc.array(text(3), { minLength: 20 }), (whole, values) => {
    const worn = haystackOf(whole);
    while (!worn.places) findToken(worn, "absent");
    expect(values.map((value) => findToken(worn, value))).toEqual(
      values.map((value) => findToken(haystackOf(whole), value)),
    );
  });
  fc.assert(property, { seed: 3, numRuns: 200 });
});
