import { expect, test } from "@jest/globals";
import { call, inTurn, traced } from "../../support/traced.js";

const payloads = (events, name) =>
  events()
    .filter(({ event }) => event === name)
    .map(({ payload }) => payload);

test("each retry is an event in the trace", async () => {
  const headers = { "retry-after": "0" };
  const { model, callbacks, events } = await traced(
    inTurn({ status: 429, body: "", headers }, { status: 502, body: "", headers }, "fine"),
  );
  await model.invoke("hi", { callbacks });
  expect(payloads(events, "llm_retry")).toMatchObject([
    { attempt: 1, error: { code: "rate_limit" } },
    { attempt: 2, error: { code: "server_error" } },
  ]);
});

test.each([
  [{ error: { message: `no balance for sk-${"a1B2".repeat(12)}` } }, "no_balance", "no balance for"],
  [{ choices: [] }, "no_choices", '{"choices":[]}'],
])("a 200 with %j is recorded as a failed call, with a redacted excerpt", async (body, code, words) => {
  const { model, callbacks, events, text } = await traced(() => ({ status: 200, body }));
  await expect(model.invoke("hi", { callbacks })).rejects.toThrow(words);
  expect(payloads(events, "llm_error")).toMatchObject([{ error: { code, message: expect.stringContaining(words) } }]);
  expect(text()).not.toContain("a1B2a1B2");
});

test("the raw text of malformed arguments is recorded, with the reasoning and the usage", async () => {
  const { model, callbacks, events } = await traced(() => ({ reasoning: "hm", calls: [call("read", '{"path": "a')] }));
  await expect(model.invoke("hi", { callbacks })).rejects.toMatchObject({ code: "malformed_tool_call" });
  expect(payloads(events, "llm_error")).toMatchObject([
    {
      reasoning: "hm",
      usage: { input_tokens: expect.any(Number) },
      tool_calls: [{ function: { arguments: '{"path": "a' } }],
    },
  ]);
});
