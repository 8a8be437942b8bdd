import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { ReplyReader } from "../../../src/gateway/reply/reply-reader.js";
import { call, chunk, completion, sse } from "../../support/raw-gateway.js";

const model = { id: "m", base_url: "http://gw.test", api_key_env: "KEY", timeout_seconds: 1 };
const target = { model, apiKey: null, url: new URL("http://gw.test/v1/chat/completions") };

function read(body, { cuts = [] as number[], ...options } = {}) {
  const bytes = body instanceof Uint8Array ? body : Buffer.from(typeof body === "string" ? body : JSON.stringify(body));
  const reader = new ReplyReader({ target, status: 200, ...options });
  const ends = [...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  for (const [index, end] of ends.entries()) reader.push(bytes.subarray(ends[index - 1] ?? 0, end));
  return reader.end();
}
const stream = (...deltas) => sse(...deltas.map((delta) => chunk(delta)), chunk({}, "stop"), "[DONE]");
const callsOf = (body) => read(body).reply.tool_calls.map(({ function: f }) => `${f.name} ${f.arguments}`);

describe("however the bytes are split", () => {
  const words = fc.array(fc.string({ unit: "grapheme", minLength: 1 }), { minLength: 1, maxLength: 5 });
  const cuts = fc.array(fc.nat(), { maxLength: 60 });

  test("a stream and a whole body give the text, reasoning and arguments that were sent", () => {
    const property = fc.property(
      words,
      words,
      cuts,
      fc.constantFrom("\n", "\r\n", "\r"),
      (texts, thoughts, cuts, eol) => {
        const args = JSON.stringify({ texts });
        const streamed = stream(
          ...thoughts.map((reasoning) => ({ reasoning })),
          ...texts.map((content) => ({ content })),
          { tool_calls: [call("t", "", { index: 1 })] },
          ...[...args].map((piece) => ({ tool_calls: [{ index: 1, function: { arguments: piece } }] })),
        );
        let heard = "";
        const onDelta = (delta) => {
          heard += delta.text;
        };
        const result = read(`\ufeff: hello\n\n${streamed}`.replaceAll("\n", eol), { cuts, onDelta });
        const message = { content: texts.join(""), reasoning: thoughts.join(""), tool_calls: [call("t", args)] };
        expect(result).toEqual(read(completion(message), { cuts }));
        expect(result).toMatchObject({ error: null, reply: { text: message.content, tool_calls: message.tool_calls } });
        expect(heard).toBe(message.reasoning + message.content);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 100 });
  });

  test("no stream that stops before its finish reason is a success", () => {
    const whole = stream(
      { content: "北京" },
      { tool_calls: [call("t", "", { index: 0 })] },
      { tool_calls: [call("", "{}", { index: 0 })] },
    );
    for (let end = 0; end < whole.indexOf('"stop"'); end++) expect(read(whole.slice(0, end)).error).not.toBeNull();
  });

  test("nothing makes the reader throw", () => {
    const names = ["content", "tool_calls", "function_call", "reasoning", "reasoning_details", "thinking_blocks"];
    const message = fc.dictionary(fc.constantFrom(...names), fc.jsonValue());
    const body = fc.oneof(
      fc.uint8Array(),
      fc.json(),
      message.map((m) => completion(m)),
      message.map((m) => stream(m, m)),
    );
    const property = fc.property(body, cuts, (body, cuts) => {
      const { reply, error } = read(body, { cuts });
      expect(error?.fix ?? reply?.text).toEqual(expect.any(String));
    });
    fc.assert(property, { seed: 2, numRuns: 300 });
  });
});

describe("reasoning", () => {
  const details = [{ type: "reasoning.text", text: "想", index: 0 }];
  test.each([
    ["reasoning_content", { reasoning_content: "想", reasoning: "想" }],
    ["reasoning", { reasoning: "想", reasoning_details: details }],
    ["reasoning_details", { reasoning_content: "", reasoning_details: details }],
    ["thinking_blocks", { thinking_blocks: [{ type: "thinking", thinking: "想" }] }],
    ["thinking", { content: [{ type: "thinking", thinking: [{ type: "text", text: "想" }] }] }],
  ])("in %s is read once, with its source", (field, message) => {
    expect(read(completion(message)).reply).toMatchObject({ text: "", reasoning: { text: "想", field } });
    expect(read(stream(message, message)).reply?.reasoning).toEqual({ text: "想想", field });
  });

  test("in think tags stays in the text", () => {
    expect(read(completion({ content: "<think>a</think>b" })).reply).toMatchObject({
      text: "<think>a</think>b",
      reasoning: null,
    });
  });

  test("streamed in pieces is put back into signed blocks", () => {
    const piece = (fields) => ({ reasoning_details: [{ type: "reasoning.text", index: 0, ...fields }] });
    const sealed = { type: "reasoning.encrypted", data: "zz", index: 0 };
    const { reply } = read(
      stream(piece({ text: "a", signature: "" }), piece({ text: "b" }), piece({ signature: "s" }), {
        reasoning_details: [sealed],
      }),
    );
    expect(reply?.echo).toEqual({
      reasoning_details: [{ type: "reasoning.text", index: 0, text: "ab", signature: "s" }, sealed],
    });
  });
});

describe("tool calls", () => {
  const pieces = (...all) => stream(...all.map((piece) => ({ tool_calls: [piece] })));
  const more = (index, text) => ({ index, function: { arguments: text } });
  test.each([
    [
      "interleaved",
      pieces(call("a", "{", { index: 1 }), call("b", "{", { index: 2 }), more(1, "}"), more(2, "}")),
      ["a {}", "b {}"],
    ],
    [
      "under one index",
      pieces(call("a", "{}", { index: 0 }), call("a", '{"x":1}', { index: 0, id: "2" })),
      ["a {}", 'a {"x":1}'],
    ],
    [
      "without index or id",
      pieces(call("a", '{"x":1}', { id: "" }), call("a", '{"x":2}', { id: "" })),
      ['a {"x":1}', 'a {"x":2}'],
    ],
    [
      "with the name in every piece",
      pieces(call("a", '{"x"', { index: 0 }), call("a", ":1}", { index: 0 })),
      ['a {"x":1}'],
    ],
    ["opened with a placeholder", pieces(call("a", "{}", { index: 0 }), more(0, '{"x":1}')), ['a {"x":1}']],
    ["with an object for arguments", completion({ tool_calls: [call("a", { x: 1 })] }), ['a {"x":1}']],
    ["as a function_call", completion({ function_call: { name: "a", arguments: "{}" } }), ["a {}"]],
  ])("are read %s", (_, body, calls) => expect(callsOf(body)).toEqual(calls));
});

test.each([
  [{ prompt_tokens: 100, completion_tokens: 5, prompt_tokens_details: { cached_tokens: 64 } }, [100, 5, 64, null]],
  [{ prompt_tokens: 100, completion_tokens: 5, prompt_cache_hit_tokens: 64 }, [100, 5, 64, null]],
  [{ input_tokens: 36, output_tokens: 5, cache_read_input_tokens: 64 }, [100, 5, 64, null]],
  [{ prompt_tokens: 100, completion_tokens: 5, cache_read_input_tokens: 64 }, [100, 5, 64, null]],
  [{ prompt_tokens: 9, completion_tokens: 5, completion_tokens_details: { reasoning_tokens: 0 } }, [9, 5, null, 0]],
  [{ prompt_tokens: 0, completion_tokens: 0 }, null],
])("usage %j is %j", (usage, counts) => {
  const found = read(completion({ content: "x" }, "stop", { usage })).reply?.usage;
  expect(found && Object.values(found)).toEqual(counts);
});

test.each([
  ["malformed_tool_call", "half a call", completion({ tool_calls: [call("t", '{"path": "a')] }, "tool_calls")],
  ["malformed_tool_call", "a list for arguments", completion({ tool_calls: [call("t", "[1]")] }, "tool_calls")],
  ["malformed_tool_call", "a promised call that is missing", completion({ content: "" }, "tool_calls")],
  ["reply_cut_off", "a call cut after its name", completion({ tool_calls: [call("t", "")] }, "length")],
  ["reply_cut_off", "only reasoning", completion({ reasoning_content: "hm" }, "length")],
  ["reply_cut_off", "an open think tag", completion({ content: "<think>hm" }, "length")],
  ["content_filtered", "a filtered reply", completion({ content: null }, "content_filter")],
  ["empty_reply", "an empty message", completion({}, null)],
  ["incomplete_reply", "an error for a finish reason", completion({ content: "so" }, "error")],
  ["incomplete_reply", "half a call before [DONE]", sse(chunk({ tool_calls: [call("t", '{"a')] }), "[DONE]")],
  ["incomplete_reply", "a damaged chunk", sse(chunk({ content: "a" }), '{"choices":[{"del', chunk({}, "stop"))],
  ["no_balance", "an error in a stream", sse(chunk({ content: "a" }), { error: { message: "余额不足" } })],
  ["no_balance", "a bare error line", `${sse(chunk({ content: "a" }))}{"error":"no balance"}\n`],
  ["no_choices", "only [DONE]", sse("[DONE]")],
  ["no_choices", "no body", ""],
  ["bad_reply", "plain text", "OK"],
])("%s: %s", (code, _, body) => expect(read(body).error).toMatchObject({ code, kind: "run" }));

test.each([
  ["text cut by the token limit", completion({ content: "a" }, "length")],
  ["no finish reason before [DONE]", sse(chunk({ content: "a" }), "[DONE]")],
  ["a finish reason, no [DONE] and no last line end", sse(chunk({ content: "a" }, "stop")).trim()],
  ["single line breaks between events", stream({ content: "a" }).replaceAll("\n\n", "\n")],
  ["the whole message again at the end", sse(chunk({ content: "a" }), completion({ content: "a" }))],
  ["a blank error", completion({ content: "a" }, "stop", { error: { message: "", code: 0 } })],
])("a reply with %s is good", (_, body) => expect(read(body)).toMatchObject({ error: null, reply: { text: "a" } }));

test("a reply past the size limit is refused", () => {
  expect(read(stream({ content: "a".repeat(2000) }), { maxBytes: 1000 }).error?.code).toBe("reply_too_large");
});
