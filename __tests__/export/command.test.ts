import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "@jest/globals";
import { CLI, cli } from "../support/cli.js";
import { scratch } from "../support/scratch.js";
import { receiver } from "./receiver.js";
import { manyRuns, runLines, traceWith } from "./samples.js";

test("a second export stands back, and after kill -9 the next one sends the rest", async () => {
  let reached;
  const midway = new Promise((resolve) => (reached = resolve));
  const backEnd = await receiver((_, number) => (number === 2 ? new Promise(reached) : undefined));
  const args = ["export", traceWith(manyRuns(600)), "--endpoint", backEnd.url];
  const first = spawn(process.execPath, [CLI, ...args], { cwd: scratch(), env: {}, stdio: "ignore" });
  await midway;
  expect(await cli(args)).toMatchObject({ code: 1, stderr: expect.stringContaining("Another export") });
  first.kill("SIGKILL");
  await once(first, "exit");
  const { code, stdout } = await cli([...args, "--json"]);
  expect([code, JSON.parse(stdout)]).toMatchObject([0, { already_sent: 256, runs: 344 }]);
  expect([backEnd.spans.length, new Set(backEnd.spans.map(({ id }) => id)).size]).toEqual([1200, 1200]);
}, 30_000);

test("before the first run there is nothing to send, which is no failure", async () => {
  const { url } = await receiver();
  expect(await cli(["export", "--endpoint", url], { cwd: scratch() })).toMatchObject({
    code: 0,
    stdout: `Sent 0 runs (0 spans) to ${url}/v1/traces.\n`,
  });
});

test("a run's id in place of a trace gets the same hint as in the other commands", async () => {
  const refused = await cli(["export", "3f2a", "--endpoint", (await receiver()).url], { cwd: scratch() });
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("--run 3f2a") });
});

test("the advice after a 401 is not itself redacted", async () => {
  const { url } = await receiver(() => ({ status: 401 }));
  const { code, stderr } = await cli(["export", traceWith(runLines()), "--endpoint", url]);
  expect([code, stderr]).toEqual([1, expect.stringContaining("OTEL_EXPORTER_OTLP_HEADERS")]);
  expect(stderr).not.toContain("[redacted]");
});

test("without the OpenTelemetry packages it gives the command that installs them", async () => {
  const folder = scratch({
    "hooks.mjs": `export const resolve = (name, context, next) => next(name.replace("@opentelemetry/", "@absent/"), context);`,
    "hide.mjs": `import { register } from "node:module"; register("./hooks.mjs", import.meta.url);`,
  });
  const args = ["export", traceWith(runLines()), "--endpoint", (await receiver()).url];
  const { code, stderr } = await cli(args, { cwd: folder, env: { NODE_OPTIONS: "--import ./hide.mjs" } });
  expect(code).toBe(2);
  expect(stderr).toContain("\nnpm i @opentelemetry/api@1.9 @opentelemetry/otlp-transformer@0.223\n");
});
