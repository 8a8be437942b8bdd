import { once } from "node:events";
import { inspect } from "node:util";
import { describe, expect, jest, test } from "@jest/globals";
import { AgentExecutor, createReactAgent } from "@langchain/classic/agents";
import { HumanMessage } from "@langchain/core/messages";
import { PromptTemplate } from "@langchain/core/prompts";
import { DynamicTool } from "@langchain/core/tools";
import { createAgent } from "langchain";
import { z } from "zod";
import { buildLlm } from "../../../src/langchain/model/build-llm.js";
import { call, chunk, rawGateway, reply, send, sse } from "../../support/raw-gateway.js";
import { setEnv } from "../../support/set-env.js";

const KEY = "words-that-are-the-key";
const keyed = { api_key_env: "TEST_KEY" };
const hello = (response, request) => reply(response, request, { content: "hello" });

describe("the key", () => {
  test("is demanded by name, whatever OPENAI_API_KEY holds", async () => {
    setEnv({ OPENAI_API_KEY: "sk-other" });
    const { config, seen } = await rawGateway(hello, keyed);
    expect(() => buildLlm("a", { config })).toThrow(
      expect.objectContaining({ code: "missing_key", kind: "input", problem: expect.stringContaining("TEST_KEY") }),
    );
    expect(seen).toEqual([]);
  });

  test.each([`${KEY}\n`, `"${KEY}"\r\n`, `Bearer ${KEY}`])("works when saved as %j", async (value) => {
    setEnv({ TEST_KEY: value });
    const { config, seen } = await rawGateway(hello, keyed);
    await buildLlm("a", { config }).invoke("hi");
    expect(seen[0]?.headers.authorization).toBe(`Bearer ${KEY}`);
  });

  test.each(["你的密钥", "sk-a b", "<your key>", "YOUR_API_KEY"])("%j is not a key", async (value) => {
    setEnv({ TEST_KEY: value });
    const { config } = await rawGateway(hello, keyed);
    expect(() => buildLlm("a", { config })).toThrow("The value of TEST_KEY is not a key");
  });

  test("is out of reach of inspection and of callbacks", async () => {
    setEnv({ TEST_KEY: KEY });
    const model = buildLlm("a", await rawGateway(hello, keyed));
    const handleChatModelStart = jest.fn();
    await model.invoke("hi", { callbacks: [{ handleChatModelStart }] });
    const shown =
      inspect([model, handleChatModelStart.mock.calls], { depth: 8, showHidden: true }) + JSON.stringify(model);
    expect(shown).toContain("scripted-a");
    expect(shown).not.toContain(KEY);
  });
});

test("OpenAI's and LangSmith's variables change nothing, and a codex id still gets chat completions", async () => {
  const other = await rawGateway(hello);
  setEnv({
    OPENAI_API_KEY: "leak",
    OPENAI_ORG_ID: "leak",
    OPENAI_CUSTOM_HEADERS: "x: leak",
    OPENAI_BASE_URL: other.url,
    LANGSMITH_GATEWAY: other.url,
  });
  const { config, seen } = await rawGateway(hello);
  await buildLlm("codex", { config }).invoke("hi");
  expect(seen[0]?.url).toBe("/v1/chat/completions");
  expect(JSON.stringify(seen[0]?.headers)).not.toMatch(/leak|authorization/);
  expect(other.seen).toEqual([]);
});

test("the body holds what was set and nothing else", async () => {
  const { config, seen } = await rawGateway(hello);
  await buildLlm("a", { config, temperature: 0, maxTokens: 9, extraBody: { top_k: 3 } })
    .bindTools([])
    .invoke("hi", { seed: 1 });
  expect(seen[0]?.body).toEqual({
    model: "scripted-a",
    temperature: 0,
    max_tokens: 9,
    top_k: 3,
    seed: 1,
    messages: [{ role: "user", content: "hi" }],
  });
});

