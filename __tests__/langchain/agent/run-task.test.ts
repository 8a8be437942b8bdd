import { expect, test } from "@jest/globals";
import { createAgent } from "langchain";
import { DecisionTracer } from "../../../src/handler.js";
import { buildAgent } from "../../../src/langchain/agent/build-agent.js";
import { runMatrix } from "../../../src/langchain/agent/run-matrix.js";
import { runTask } from "../../../src/langchain/agent/run-task.js";
import { replay } from "../../../src/testing/replay.js";
import { startScriptedGateway } from "../../../src/testing/scripted-gateway.js";
import { act, textAgent } from "../../support/text-agent.js";
import { traced } from "../../support/traced.js";

test("each step of a text agent is reported once", async () => {
  const gateway = await startScriptedGateway({
    models: {
      scripted: ({ messages }) =>
        JSON.stringify(messages).includes("sunny") ? "Final Answer: Go." : act("I look.", "lookup", "sky"),
    },
  });
  const steps: number[] = [];
  await runTask("Go out?", {
    config: gateway.settings({ tracing: { enabled: false } }),
    agent: ({ model }) => textAgent(model, () => "sunny"),
    onStep: ({ step }) => steps.push(step),
  }).finally(gateway.close);
  expect(steps).toEqual([1, 2, 3]);
});

test("runs made at once by an agent with its own tracer on the same file each come back as themselves", async () => {
  let count = 0;
  const { config, file, runs } = await traced(() => `Answer ${count++}`);
  const agent = ({ model }) =>
    createAgent({ model, tools: [] }).withConfig({ callbacks: [new DecisionTracer({ config })] });
  const steps = [];
  const result = await runMatrix("Hello", { config, agent, repeat: 3, onStep: (step) => steps.push(step) });
  expect(result.runs).toMatchObject([0, 1, 2].map((trial) => ({ file, status: "ok", metadata: { trial } })));
  expect(result.runs.map((run) => run.final_output).sort()).toEqual(["Answer 0", "Answer 1", "Answer 2"]);
  expect([steps.length, (await runs()).length]).toEqual([3, 3]);
});

test("an agent that drops its callbacks is an error, and no other run is taken for its own", async () => {
  const { config } = await traced(() => "Hi.");
  const agent = { invoke: (input) => buildAgent("default", { config }).invoke(input) };
  await expect(runTask("Hello", { config, agent })).rejects.toThrow("Pass invoke's second argument");
});

test("the tracing options given to buildAgent hold in runTask and in a live replay", async () => {
  const { config, text } = await traced(() => "It is swordfish-42.");
  const agent = ({ model }) => buildAgent(model, { config, tracing: { secrets: ["swordfish-42"] } });
  const run = await runTask("Which word?", { config, agent });
  const again = await replay(run, { config, agent, from: 1 });
  expect(again.run).toMatchObject({ status: "ok", replay_of: { trace_id: run.trace_id } });
  expect(text()).toContain("It is ");
  expect(text()).not.toContain("swordfish");
});
