import { expect, test } from "@jest/globals";
import { Command, MessagesAnnotation, Send, StateGraph } from "@langchain/langgraph";
import { createAgent } from "langchain";
import { call, inTurn, keyTool, toolSteps, traced } from "../../support/traced.js";

const note = { role: "user", content: "PROMPT-MARK" };

test.each([
  [
    "a plain tool message",
    (id) => ({ update: { messages: [{ role: "tool", content: "Saved.", tool_call_id: id }, note] } }),
    "Saved.",
  ],
  [
    "a handoff with state",
    () => ({ graph: Command.PARENT, goto: [new Send("next", { messages: [note] })] }),
    '{"goto":["next"]}',
  ],
])("a tool's Command with %s is recorded without the state it carries", async (_, fields, output) => {
  const script = inTurn({ calls: [call("move", { key: "a" })] }, "Done.");
  const { model, callbacks, run, text } = await traced(script, { includePrompts: false });
  const tools = [keyTool("move", (_, { toolCall }) => new Command(fields(toolCall.id)))];
  const graph = new StateGraph(MessagesAnnotation)
    .addNode("first", createAgent({ model, tools }).graph, { ends: ["next"] })
    .addNode("next", () => ({}))
    .addEdge("__start__", "first");
  await graph.compile().invoke({ messages: "Go." }, { callbacks });
  expect(toolSteps(await run())).toMatchObject([{ output, error: null }]);
  expect(text()).not.toContain("PROMPT-MARK");
});

test("each call of 80 parallel branches is joined to its own decision", async () => {
  const keys = Array.from({ length: 80 }, (_, index) => `k${index}`);
  const { model, callbacks, run } = await traced(({ messages }) => ({
    calls: [call("lookup", { key: messages[0].content })],
  }));
  const lookup = keyTool("lookup", (key) => key);
  const graph = new StateGraph(MessagesAnnotation)
    .addNode("decide", async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
    .addNode("act", async ({ messages }) => {
      for (const { tool_calls } of messages) await lookup.invoke(tool_calls[0]);
      return {};
    })
    .addConditionalEdges("__start__", () => keys.map((key) => new Send("decide", { messages: [key] })))
    .addEdge("decide", "act");
  await graph.compile().invoke({ messages: [] }, { callbacks });
  const recorded = await run();
  const asked = toolSteps(recorded).map((step) => recorded.steps[step.decision_step - 1]?.calls[0].arguments.key);
  expect(asked).toEqual(keys);
});
