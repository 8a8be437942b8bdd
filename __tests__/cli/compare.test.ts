import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "@jest/globals";
import { cli } from "../support/cli.js";
import { scratch } from "../support/scratch.js";
import { traced } from "../support/traced.js";

test("a matrix runs with bounded concurrency, and one model's failure leaves the others' results", async () => {
  const load = { now: 0, most: 0 };
  const slow = async () => {
    load.most = Math.max(load.most, ++load.now);
    // The first call waits for company, however slow the machine is.
    while (load.most < 2) await sleep(5);
    await sleep(30);
    load.now--;
    return "Hello.";
  };
  const { gateway } = await traced({ "scripted-a": slow });
  const settings = `[api]\nbase_url = "${gateway.url}"\n[models.candidates]\na = "scripted-a"\ngone = "scripted-gone"\nold = "scripted-gone"\nlocked = { id = "x", api_key_env = "UNSET_KEY" }`;
  const cwd = scratch({ "config/agent_settings.toml": settings });
  const { code, stdout, stderr } = await cli(
    ["run", "Hi", "--model", "a，gone, locked", "--repeat", "5", "--concurrency", "2", "--json"],
    { cwd },
  );
  expect([code, load.most]).toEqual([1, 2]);
  expect(stderr).toMatch(/10\/15.*scripted-gone.*UNSET_KEY/s);
  const made = JSON.parse(stdout);
  expect(made).toMatchObject({
    models: [
      { model: "scripted-a", runs: 5, errors: 0 },
      { model: "scripted-gone", errors: 5 },
    ],
    tasks: [{ distinct_paths: 1, first_divergence: null }],
    failures: [{ model: "locked" }],
  });
  const read = JSON.parse((await cli(["compare", "--model", "scripted-a", "--json"], { cwd })).stdout);
  expect(JSON.parse((await cli(["list", "--model", "old", "--json"], { cwd })).stdout)).toHaveLength(5);
  expect(read.models).toEqual(made.models.slice(0, 1));
});

test("the demo shows three models diverging, and --swap says that it follows the model", async () => {
  const cwd = scratch();
  expect((await cli(["demo"], { cwd })).stdout).toMatch(
    /on 3 models.*first diverge at turn 1.*answered without reading anything/s,
  );
  const { stdout } = await cli(["compare", "logs/demo_trace.jsonl", "--swap"], { cwd });
  expect(stdout).toMatch(/follows the model.*decision-tracer why logs\/demo_trace.jsonl --run \w+ --step 1\n$/s);
});

test("many runs at once raise no warning", async () => {
  let waiting = 0;
  const together = async () => {
    waiting++;
    while (waiting < 12) await sleep(5);
    return "Hello.";
  };
  const { gateway } = await traced(together);
  const cwd = scratch({
    "config/agent_settings.toml": `[api]\nbase_url = "${gateway.url}"\n[models]\ndefault = "scripted"`,
  });
  const { code, stderr } = await cli(["run", "Hi", "--repeat", "12", "--concurrency", "12"], { cwd });
  expect(code).toBe(0);
  expect(stderr).not.toContain("Warning");
});
