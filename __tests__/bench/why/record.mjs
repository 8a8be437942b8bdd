import { rmSync } from "node:fs";
import { createAgent, tool } from "langchain";
import { z } from "zod";
import { buildLlm, DecisionTracer, loadRun } from "../../../dist/index.js";
import { DECISION } from "./plant.mjs";

/** Runs a real agent until it makes the decision. Returns that run, and the requests that it sent. */
export async function record(trial, gateway, traceFile) {
  const { config } = gateway;
  const none = z.object({});
  const agent = createAgent({
    model: buildLlm("default", { config }),
    systemPrompt: "You look after deployments.",
    tools: [
      tool(() => trial.lines.join("\n"), { name: "read_notes", description: "Reads the shift notes.", schema: none }),
      tool(() => "Shipped.", { name: "ship_release", description: "Ships it now.", schema: none, returnDirect: true }),
      tool(() => "Held.", {
        name: DECISION,
        description: "Keeps it back.",
        schema: z.object({ ticket: z.string().optional() }),
        returnDirect: true,
      }),
    ],
  });
  for (;;) {
    const requests = [];
    gateway.serve((request) => {
      requests.push(request);
      return trial.decide(request, "recording");
    });
    rmSync(traceFile, { force: true });
    const tracer = new DecisionTracer({ config, traceFile });
    const { messages } = await agent.invoke({ messages: trial.task }, { callbacks: [tracer] });
    await tracer.close();
    if (messages.at(-1).name === DECISION) return { run: await loadRun(traceFile), requests };
  }
}
