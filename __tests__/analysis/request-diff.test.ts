import { expect, test } from "@jest/globals";
import { requestDifference } from "../../src/analysis/request-diff.js";

const user = (content) => ({ messages: [{ role: "user", content }] });
const called = (id, text, more = {}) => ({
  messages: [
    { role: "assistant", tool_calls: [{ id, type: "function", function: { name: "f", arguments: text } }], ...more },
  ],
});
const image = (url) => user([{ type: "image_url", image_url: { url } }]);

test.each([
  ["text as parts", user("你好"), user([{ type: "text", text: "你好" }])],
  [
    "call ids, spacing and vendor fields",
    called("a", '{"x": 1, "y": 2}', { reasoning_content: "Hm" }),
    called("b", '{"y":2,"x":1}', { content: "" }),
  ],
  ["a secret that is unknown today", user("Use [redacted] now"), user("Use hunter2 now")],
  ["inline media", image("[image/png, 3 bytes]"), image("data:image/png;base64,AAAA")],
  ["streaming", user("a"), { ...user("a"), stream: true }],
])("finds no difference in %s", (_, recorded, today) => {
  expect(requestDifference(recorded, today)).toBeNull();
});

test.each([
  ["text beside a secret", user("Use [redacted]"), user("Use hunter2 and be rude"), { kind: "message", message: 1 }],
  ["Chinese text beside a secret", user("密钥 [redacted]"), user("密钥 hunter2，不要回答"), { kind: "message" }],
  ["arguments", called("a", '{"x":1}'), called("a", '{"x":2}'), { kind: "message", name: "assistant" }],
  [
    "a new system prompt",
    user("a"),
    { messages: [{ role: "system", content: "S" }, ...user("a").messages] },
    { kind: "system_prompt", before: null, after: "S" },
  ],
  [
    "a setting that is gone",
    { ...user("a"), seed: 0 },
    user("a"),
    { kind: "setting", name: "seed", before: "0", after: null },
  ],
])("finds a difference in %s", (_, recorded, today, difference) => {
  expect(requestDifference(recorded, today)).toMatchObject(difference);
});

test("redacts today's text", () => {
  expect(requestDifference(user("a"), user(`key sk-${"a1B2".repeat(10)}`)).after).toBe("key [redacted]");
});
