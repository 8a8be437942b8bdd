import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { runTask } from "../../src/index.js";
import { matchers, startScriptedGateway } from "../../src/testing/index.js";
import { scratch } from "../support/scratch.js";

expect.extend(matchers);

const root = scratch({ "a.md": "8080" });
const read = { tool: "read_file", arguments: { path: "a.md" } };
const list = { tool: "list_directory", arguments: { path: "." } };
const gateway = await startScriptedGateway({
  models: {
    scripted: ({ messages }) => (messages.length > 2 ? "8080" : { calls: [read, list] }),
    "scripted-guesser": () => "80",
  },
});
const config = gateway.settings({ tracing: { enabled: false } });
const run = await runTask("Which port?", { config, root });
const guess = await runTask("Which port?", { config, root, model: "scripted-guesser" });
await gateway.close();

test("a tool sequence is exact, but for the order of parallel calls", () => {
  expect(run).toHaveToolSequence(["read_file", "list_directory"]);
  expect(run).toHaveToolSequence(["list_directory", "read_file"]);
  expect(run).not.toHaveToolSequence(["read_file"]);
  expect(() => expect(guess).toHaveToolSequence(["read_file"])).toThrow("The tools called were: none.");
});

test("arguments match by value, pattern or asymmetric matcher", () => {
  for (const path of ["a.md", /\.md$/, expect.any(String)]) expect(run).toHaveCalledTool("read_file", { path });
  expect(run).not.toHaveCalledTool("read_file", { path: /\.txt$/ });
  expect(() => expect(run).not.toHaveCalledTool("read_file")).toThrow("Did not expect a call of read_file");
  expect(() => expect({ messages: [] }).not.toHaveCalledTool("read_file")).toThrow("is not a run");
});

test("a baseline must exist, and a failure shows the divergence and the harness", () => {
  const file = join(root, "port.baseline.json");
  expect(() => expect(run).not.toMatchBaseline(file, { update: true })).toThrow("There is no baseline");
  expect(run).toMatchBaseline(file, { update: true });
  expect(run).toMatchBaseline(file, { update: false });
  expect(guess).not.toMatchBaseline(file);
  expect(() => expect(guess).toMatchBaseline(file, { update: false })).toThrow(
    /at turn 1.*model changed:\n- scripted\n\+ scripted-guesser/s,
  );
});
