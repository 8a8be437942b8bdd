// Add the tracer to an agent that you already have.
import { buildLlm, createFileTools, DecisionTracer, REASON_INSTRUCTION } from "decision-tracer";
import { createAgent } from "langchain";
import { exampleSettings, workspace } from "./settings.mjs";

const { config, close } = await exampleSettings();
const agent = createAgent({
  model: buildLlm("default", { config }),
  tools: createFileTools({ root: workspace }),
  systemPrompt: REASON_INSTRUCTION,
});

const tracer = new DecisionTracer({ config });
const { messages } = await agent.invoke({ messages: "Read logs/error.log. What failed?" }, { callbacks: [tracer] });

console.log(messages.at(-1).text);
console.log("\nSee why with: npx decision-tracer explain");
await close();
