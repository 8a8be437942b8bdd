import { describe, expect, jest, test } from "@jest/globals";
import { MemorySaver } from "@langchain/langgraph";
import { createAgent, tool } from "langchain";
import { z } from "zod";
import { CALL_LINK } from "../../../src/langchain/call-link.js";
import { buildLlm } from "../../../src/langchain/model/build-llm.js";
import { call, chunk, rawGateway, reply, send, sse } from "../../support/raw-gateway.js";

const input = { messages: "hi" };

async function drain(stream) {
  for await (const _ of await stream);
}

const WAYS = {
  invoke: (agent, config) => agent.invoke(input, config),
  'streamMode "messages"': (agent, config) => drain(agent.stream(input, { ...config, streamMode: "messages" })),
  "streamEvents v2": (agent, config) => drain(agent.streamEvents(input, { ...config, version: "v2" })),
  "streamEvents v3": async (agent, config) => (await agent.streamEvents(input, { ...config, version: "v3" })).output,
};

/** Watches calls as the tracer does. */
function watcher() {
  const seen = {
    requests: [] as unknown[],
    retries: [] as unknown[],
    partial: [] as unknown[],
    messages: [] as unknown[],
  };
  const handler = {
    awaitHandlers: true,
    handleChatModelStart(_model, _messages, _id, _parent, { options }) {
      const observer = {
        request: (body) => seen.requests.push(body),
        retry: (retry) => seen.retries.push(retry),
        partialReply: (part) => seen.partial.push(part),
      };
      options[CALL_LINK].observers.push([observer]);
    },
    handleLLMEnd: ({ generations }) => void seen.messages.push(generations[0][0].message),
  };
  return { ...seen, config: { callbacks: [handler], configurable: { thread_id: "t" } } };
}

function agentOn(config, { key = "a", checkpointer = new MemorySaver() } = {}) {
  const ran = jest.fn((_args: unknown) => "noon");
  const tools = [tool((args) => ran(args), { name: "clock", description: "Tells the time.", schema: z.object({}) })];
  return {
    ran,
    checkpointer,
    agent: createAgent({ name: "named", model: buildLlm(key, { config }), tools, checkpointer }),
  };
}

