// For a long run: FUZZ_RUNS=500000 FUZZ_SEED=2 npm run jest -- redaction/fuzz
import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { parseJson } from "../../../src/trace/json.js";
import { findSecrets } from "../../../src/trace/redaction/find-secrets.js";
import { createRedactor } from "../../../src/trace/redaction/redactor.js";
import { safeJson } from "../../../src/trace/redaction/safe-json.js";
import { MARKS, odd, ordinary, planted } from "../../support/secret-texts.js";

const redactor = createRedactor();
const { text: redact } = redactor;
const RUNS = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 2000) };
const check = (arbitrary, holds) => fc.assert(fc.property(arbitrary, holds), RUNS);
const anyText = fc.oneof(
  odd,
  odd.map(JSON.stringify),
  planted.map(({ text }) => text),
);
const leaks = (text) => MARKS.some((mark) => text.includes(mark));

test("neither end of a planted secret survives, in text or in data", () =>
  check(
    planted,
    ({ text }) => !leaks(redact(text)) && !leaks(JSON.stringify(safeJson([{ text }], redactor, new Set()))),
  ));

test("ordinary text is unchanged, and is not marked", () =>
  check(ordinary, (text) => {
    const marks = new Set();
    return safeJson(text, redactor, marks) === text && marks.size === 0;
  }));

test("no rule throws or points outside the text", () =>
  check(anyText, (text) => {
    const spans = [];
    findSecrets(text, spans);
    return spans.every(({ start, end }) => start >= 0 && start <= end && end <= text.length);
  }));

test("a second pass changes nothing, and JSON stays JSON", () =>
  check(anyText, (text) => {
    const once = redact(text);
    const isJson = /^["{]/.test(text) && parseJson(text) !== undefined;
    return redact(once) === once && (!isJson || parseJson(once) !== undefined);
  }));

test("any value becomes well-formed JSON", () =>
  check(
    fc.anything({
      key: odd,
      values: [odd, fc.double(), fc.bigInt()],
      withMap: true,
      withSet: true,
      maxDepth: 2,
      maxKeys: 2,
    }),
    (value) => {
      const json = JSON.stringify(safeJson(value, redactor, new Set()));
      expect(json.replaceAll("\\\\", "")).not.toMatch(/\\ud[89a-f]/);
    },
  ));
