import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { loadRuns } from "../src/read/read-runs.js";
import { exampleModels, startScriptedGateway } from "../src/testing/index.js";
import { node, PROJECT } from "./support/node-script.js";
import { scratch } from "./support/scratch.js";

const FILE = "config/agent_settings.toml";
const SHIPPED = readFileSync(join(PROJECT, FILE), "utf8");
const example = (name, folder, env = {}) => node([join(PROJECT, "examples", `${name}.mjs`)], env, folder);

test.each([
  ["own-agent", /customer is null at src\/OrderService.java:9/],
  ["default-model", /The default model is claude-sonnet-4-20250514/],
  ["null-pointer", /customers.findOrNull/],
  ["choose-database", /Use PostgreSQL/],
  [
    "each-model",
    /thorough: list_directory > read_file > read_file\n.*PostgreSQL.*\n.*hasty.*\n.*MongoDB.*\n.*guesser: no tools/,
  ],
])("%s runs without a key, says that the model is scripted, and is traced", async (name, expected) => {
  const folder = scratch({ [FILE]: SHIPPED });
  const { code, stdout, stderr } = await example(name, folder);
  expect([code, stderr]).toEqual([0, expect.stringContaining("scripted models")]);
  expect(stdout).toMatch(expected);
  expect((await loadRuns(join(folder, "logs")))[0]).toMatchObject({ status: "ok", scripted: true });
});

test("with a key, an example goes to the configured gateway", async () => {
  const apiKey = "example-key-0123456789";
  const gateway = await startScriptedGateway({
    apiKey,
    models: { "claude-sonnet-4-20250514": exampleModels["scripted-hasty"] },
  });
  const folder = scratch({ [FILE]: SHIPPED.replace("https://taotoken.net/api", gateway.url) });
  const { stdout, stderr } = await example("choose-database", folder, { TAOTOKEN_API_KEY: apiKey });
  await gateway.close();
  expect([stdout, stderr, gateway.requests.length]).toEqual([expect.stringContaining("Use MongoDB"), "", 3]);
});
