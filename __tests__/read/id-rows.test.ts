import { expect, test } from "@jest/globals";
import { IdRows } from "../../src/read/id-rows.js";

test("each id keeps its row as the table grows, and no other id has one", () => {
  const ids = ["", "运行", ...Array.from({ length: 200_000 }, (_, at) => `run-${at}`)];
  const rows = new IdRows();
  expect(ids.filter((id, at) => rows.rowOf(id) !== undefined || rows.add(id) !== at)).toEqual([]);
  expect(ids.filter((id, at) => rows.rowOf(id) !== at)).toEqual([]);
});
