import type { RunNote } from "./run.js";

const ATTACH = "Pass the tracer when you invoke the agent: agent.invoke(input, { callbacks: [tracer] }).";

export const MODEL_ONLY: RunNote = {
  code: "partial",
  text: `This trace is partial: the tracer saw one part of the agent, as it does when attached to a model or a tool. ${ATTACH}`,
};

export const EXECUTOR_ONLY: RunNote = {
  code: "partial",
  text: `This trace is partial: no model or tool events were recorded. A handler given to the executor's constructor sees only the executor's own events. ${ATTACH}`,
};
