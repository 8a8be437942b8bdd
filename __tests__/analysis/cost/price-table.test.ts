import { expect, test } from "@jest/globals";
import { calcPrice, waitForUpdate } from "@pydantic/genai-prices";
import { priceTable } from "../../../src/analysis/cost/price-table.js";

test("remembered rates give the table's own price for every model, across tiers, days and hours", async () => {
  const price = priceTable(calcPrice);
  const ids = (await waitForUpdate()).flatMap(({ models }) => models.map(({ id }) => id));
  const plain = [...new Set(ids)].filter((id) => !/[:/]|gguf|distill/i.test(id));
  const wrong = [];
  let priced = 0;
  for (const id of plain) {
    for (const [input, time] of [
      [5000, "2025-01-05T03:00Z"],
      [7777, "2025-01-05T18:00Z"],
      [150_000, "2026-12-01T09:00Z"],
      [900_000, "2026-12-01T20:00Z"],
    ]) {
      const usage = { input_tokens: input, cache_read_tokens: 1234, output_tokens: 321 };
      const expected = calcPrice(usage, id, { timestamp: new Date(time) })?.total_price ?? null;
      const got = price(id, { input, cached: 1234, output: 321 }, Date.parse(time) / 1000);
      if (expected !== null) priced++;
      if ((got === null) !== (expected === null) || Math.abs(got - expected) > 1e-9) wrong.push({ id, got, expected });
    }
  }
  expect(wrong).toEqual([]);
  expect(priced).toBeGreaterThan(500);
});
