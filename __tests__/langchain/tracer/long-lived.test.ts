import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { RunnableLambda } from "@langchain/core/runnables";
import { DecisionTracer } from "../../../src/handler.js";
import { loadRuns } from "../../../src/read/read-runs.js";
import { scratch } from "../../support/scratch.js";
import { keyTool, traced } from "../../support/traced.js";

const echo = RunnableLambda.from((text) => text);
const lookup = keyTool("lookup", (key) => key);

async function otherRuns(count, callbacks) {
  for (let run = 0; run < count; run++) await echo.invoke("other", { callbacks });
}

test.each([
  [100, 1],
  [200, 0],
])("a call that comes %i runs after its own has ended adds %i steps to it", async (count, steps) => {
  const { callbacks, runs } = await traced(() => "");
  let later;
  const first = RunnableLambda.from((_, config) => {
    later = () => lookup.invoke({ key: "a" }, { callbacks: config.callbacks });
  });
  await first.invoke("first", { callbacks });
  await otherRuns(count, callbacks);
  await later();
  const all = await runs();
  expect(all.find(({ task }) => task === "first").steps).toHaveLength(steps);
  expect(all.flatMap((run) => run.steps)).toMatchObject([{ tool: "lookup", output: "a" }]);
});

test("a run that stays open while many others pass is recorded whole, and once by two tracers", async () => {
  const { tracer, config, runs } = await traced(() => "");
  const outside = Promise.resolve().then(() => otherRuns(300, [tracer]));
  const slow = keyTool("slow", () => outside.then(() => "done"));
  const chain = RunnableLambda.from(async (_, given) => {
    await slow.invoke({ key: "a" }, given);
    return lookup.invoke({ key: "b" }, given);
  });
  await chain.invoke("slow", { callbacks: [tracer, new DecisionTracer({ config })] });
  expect((await runs()).filter(({ task }) => task === "slow")).toMatchObject([
    { status: "ok", lost_events: 0, steps: [{ output: "done" }, { output: "b" }] },
  ]);
});

test("a tracer made after the settings file has changed follows the change", async () => {
  const folder = scratch();
  const [config, traceFile] = [join(folder, "settings.toml"), join(folder, "trace.jsonl")];
  for (const include of ["true ", "false", "true "]) {
    writeFileSync(config, `[tracing]\ninclude_prompts = ${include}\n`);
    await echo.invoke("Hello", { callbacks: [new DecisionTracer({ config, traceFile })] });
  }
  expect((await loadRuns(traceFile)).map(({ task }) => task)).toEqual(["Hello", "[omitted]", "Hello"]);
});
