import { expect, test } from "@jest/globals";
import { narrowAudit, tallyAudit } from "../../../src/analysis/audit/tally.js";

test("the audit of one run gives that run's own reason for an item that was not checked", () => {
  const outcomes = ["a", "b"].map((id) => [id, { model: { flags: [], unchecked: `Because of ${id}.` } }]);
  const { checks } = narrowAudit(tallyAudit(new Map(outcomes), {}), (id) => id === "b");
  expect(checks.find(({ id }) => id === "model").not_checked).toEqual(["Because of b."]);
});
