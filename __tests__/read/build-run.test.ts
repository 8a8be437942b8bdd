import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { requestOf } from "../../src/trace/request.js";
import { cleanRuns, jsonl, lineOf, readText, runLines } from "./samples.js";

const request = (step, messages) => lineOf(1, step, "llm_start", { model: null, exact: true, messages });
const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
const user = (content) => ({ role: "user", content });

test.each([
  ["a wrong type", lineOf(1, 6, "tool_start", { tool: 7, input: "" }), "payload.tool should be a string"],
  ["a vast range", request(6, [[0, 9_000_000]]), "far more messages"],
  ["many ranges", request(6, Array(50).fill([0, 9000])), "far more messages"],
  ["a vast id", request(6, [{ id: 4e9, message: user("") }]), "far more messages"],
  ["a message that extends itself", request(6, [{ id: 0, message: user(""), extends: { id: 0, keep: 9 } }]), "extends"],
  ["a reference to the role", request(6, [{ id: 1, message: user(""), from: { role: 1 } }]), "from should be"],
  ["deep nesting", lineOf(1, 6, "custom", { name: "a", data: "@" }).replace('"@"', nested(100_000)), "nested deeper"],
  ["a step past all reason", lineOf(1, 1e15, "custom", { name: "a" }), "step should be"],
  ["damage in the middle", runLines(1)[5].replace('"exact"', "\0\0\0"), "not JSON"],
])("%s costs that line only, and is reported once", async (_, line, message) => {
  const { runs, problems } = await readText(jsonl(runLines(1).with(5, line)));
  expect(problems).toEqual([{ file: expect.any(String), line: 6, message: expect.stringContaining(message) }]);
  expect(runs).toMatchObject([{ status: "ok", final_output: "45", lost_events: 1 }]);
});

test("references cannot multiply a large message without end", async () => {
  const large = { id: 0, message: user("x".repeat(1_000_000)) };
  const grown = (id) => ({ id, message: user("y"), extends: { id: 0, keep: 2e6 } });
  const growing = Array.from({ length: 1100 }, (_, at) => request(at + 4, [grown(at + 1)]));
  const { problems } = await readText(
    jsonl(runLines(1)[0], request(2, [large]), request(3, Array(300).fill([0, 0])), growing),
  );
  expect(problems[0]).toMatchObject({ line: 3, message: expect.stringContaining("request passes the limit") });
  expect(problems[1].message).toContain("rewritten prompts pass the limit of 1,000,000,000 characters");
});

test("a text prompt may grow at its end for 8,000 steps", async () => {
  const added = "x".repeat(100);
  const grown = (id) => ({ id, message: user(added), extends: { id: id - 1, keep: id * 100 } });
  const growing = Array.from({ length: 8000 }, (_, at) => request(at + 3, [grown(at + 1)]));
  const { runs, problems } = await readText(
    jsonl(runLines(1)[0], request(2, [{ id: 0, message: user(added) }]), growing),
  );
  expect(problems).toEqual([]);
  expect(runs[0].messages[8000].message.content).toBe(added.repeat(8001));
});

test("a growing prompt is rebuilt wherever it is cut", async () => {
  const grown = (id, keep, text) => request(id + 2, [{ id, message: user(text), extends: { id: id - 1, keep } }]);
  const first = request(2, [{ id: 0, message: user("abcd") }]);
  const [run] = await cleanRuns(jsonl(runLines(1)[0], first, grown(1, 3, "EF"), grown(2, 4, "g"), grown(3, 2, "H")));
  expect(run.messages.map(({ message }) => message.content)).toEqual(["abcd", "abcEF", "abcEg", "abH"]);
});

test("arguments nested past the limit stay text", async () => {
  const tool_calls = [{ id: "c", type: "function", function: { name: "a", arguments: nested(100_000) } }];
  const [run] = await cleanRuns(
    jsonl(runLines(1).with(2, lineOf(1, 3, "llm_end", { start: 2, generations: [], tool_calls }))),
  );
  expect(run.steps[0].calls).toMatchObject([{ malformed: true, arguments: expect.any(String) }]);
});

test("a 20 MB result is read whole", async () => {
  const output = "line\n".repeat(4_000_000);
  const [run] = await cleanRuns(jsonl(runLines(1, { output })));
  expect(run.steps[1].output === output).toBe(true);
});

function places(value) {
  if (typeof value !== "object" || value === null) return [];
  return Object.keys(value).flatMap((key) => [[value, key], ...places(value[key])]);
}

const basic = [
  ["chain_start", { inputs: { input: "a" } }],
  ["llm_start", { messages: [[{ type: "human", content: "a" }]] }],
  ["llm_end", { generations: [[{ text: "", message: { tool_calls: [{ name: "t", args: {} }] } }]] }],
  ["tool_start", { tool: "t", input: "{'a': 1}" }],
  ["tool_error", { error: { message: "no" } }],
  ["chain_end", { outputs: { output: "b" } }],
].map(([event, payload], at) => JSON.stringify({ step: at + 1, timestamp: at, event, payload }));
const log = JSON.stringify({
  tools: [{ type: "function", function: { name: "t" } }],
  messages: [
    user([{ type: "text", text: "a" }]),
    { role: "assistant", content: null, tool_calls: [{ id: "c", function: { name: "t", arguments: "{}" } }] },
    { role: "tool", name: "t", tool_call_id: "c", content: "b" },
  ],
});

test.each([
  ["format 1", runLines(1, { header: { format: 1 } })],
  ["the basic format", basic],
  ["a message log", [log]],
])("any value in any place of %s leaves the types right and other runs whole", async (_, lines) => {
  const [other] = await cleanRuns(jsonl(runLines(2)));
  const odd = fc.oneof(fc.constantFrom(null, undefined, -1, 0.5, "", [], {}, [null], { toString: 1 }), fc.jsonValue());
  await fc.assert(
    fc.asyncProperty(fc.nat(), odd, async (pick, value) => {
      const records = lines.map((line) => JSON.parse(line));
      const all = records.flatMap(places).filter(([, key]) => key !== "format");
      const [holder, key] = all[pick % all.length];
      holder[key] = value;
      const { runs } = await readText(jsonl(records, runLines(2)));
      expect(runs).toContainEqual(other);
      for (const run of runs) {
        for (const step of run.steps) {
          const texts =
            step.type === "tool_call"
              ? [step.tool, step.input, step.output ?? ""]
              : [step.reply?.text ?? "", ...(requestOf(run, step)?.request.messages ?? []).map(({ role }) => role)];
          expect(texts.filter((text) => typeof text !== "string")).toEqual([]);
        }
      }
    }),
    { seed: 5, numRuns: 100 },
  );
});

test("a run that has lost its first line has no task, rather than a placeholder", async () => {
  expect(await cleanRuns(jsonl(runLines(1).slice(1)))).toMatchObject([{ task: null, lost_events: 1 }]);
});

test("a file whose every line is damaged says so", async () => {
  await expect(readText(jsonl(lineOf(1, 1, "tool_start", {})))).rejects.toThrow("its lines are damaged");
});
