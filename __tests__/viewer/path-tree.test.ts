import { expect, test } from "@jest/globals";
import { pathTree } from "../../src/viewer/page/compare/path-tree.js";

const walk = (tools) => ({
  run: tools,
  turns: [...[...tools].map((tool) => ({ step: 1, calls: [{ tool, arguments: {} }] })), { step: 1, calls: [] }],
});
const shape = (...paths) =>
  pathTree(paths.map(walk)).map(({ tools, times, walks, column, row }) => [
    tools.join(),
    times,
    walks.length,
    column,
    row,
  ]);

test("runs share a branch until they part, and the commonest goes straight down", () => {
  expect(shape("aac", "aab", "aab")).toEqual([
    ["a", 2, 3, 0, 0],
    ["b", 1, 2, 0, 1],
    ["", 1, 2, 0, 2],
    ["c", 1, 1, 1, 1],
    ["", 1, 1, 1, 2],
  ]);
});

test("a long stretch without a fork is cut, and the fork after it is kept", () => {
  const nodes = pathTree([`${"ab".repeat(1000)}x`, `${"ab".repeat(1000)}y`].map(walk));
  expect(nodes.map(({ tools }) => tools.join()).join("")).toBe("abababxy");
  expect(nodes[5].skipped).toBe(1994);
});
