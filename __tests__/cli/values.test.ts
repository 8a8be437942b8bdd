import { expect, test } from "@jest/globals";
import { pastTime } from "../../src/cli/values.js";

test.each([
  ["2026-03-04", new Date(2026, 2, 4)],
  ["2026/3/4", new Date(2026, 2, 4)],
  ["２０２６-０３-０４", new Date(2026, 2, 4)],
  ["2026-03-04 9:05", new Date(2026, 2, 4, 9, 5)],
  ["2026-03-04 15:34:47", new Date(2026, 2, 4, 15, 34, 47)],
  ["2026-03-04T23:00:00-08:00", new Date(Date.UTC(2026, 2, 5, 7))],
])("%s is a time, local unless it names a zone", (text, date) => {
  expect(pastTime(text)).toBe(date.getTime() / 1000);
});

test.each([
  ["30m", 1800],
  ["７d", 7 * 86_400],
  ["2w", 14 * 86_400],
])("%s is an age", (text, seconds) => {
  expect(Date.now() / 1000 - pastTime(text)).toBeCloseTo(seconds, -1);
});

test.each(["2026-02-31", "2026-13-01", "03/04/2026", "2026-03-04 25:00", "7", ""])("%j is refused", (text) => {
  expect(() => pastTime(text)).toThrow("Write a date");
});