describe.each(Object.entries(WAYS))("through %s", (way, run) => {
  test.each(["", "same"])(
    "the loop works with no role, an index from 1, one completion id and the call id %j",
    async (id) => {
      const { config, seen } = await rawGateway((response, request, count) => {
        if (request.body.messages.some((message) => message.role === "assistant" && "name" in message))
          return send(response, 400, "name");
        const calls = [1, 2].map((index) => call("clock", "", { index, id }));
        reply(response, request, count < 3 ? { content: "Checking.", tool_calls: calls } : { content: "Noon." });
      });
      const { agent, ran } = agentOn(config);
      const watched = watcher();
      await run(agent, watched.config);
      expect(ran.mock.calls).toEqual([[{}], [{}], [{}], [{}]]);
      const history = seen[2]?.body.messages;
      expect(history.map(({ role }) => role).join(" ")).toBe("user assistant tool tool assistant tool tool");
      expect(new Set(history.map(({ tool_call_id }) => tool_call_id).filter(Boolean)).size).toBe(4);
      expect(watched.requests).toEqual(seen.map(({ body }) => body));
      expect(seen[0]?.body.stream).toBe(way === "invoke" ? undefined : true);
    },
  );

  test("reasoning and signatures go back to their own model after a checkpoint, and to no other", async () => {
    const extra_content = { google: { thought_signature: "SIGNED" } };
    const { config, seen } = await rawGateway((response, request, count) => {
      reply(
        response,
        request,
        count === 1
          ? { reasoning_content: "THOUGHT", tool_calls: [call("clock", "{}", { extra_content })] }
          : { content: "Noon." },
      );
    });
    const { agent, checkpointer } = agentOn(config);
    const thread = { configurable: { thread_id: "t" } };
    await run(agent, thread);
    await run(agentOn(config, { checkpointer, key: "b" }).agent, thread);
    await run(agentOn(config, { checkpointer }).agent, thread);
    const turn = {
      role: "assistant",
      content: "",
      reasoning_content: "THOUGHT",
      tool_calls: [call("clock", "{}", { extra_content })],
    };
    expect([seen[1]?.body.messages[1], seen[3]?.body.messages[1]]).toEqual([turn, turn]);
    expect(JSON.stringify(seen[2]?.body)).not.toMatch(/THOUGHT|SIGNED/);
  });

  test("observers see the retry, and the message holds what the gateway reported", async () => {
    const usage = { prompt_tokens: 100, completion_tokens: 5, prompt_tokens_details: { cached_tokens: 64 } };
    const { config } = await rawGateway((response, request, count) =>
      count === 1
        ? send(response, 429, "", { "retry-after": "0" })
        : reply(response, request, { content: "Noon.", reasoning: "hm" }, "stop", { usage }),
    );
    const watched = watcher();
    await run(agentOn(config).agent, watched.config);
    expect(watched).toMatchObject({ requests: [{}], retries: [{ attempt: 1, delayMs: 0 }], partial: [] });
    expect(watched.messages[0]).toMatchObject({
      text: "Noon.",
      response_metadata: { reasoning_field: "reasoning", finish_reason: "stop", model_name: "served" },
      usage_metadata: { input_tokens: 100, output_tokens: 5, input_token_details: { cache_read: 64 } },
      // LangChain builds a v3 message itself, from content blocks alone.
      ...(way.endsWith("v3")
        ? { content: [{ type: "reasoning", reasoning: "hm" }, { type: "text" }] }
        : { additional_kwargs: { reasoning_content: "hm" } }),
    });
    expect(watched.messages[0]).not.toHaveProperty("usage_metadata.output_token_details.reasoning");
  });

  test("malformed arguments fail the run, no call of that reply runs, and observers get the raw text", async () => {
    const tool_calls = [call("clock", "{}", { index: 0 }), call("clock", '{"path": "a', { index: 1 })];
    const { config } = await rawGateway((response, request) => reply(response, request, { tool_calls }, "tool_calls"));
    const { agent, ran } = agentOn(config);
    const watched = watcher();
    await expect(run(agent, watched.config)).rejects.toThrow("not a JSON object");
    expect(ran).not.toHaveBeenCalled();
    expect(watched.partial).toMatchObject([{ tool_calls: [{}, { function: { arguments: '{"path": "a' } }] }]);
  });

  test("a stream that ends in half a call fails the run", async () => {
    const { config } = await rawGateway((response) =>
      send(response, 200, sse(chunk({ tool_calls: [call("clock", "{")] }))),
    );
    const { agent, ran } = agentOn(config);
    await expect(run(agent, watcher().config)).rejects.toThrow("broke off");
    expect(ran).not.toHaveBeenCalled();
  });
});

test("thinking parts go back inside the content", async () => {
  const thinking = { type: "thinking", thinking: [{ type: "text", text: "hm" }] };
  const content = [thinking, { type: "text", text: "4" }];
  const { config, seen } = await rawGateway((response, request) => reply(response, request, { content }));
  const model = buildLlm("a", { config });
  await model.invoke([await model.invoke("2+2"), "sure?"]);
  expect(seen[1]?.body.messages[0]).toEqual({ role: "assistant", content });
});

test("each prompt of one generate call, and each call of a bound model, has observers of its own", async () => {
  const { config } = await rawGateway((response, request) => reply(response, request, { content: "x" }));
  const [together, apart] = [watcher(), watcher()];
  await buildLlm("a", { config }).generate([["1"], ["2"]], together.config);
  await buildLlm("a", { config }).bindTools([]).batch(["1", "2"], apart.config);
  const asked = [{ messages: [{ content: "1" }] }, { messages: [{ content: "2" }] }];
  expect([together.requests, apart.requests]).toMatchObject([asked, asked]);
});
