import { expect, test } from "@jest/globals";
import { runTask } from "../../../src/langchain/agent/run-task.js";
import { startScriptedGateway } from "../../../src/testing/scripted-gateway.js";
import { act, textAgent } from "../../support/text-agent.js";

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