test("an image goes out in OpenAI's form", async () => {
  const { config, seen } = await rawGateway(hello);
  await buildLlm("a", { config }).invoke([
    new HumanMessage({ contentBlocks: [{ type: "image", data: "AAAA", mimeType: "image/png" }] }),
  ]);
  expect(seen[0]?.body.messages[0].content).toEqual([
    { type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } },
  ]);
}, 30_000);

test("streaming and counting tokens try no other host", async () => {
  const fetch = jest.spyOn(globalThis, "fetch").mockRejectedValue(new Error("unreachable"));
  const { config, seen } = await rawGateway(hello);
  const model = buildLlm("a", { config, streaming: true });
  const tokens: string[] = [];
  const message = await model.invoke("hi", {
    callbacks: [{ awaitHandlers: true, handleLLMNewToken: (token) => void tokens.push(token) }],
  });
  expect([message.content, tokens.join(""), message.usage_metadata, seen[0]?.body.stream]).toEqual([
    "hello",
    "hello",
    undefined,
    true,
  ]);
  expect(await model.getNumTokens("北京 is big")).toBe(4);
  expect(fetch).not.toHaveBeenCalled();
  fetch.mockRestore();
});

test("a reader that leaves a stream closes the connection", async () => {
  let closed: Promise<unknown> | undefined;
  const { config } = await rawGateway((response) => {
    closed = once(response, "close");
    const timer = setInterval(() => response.write(sse(chunk({ content: "a" }))), 5);
    response.on("close", () => clearInterval(timer));
  });
  for await (const _ of await buildLlm("a", { config }).stream("hi")) break;
  await expect(closed).resolves.toEqual([]);
});

test("a failed call falls back, and a batch keeps its order", async () => {
  const { config } = await rawGateway((response, request) =>
    request.body.model === "scripted-a" ? send(response, 402, "") : reply(response, request, request.body.messages[0]),
  );
  const replies = await buildLlm("a", { config })
    .withFallbacks([buildLlm("b", { config })])
    .batch(["1", "2"]);
  expect(replies.map(({ content }) => content)).toEqual(["1", "2"]);
});

describe("structured output", () => {
  const schema = z.object({ city: z.string() });
  const answer = (response, request) => {
    const name = request.body.tools?.[0].function.name;
    reply(response, request, name ? { tool_calls: [call(name, '{"city":"北京"}')] } : { content: '{"city":"北京"}' });
  };

  test.each([undefined, "jsonSchema", "jsonMode"])("works by method %s", async (method) => {
    const { config, seen } = await rawGateway(answer);
    expect(await buildLlm("a", { config }).withStructuredOutput(schema, { method }).invoke("hi")).toEqual({
      city: "北京",
    });
    expect(seen[0]?.body).toHaveProperty(method ? "response_format" : "tool_choice");
  });

  test("works as an agent's responseFormat", async () => {
    const { config, seen } = await rawGateway(answer);
    const agent = createAgent({ model: buildLlm("a", { config }), responseFormat: schema });
    expect((await agent.invoke({ messages: "hi" })).structuredResponse).toEqual({ city: "北京" });
    expect(seen[0]?.body.tool_choice).toBe("required");
  });
});

test("a classic ReAct executor's stop sequence is sent", async () => {
  const { config, seen } = await rawGateway((response, request, count) =>
    reply(response, request, { content: count === 1 ? "Action: look\nAction Input: x" : "Final Answer: done" }),
  );
  const tools = [new DynamicTool({ name: "look", description: "Looks.", func: async () => "seen" })];
  const prompt = PromptTemplate.fromTemplate("{tools} {tool_names} {input} {agent_scratchpad}");
  const agent = await createReactAgent({ llm: buildLlm("a", { config }), tools, prompt });
  expect((await new AgentExecutor({ agent, tools }).invoke({ input: "hi" })).output).toBe("done");
  expect(seen[0]?.body.stop).toEqual(["\nObservation:"]);
});
