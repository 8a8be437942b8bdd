import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { createRedactor } from "../../src/trace/redaction/redactor.js";
import { packRun, shorten, unpackRun } from "../../src/viewer/data/packed-run.js";
import { Pool, unpack } from "../../src/viewer/data/pool.js";
import { runCleaner } from "../../src/viewer/data/safe-run.js";
import { act, textAgent } from "../support/text-agent.js";
import { traced } from "../support/traced.js";

const CODE = "a1B2c3D4e5f6G7h8";
const viaJson = (value) => JSON.parse(JSON.stringify(value));

async function growingRun(turns) {
  let turn = 0;
  const { model, callbacks, run } = await traced(() =>
    ++turn > turns ? "Final Answer: done" : act("More.", "lookup", `key${turn}`),
  );
  const agent = await textAgent(model, (key) => `${key} 的值 `.repeat(200), { maxIterations: turns + 1 });
  await agent.invoke({ input: `Look up all of ${CODE}.` }, { callbacks });
  return run();
}

function roundTrip(run) {
  const pool = new Pool();
  const [packed, values] = viaJson([packRun(shorten(run), pool), pool.values]);
  const longest = run.messages.at(-1).message.content.length;
  return { back: unpackRun(packed, values), times: JSON.stringify([packed, values]).length / longest };
}

test("any value comes back from the pool, also one that looks like a reference", () => {
  const values = fc.oneof(fc.jsonValue(), fc.constant([[0], [null, 1], { a: [1] }]), fc.string({ minLength: 60 }));
  fc.assert(
    fc.property(fc.array(values), (given) => {
      const pool = new Pool();
      const packed = pool.pack([...given, ...given], new Set());
      expect(unpack(viaJson(packed), viaJson(pool.values))).toEqual(viaJson([...given, ...given]));
    }),
    { seed: 7 },
  );
});

test("a growing prompt comes back whole, in a size that follows the last prompt, redacted or not", async () => {
  const run = await growingRun(40);
  const redacted = runCleaner(createRedactor({ secrets: [CODE] }))(run);
  expect(redacted.messages.at(-1).message.content).toContain("[redacted]");
  for (const each of [run, redacted]) {
    const { back, times } = roundTrip(each);
    expect(back).toEqual({ ...each, file: null });
    // Each prompt stored whole would make it 20.
    expect(times).toBeLessThan(4);
  }
});

test("what several runs share is stored once", async () => {
  const run = await growingRun(2);
  const pool = new Pool();
  packRun(shorten(run), pool);
  const once = pool.values.length;
  packRun(shorten(viaJson(run)), pool);
  expect(once).toBeGreaterThan(0);
  expect(pool.values).toHaveLength(once);
});
