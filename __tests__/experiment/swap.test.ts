import { expect, test } from "@jest/globals";
import { swapModels } from "../../src/experiment/swap.js";
import { buildAgent } from "../../src/langchain/agent/build-agent.js";
import { call, keyTool, traced } from "../support/traced.js";

const reads = (looks) => (request) =>
  looks(request) && request.messages.length === 2 ? { calls: [call("lookup", { key: "a" })] } : "Done.";
const byPrompt = reads(({ messages }) => messages[0].content.includes("Look first"));
function alternating() {
  let calls = 0;
  return reads(({ messages }) => messages.length === 2 && calls++ % 2 === 0);
}
const coin = alternating();

test.each([
  ["model", reads(() => true), reads(() => false), "Look first."],
  ["model", reads(() => true), reads(() => false), "Just answer."],
  ["context", byPrompt, byPrompt, "Just answer."],
  ["both", byPrompt, reads(() => false), "Just answer."],
  ["chance", coin, coin, "Look first."],
])("a difference that follows %s gets that verdict", async (verdict, a, b, secondPrompt) => {
  const { config, runs } = await traced({ "scripted-a": a, "scripted-b": b });
  const tools = [keyTool("lookup", String)];
  await buildAgent("scripted-a", { config, tools, systemPrompt: "Look first." }).invoke({ messages: "Go." });
  await buildAgent("scripted-b", { config, tools, systemPrompt: secondPrompt }).invoke({ messages: "Go." });
  const [first, second] = await runs();
  const result = await swapModels(first, second, { config, concurrency: 1 });
  expect(result).toMatchObject({
    verdict,
    sides: [
      { step: 1, model: "scripted-a" },
      { step: 1, action: 'answered "Done."' },
    ],
  });
  expect(result.cells).toHaveLength(secondPrompt === "Look first." ? 2 : 4);
});
