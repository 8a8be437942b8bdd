// Serves recorded provider replies on loopback, split in several ways, and checks what buildLlm and the tracer make of them.
// Usage, after `npm run build`: node __tests__/shared-data/provider-replies.mjs [folder with expected.json]
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { DecisionTracer } from "../../dist/handler.js";
import { buildLlm } from "../../dist/langchain/model/build-llm.js";
import { settingsFrom } from "../../dist/settings/load-settings.js";

const folder = process.argv[2] ?? fileURLToPath(new URL("../../../shared/data/provider-replies", import.meta.url));
const expectations = JSON.parse(readFileSync(join(folder, "expected.json"), "utf8"));
const scratch = mkdtempSync(join(tmpdir(), "provider-replies-"));

// Each gives the size of the next write. Single bytes split every character, in all but the longest bodies.
const SPLITS = {
  whole: (length) => length,
  tiny: (length) => Math.ceil(length / 8000),
  uneven: (_, offset) => 1 + ((offset * 7919) % 613),
};
const WAYS = {
  invoke: (model, options) => model.invoke("hi", options),
  async stream(model, options) {
    for await (const _ of await model.stream("hi", options));
  },
};

let serving;
const server = createServer(async (request, response) => {
  await once(request.resume(), "end");
  const { status, bytes, split } = serving;
  response.writeHead(status, { "retry-after": "0" });
  for (let offset = 0; offset < bytes.length; await nextTurn()) {
    const end = offset + split(bytes.length, offset);
    response.write(bytes.subarray(offset, end));
    offset = end;
  }
  response.end();
});
await once(server.listen(0, "127.0.0.1"), "listening");
const api = { base_url: `http://127.0.0.1:${server.address().port}` };
const config = settingsFrom({ api, models: { default: "recorded" } }, { file: null, root: scratch });

let failed = 0;
for (const [name, expected] of Object.entries(expectations)) {
  const bytes = readFileSync(join(folder, name));
  let variant;
  try {
    for (const [splitName, split] of Object.entries(SPLITS)) {
      for (const [wayName, way] of Object.entries(WAYS)) {
        variant = `${splitName}-${wayName}`;
        serving = { status: expected.status, bytes, split };
        check(await record(way, join(scratch, `${name}-${variant}.jsonl`)), expected);
      }
    }
  } catch (error) {
    failed++;
    console.log(`FAIL ${name} (${variant}): ${error.message}`);
  }
}
server.close().closeAllConnections();
rmSync(scratch, { recursive: true });
console.log(`${Object.keys(expectations).length - failed} passed, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;

async function record(way, traceFile) {
  const tracer = new DecisionTracer({ traceFile, config });
  const thrown = await way(buildLlm("default", { config }), { callbacks: [tracer] }).then(
    () => null,
    (error) => error,
  );
  await tracer.close();
  const events = readFileSync(traceFile, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return { thrown, ...events.find(({ event }) => event === "llm_end" || event === "llm_error") };
}

function check({ thrown, event, payload }, expected) {
  const fails = expected.error !== null || expected.tool_calls.some(({ args_valid }) => !args_valid);
  assert.equal(thrown !== null, fails, thrown?.message ?? "the call did not fail");
  assert.equal(event, fails ? "llm_error" : "llm_end");
  if (expected.error !== null) {
    for (const { message } of [thrown, payload.error]) assert.ok(message.includes(expected.error), message);
  }
  const calls = payload.tool_calls ?? [];
  const { usage } = expected;
  assert.deepEqual(
    {
      text: payload.generations?.[0] ?? "",
      reasoning: payload.reasoning ?? "",
      finish_reason: payload.finish_reason ?? null,
      model: payload.model ?? null,
      names: calls.map((call) => call.function.name),
      usage: payload.usage ?? null,
    },
    {
      text: expected.text,
      reasoning: expected.reasoning,
      finish_reason: expected.finish_reason,
      model: expected.model,
      names: expected.tool_calls.map(({ name }) => name),
      usage: usage && {
        input_tokens: usage.prompt_tokens,
        output_tokens: usage.completion_tokens,
        cached_tokens: usage.cached_tokens,
        reasoning_tokens: usage.reasoning_tokens,
      },
    },
  );
  for (const [index, { id, args, args_valid, arguments_raw }] of expected.tool_calls.entries()) {
    const call = calls[index];
    if (id === "") assert.notEqual(call.id, "");
    else assert.equal(call.id, id);
    if (args_valid) assert.deepEqual(JSON.parse(call.function.arguments), args);
    else assert.equal(call.function.arguments, arguments_raw);
  }
}
