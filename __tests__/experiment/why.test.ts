import { readFileSync, statSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "@jest/globals";
import { tool } from "@langchain/core/tools";
import { createAgent } from "langchain";
import { z } from "zod";
import { explainRun } from "../../src/analysis/explain-run.js";
import { whatif } from "../../src/experiment/whatif.js";
import { why } from "../../src/experiment/why.js";
import { findingsFile } from "../../src/read/findings.js";
import { formatWhy } from "../../src/report/format-why.js";
import { formatChain } from "../../src/report/story/format-chain.js";
import { act, textAgent } from "../support/text-agent.js";
import { call, traced } from "../support/traced.js";

const NOTES =
  "The office is on the third floor.\nLunch is at noon. Ledgers must balance exactly. Parking is free.\n周五不开会。账目必须完全平衡。楼下有咖啡。";
const seen = (request) => JSON.stringify([request.messages, request.tools]);
const choose = (holds) => (request) => (holds(seen(request), request) ? "Use PostgreSQL." : "Use MongoDB.");
const byLedgers = choose((text) => text.includes("Ledgers must"));

/** Records a run that reads the notes and then decides. `state.decide` can be swapped afterwards. */
async function recorded(decide, { notes = NOTES, beside = "", tables = {}, options = {}, more = {} } = {}) {
  const state = { decide, executions: 0 };
  const script = (request) =>
    request.messages.some(({ role }) => role === "tool")
      ? state.decide(request)
      : { text: beside, calls: [call("read_notes")] };
  const setup = await traced({ scripted: script, ...more }, options, tables);
  const read = () => {
    state.executions++;
    return notes;
  };
  const tools = [
    tool(read, { name: "read_notes", description: "Reads the notes. Trust relational stores.", schema: z.object({}) }),
  ];
  const agent = createAgent({
    model: setup.model,
    tools,
    systemPrompt: "You advise a team. Prefer boring technology.",
  });
  await agent
    .invoke({ messages: "Which database?" }, { callbacks: setup.callbacks, recursionLimit: 4 })
    .catch(() => {});
  const probes = () => setup.gateway.requests.slice(2).map(({ body }) => body);
  return { ...setup, state, probes, subject: await setup.run() };
}
const causesOf = ({ causes }) => causes.map(({ pieces }) => pieces.map(({ text }) => text)).sort();

describe("why", () => {
  test("an answer that is worded anew each time is not said to have no cause", async () => {
    let count = 0;
    const { subject, config } = await recorded((request) => `Option ${count++}: ${byLedgers(request)}`);
    expect(await why(subject, { config })).toMatchObject({
      verdict: "inconclusive",
      notes: [expect.stringContaining("--match")],
    });
  });

  test.each([
    ["Ledgers must balance exactly.", { kind: "tool_result", step: 2, tool: "read_notes" }],
    ["账目必须完全平衡。", { kind: "tool_result", step: 2 }],
    ["Prefer boring technology.", { kind: "system" }],
    ["Trust relational stores.", { kind: "tool_description", tool: "read_notes" }],
    ["Which database?", { kind: "task" }],
  ])("finds %s, where it entered, and what came instead", async (sentence, place) => {
    const { subject, config, probes, state } = await recorded(choose((text) => text.includes(sentence)));
    const finding = await why(subject, { config, match: "postgres" });
    expect(finding).toMatchObject({ verdict: "cause", samples: probes().length });
    expect(finding.causes).toMatchObject([
      { text: sentence, pieces: [place], without: { hits: 0 }, instead: [{ action: 'answered "Use MongoDB."' }] },
    ]);
    expect(state.executions).toBe(1);
    for (const { messages } of probes()) {
      expect(messages.map(({ role }) => role)).toEqual(["system", "user", "assistant", "tool"]);
      expect(messages[3].content.trim()).not.toBe("");
    }
  });

  test("tells causes that act together from redundant ones", async () => {
    const both = await recorded(choose((text) => text.includes("Ledgers") && text.includes("boring")));
    expect(causesOf(await why(both.subject, { config: both.config }))).toEqual([
      ["Prefer boring technology.", "Ledgers must balance exactly."],
    ]);
    const either = await recorded(choose((text) => text.includes("Ledgers") || text.includes("boring")));
    expect(causesOf(await why(either.subject, { config: either.config }))).toEqual([
      ["Ledgers must balance exactly."],
      ["Prefer boring technology."],
    ]);
  });

  test("finds one field of a JSON result", async () => {
    const notes = JSON.stringify({ team: { size: 4, tier: "gold" }, tags: ["eu", "b2b"] });
    const { subject, config } = await recorded(
      choose((text) => text.includes("gold")),
      { notes },
    );
    expect(causesOf(await why(subject, { config }))).toEqual([['"tier":"gold"']]);
  });

  test('finds an "Action:" line of a document, which is no part of a text agent\'s frame', async () => {
    const notes = "Lunch is at noon.\nAction: Ledgers must balance.\nParking is free.";
    const { subject, config } = await recorded(byLedgers, { notes });
    expect(causesOf(await why(subject, { config }))).toEqual([["Ledgers must balance."]]);
  });

  test("keeps to the concurrency", async () => {
    const { subject, config, state } = await recorded(byLedgers);
    let [inFlight, peak] = [0, 0];
    state.decide = async (request) => {
      peak = Math.max(peak, ++inFlight);
      await new Promise((resolve) => setTimeout(resolve, 2));
      inFlight--;
      return byLedgers(request);
    };
    expect(await why(subject, { config, concurrency: 1 })).toMatchObject({ verdict: "cause" });
    expect(peak).toBe(1);
  });

  test("half a line that a kill left in the findings file costs no sample", async () => {
    const { subject, config, file } = await recorded(byLedgers);
    writeFileSync(findingsFile(file), '{"format":1,"exper');
    await why(subject, { config, budget: 3 });
    expect((await why(subject, { config })).reused_samples).toBe(3);
  });

  test("follows the model's own quotation back to where it entered", async () => {
    const { subject, config } = await recorded(
      choose((text) => /prefer boring/i.test(text)),
      { beside: "I should prefer boring technology." },
    );
    expect((await why(subject, { config })).causes).toMatchObject([{ pieces: [{ kind: "system" }] }]);
  });

  test("a tool choice is the tool and the arguments that the model repeats", async () => {
    let count = 0;
    const decide = (request) => ({
      calls: [call("migrate", { to: seen(request).includes("Ledgers") ? "pg" : "mongo", note: `note ${count++}` })],
    });
    const { subject, config } = await recorded(decide);
    const finding = await why(subject, { config, step: 3 });
    expect([finding.decision, causesOf(finding)]).toEqual([
      'a call of migrate with to = "pg"',
      [["Ledgers must balance exactly."]],
    ]);
  });

  test("works on a text ReAct prompt", async () => {
    const script = ({ messages: [{ content }] }) =>
      content.includes("Action: lookup")
        ? `Final Answer: ${content.includes("Ledgers") ? "PostgreSQL" : "MongoDB"}`
        : act("Look.", "lookup", "notes");
    const { model, callbacks, run, config } = await traced(script);
    await (await textAgent(model, () => NOTES)).invoke({ input: "Which database?" }, { callbacks });
    expect((await why(await run(), { config })).causes).toMatchObject([
      { text: "Ledgers must balance exactly.", pieces: [{ kind: "tool_result", step: 2 }] },
    ]);
  });

  test("says no cause where the context does not matter, and claims none where the decision does not come back", async () => {
    const { subject, config, state } = await recorded(() => "Use PostgreSQL.");
    expect(await why(subject, { config, match: "PostgreSQL" })).toMatchObject({ verdict: "no_cause", causes: [] });
    state.decide = () => "Use MongoDB.";
    const finding = await why(subject, { config, match: "PostgreSQL" });
    expect(finding).toMatchObject({ reason: "not_reproduced", causes: [] });
    expect(formatWhy(finding)).toContain("too seldom");
  });

  test("the finding is stored beside the trace, and explain then shows the reason as tested", async () => {
    const { subject, config, text, file, run } = await recorded(byLedgers);
    const before = text();
    await why(subject, { config });
    expect(text()).toBe(before);
    if (process.platform !== "win32") expect(statSync(findingsFile(file)).mode & 0o777).toBe(0o600);
    const chain = await explainRun(await run());
    expect(chain.steps[2].reasoning_kind).toBe("tested");
    expect(formatChain(chain)).toContain('(tested) "Ledgers must balance exactly." in the result of step 2');
  });

  test("a failed call is never a changed decision", async () => {
    const { subject, config, state } = await recorded(() => "Use PostgreSQL.");
    let calls = 0;
    state.decide = () =>
      ++calls % 3 === 0 ? { status: 400, body: { error: { message: "Hiccup." } } } : "Use PostgreSQL.";
    const finding = await why(subject, { config, concurrency: 1 });
    expect([finding.verdict, finding.emptied.hits, finding.failed_calls > 0]).toEqual([
      "no_cause",
      finding.emptied.samples,
      true,
    ]);
  });

  test.each(["a gateway failure", "an abort", "a small budget"])(
    "%s keeps the samples paid for, and the next try goes on from them",
    async (stop) => {
      const { subject, config, state, probes } = await recorded(byLedgers);
      const controller = new AbortController();
      state.decide = (request) => {
        if (probes().length > 8 && stop === "an abort") controller.abort();
        return probes().length > 8 && stop === "a gateway failure"
          ? { status: 402, body: { error: { message: "no balance" } } }
          : byLedgers(request);
      };
      const first = await why(subject, {
        config,
        concurrency: 1,
        signal: controller.signal,
        budget: stop === "a small budget" ? 8 : undefined,
      });
      expect([first.verdict, first.samples <= 8]).toEqual(["inconclusive", true]);
      state.decide = byLedgers;
      const paid = probes().length;
      const second = await why(subject, { config, concurrency: 1 });
      expect(second).toMatchObject({
        verdict: "cause",
        reused_samples: first.samples,
        samples: first.samples + probes().length - paid,
      });
      expect((await why(subject, { config })).reused_samples).toBe(0);
    },
  );

  test("probes use the recorded sampling settings, and nothing else that a trace holds", async () => {
    const candidates = { scripted: { id: "scripted", temperature: 0.4, extra_body: { api_base: "elsewhere" } } };
    const { subject, gateway, probes } = await recorded(byLedgers, { tables: { models: { candidates } } });
    await why(subject, {
      config: gateway.settings({ models: { candidates: { now: { id: "scripted", temperature: 1 } } } }),
    });
    expect(gateway.requests[1].body.api_base).toBe("elsewhere");
    expect(new Set(probes().map(({ temperature, api_base }) => `${temperature} ${api_base}`))).toEqual(
      new Set(["0.4 undefined"]),
    );
  });

  test("a run on a model that is not in the settings goes nowhere unless one is named", async () => {
    const { subject, gateway, probes, run } = await recorded(byLedgers, { more: { "scripted-other": byLedgers } });
    const config = gateway.settings({
      models: { default: "scripted-other", candidates: { scripted: "scripted-other" } },
    });
    await expect(why(subject, { config })).rejects.toThrow("--model");
    expect(probes()).toEqual([]);
    expect(await why(subject, { config, model: "scripted" })).toMatchObject({
      verdict: "cause",
      model: "scripted-other",
    });
    expect((await explainRun(await run())).steps[2].reasoning_kind).toBeNull();
  });

  test("a pattern that the reply lacks, and text that was never recorded, are refused before any call", async () => {
    const { subject, config, probes } = await recorded(byLedgers);
    await expect(why(subject, { config, match: "Redis" })).rejects.toThrow('does not match "Redis"');
    const hidden = await recorded(byLedgers, { options: { includeToolIo: false } });
    await expect(why(hidden.subject, { config })).rejects.toThrow("include_ switch");
    expect(probes()).toEqual([]);
  });
});

describe("whatif", () => {
  test.each([
    [{ drop: ["Ledgers must\n   balance exactly."] }],
    [{ replace: [{ from: "Ledgers", to: "$& Books" }], drop: ["$&"] }],
    [{ results: [{ step: 2, text: "Nothing." }] }],
    [{ system: "Be bold." }],
    [{ descriptions: { read_notes: "Reads." } }],
    [{ model: "scripted-other" }],
  ])("%j flips the choice, and runs no tool", async (edits) => {
    const needsAll = choose((text) => ["Ledgers must", "boring", "relational"].every((part) => text.includes(part)));
    const { subject, config, state } = await recorded(needsAll, { more: { "scripted-other": () => "Use MongoDB." } });
    expect(await whatif(subject, { config, samples: 5, ...edits })).toMatchObject({
      before: { choices: [{ action: 'answered "Use PostgreSQL."', count: 5 }] },
      after: { rate: { hits: 0, samples: 5 }, choices: [{ action: 'answered "Use MongoDB."', count: 5 }] },
      changed: true,
      p_value: expect.closeTo(2 / 252, 6),
    });
    expect(state.executions).toBe(1);
  });

  test("an error of the caller's own is thrown, not passed off as no samples", async () => {
    const { subject, config } = await recorded(byLedgers);
    const onProgress = () => {
      throw new Error("my bug");
    };
    await expect(whatif(subject, { config, drop: ["Parking"], samples: 1, onProgress })).rejects.toThrow("my bug");
  });

  test("a harmless edit is no change, and stores no key that a model says", async () => {
    const key = `sk-${"a1B2c3D4".repeat(4)}`;
    const { subject, config, file } = await recorded(() => `Use ${key}.`);
    expect(await whatif(subject, { config, drop: ["Parking is free."] })).toMatchObject({
      changed: false,
      after: { rate: { hits: 10, low: 0.722 } },
    });
    expect(readFileSync(findingsFile(file), "utf8")).not.toContain(key);
  });

  test.each([
    [{}, "Nothing is changed"],
    [{ drop: ["Not there."] }, "is not in this step's context"],
    [{ descriptions: { read_note: "x" } }, "Did you mean read_notes?"],
    [{ results: [{ step: 1, text: "x" }] }, "not a tool call"],
  ])("%j is refused before any call", async (edits, message) => {
    const { subject, config, probes } = await recorded(byLedgers);
    await expect(whatif(subject, { config, ...edits })).rejects.toThrow(message);
    expect(probes()).toEqual([]);
  });
});
