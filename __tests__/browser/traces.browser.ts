import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { createAgent } from "langchain";
import { dollars } from "../../src/analysis/wording/units.js";
import { buildLlm, explainRun } from "../../src/index.js";
import { serveViewer, writeReport } from "../../src/viewer/index.js";
import { scratch } from "../support/scratch.js";
import { act, textAgent } from "../support/text-agent.js";
import { call, inTurn, keyTool, traced } from "../support/traced.js";
import { barriers, sees, texts, visit } from "./visit.js";

const open = async (file, options = {}) => visit((await writeReport(file, `${file}.html`)).file, options);
const logOf = (...runs) =>
  join(scratch({ "log.jsonl": runs.map((run) => JSON.stringify(run)).join("\n") }), "log.jsonl");
const turn = (id, name, given, content) => [
  { role: "assistant", tool_calls: [{ id, type: "function", function: { name, arguments: JSON.stringify(given) } }] },
  { role: "tool", tool_call_id: id, content },
];

test("markup in a trace stays text in every view, and the policy stops what is put into the page", async () => {
  const markup = `</script><img src=x onerror=alert(1)><!-- <b>粗体</b>`;
  const runOf = (name) => ({
    model: markup,
    messages: [
      { role: "user", content: `${markup}\u202e` },
      ...turn("1", name, { [markup]: markup }, markup),
      { role: "assistant", content: markup },
    ],
  });
  const { page, faults } = await open(logOf(runOf(markup), runOf("other")));
  for (const link of ["a.run-line:not(.group)", ".step.tool_call", "text=Compare 2 runs", "nav >> text=Audit"]) {
    await page.locator(link).first().click();
    await sees(page, "main", markup);
    expect(await page.locator("img, b").count()).toBe(0);
    expect(await page.locator("main").innerText()).not.toContain("\u202e");
  }
  expect(faults).toEqual([]);
  await expect(page.evaluate(() => document.body.insertAdjacentHTML("beforeend", "<b>"))).rejects.toThrow(
    "TrustedHTML",
  );
  await page.close();
  faults.length = 0;
});

test.each(["light", "dark"])("a run opens on its first problem, and the audit links to it: %s", async (colorScheme) => {
  const messages = [
    { role: "user", content: `请取消订单 W12345，密钥是 sk-${"a1B2c3D4e5".repeat(4)}` },
    { role: "assistant", content: "好的。" },
  ];
  const made = [
    { role: "user", content: "请取消订单 W12345" },
    ...turn("1", "find", { order_id: "W12345" }, "已找到"),
    ...turn("2", "refund", { card_id: "card_99887" }, "Error: no such card"),
  ];
  const { page } = await open(logOf({ reward: 1, messages }, { reward: 0, messages: made }), { colorScheme });
  await sees(page, "output", "time, tokens, cost unknown");
  expect(await barriers(page)).toEqual([]);
  await page.getByText("密钥是").click();
  await sees(page, ".redacted", "[redacted]");
  await sees(page, ".message .badge", "secrets redacted");
  await page.keyboard.press("Escape");
  await page.locator("a", { hasText: "1 failed step" }).click();
  await sees(page, ".cards .bad", /Step 4 · refund.*no such card.*card_99887/s);
  await sees(page, ".panel", "made up");
  expect(await barriers(page)).toEqual([]);
  await page.getByText("Audit this run").click();
  await sees(page, "h1", "Audit of run");
  expect(await barriers(page)).toEqual([]);
  await page.locator(".check", { hasText: "grounded" }).getByRole("link").click();
  await sees(page, ".kind", "Step 4 · Action");
});

test("subagents that ran at once each stand under their own tool, which folds them away", async () => {
  const outer = inTurn({ calls: [call("delegate", { key: "甲" }), call("delegate", { key: "乙" })] }, "完成。");
  const { model, config, callbacks, file } = await traced({
    scripted: outer,
    "scripted-inner": ({ messages }) => `做了${messages.at(-1).content}`,
  });
  const inner = createAgent({ model: buildLlm("scripted-inner", { config }), tools: [] });
  const delegate = keyTool("delegate", async (key) => (await inner.invoke({ messages: key })).messages.at(-1).content);
  await createAgent({ model, tools: [delegate] }).invoke({ messages: "分头去做" }, { callbacks });
  const { page } = await open(file);
  const rows = await page
    .locator(".step:not(.user)")
    .evaluateAll((all) =>
      all.map((row) => [row.querySelector(".nesting").offsetWidth > 0, row.querySelector(".muted").textContent]),
    );
  expect(rows).toEqual([
    [false, 'delegate({"key":"甲"}), delegate({"key":"乙"})'],
    [false, "做了甲"],
    [true, "做了甲"],
    [false, "做了乙"],
    [true, "做了乙"],
    [false, "完成。"],
  ]);

  const numbers = () => texts(page, ".step:not(.user) .number");
  const all = await numbers();
  await page.locator(".step", { hasText: "做了甲" }).last().click();
  await sees(page, ".step[aria-current] .number", all[2]);
  await page.keyboard.press("ArrowLeft");
  await sees(page, ".step[aria-current]", /delegate\s*1 step/);
  expect(await numbers()).toEqual(all.toSpliced(2, 1));
  await page.keyboard.press("ArrowDown");
  await sees(page, ".step[aria-current] .number", all[3]);
  await page.getByRole("button", { name: `Steps inside step ${all[3]}` }).click();
  await sees(page, ".step[aria-current]", "1 step");
  expect(await barriers(page)).toEqual([]);
  await page.keyboard.press("ArrowRight");
  await sees(page, ".step .number", all[4]);
  await page.evaluate((step) => location.assign(location.hash.replace(/step=\d+/, `step=${step}`)), all[2]);
  await sees(page, ".step[aria-current] .number", all[2]);
  expect(await numbers()).toEqual(all);
});

test("for a text agent, what is new is the part that was added to its prompt", async () => {
  const { model, callbacks, file } = await traced(
    inTurn(act("Look.", "lookup", "one"), act("Again.", "lookup", "zone-42"), "Final Answer: done"),
  );
  await (await textAgent(model, (key) => (key === "one" ? "see zone-42" : "the end"))).invoke(
    { input: "Find it." },
    { callbacks },
  );
  const { page } = await open(file);
  expect(await texts(page, ".message .text")).toEqual([expect.stringMatching(/^(?!.*Find it).*the end/s)]);
  await page.locator(".step.tool_call").last().click();
  await page.getByRole("link", { name: "from the result of step 2" }).click();
  await sees(page, "mark.target", /^zone-42$/);
});

test("an error that ends the run is one problem, not two", async () => {
  const { model, callbacks, file } = await traced(() => ({
    status: 400,
    body: { error: { message: "Bad request." } },
  }));
  await expect(createAgent({ model, tools: [] }).invoke({ messages: "Hi." }, { callbacks })).rejects.toThrow();
  const { page } = await open(file);
  expect(await texts(page, ".cards .bad h2")).toEqual([expect.stringMatching(/^First problem\s+Step 1/)]);
});

test("a step shows the cost that explain gives it, from the price table", async () => {
  const { plainModel, callbacks, file, run } = await traced({ "gpt-4o": () => "Hi." });
  await plainModel({ model: "gpt-4o" }).invoke("hello", { callbacks });
  const { cost_usd } = await explainRun(await run());
  expect(cost_usd).toBeGreaterThan(0);
  const { page } = await open(file);
  for (const part of [".run-head", ".spent", ".panel header"]) await sees(page, part, dollars(cost_usd));
});

test("a long run draws few rows, reaches its ends, and prints all", async () => {
  const turns = Array.from({ length: 200 }, (_, at) => turn(`c${at}`, "read", { page: at }, `Page ${at}`)).flat();
  const { page } = await open(logOf({ messages: [{ role: "user", content: "Read." }, ...turns] }));
  await sees(page, ".step[aria-current]", "Page 199");
  expect(await page.locator(".step").count()).toBeLessThan(100);
  await page.keyboard.press("Home");
  await sees(page, ".step[aria-current] .number", /^1$/);
  await page.evaluate(() =>
    addEventListener("beforeprint", () => {
      document.title = String(document.querySelectorAll(".step").length);
    }),
  );
  await page.pdf();
  expect(await page.title()).toBe("401");
});

test("the served page shows a run while it is unfinished, follows it, and says when the server has gone", async () => {
  const { model, callbacks, file } = await traced(inTurn({ calls: [call("wait", { key: "a" })] }, "Waited."));
  let [started, release] = [];
  const waiting = new Promise((resolve) => {
    started = resolve;
  });
  const wait = keyTool(
    "wait",
    () =>
      new Promise((resolve) => {
        release = resolve;
        started();
      }),
  );
  const running = createAgent({ model, tools: [wait] }).invoke({ messages: "Wait." }, { callbacks });
  await waiting;
  const viewer = await serveViewer(file);
  const { page, faults } = await visit(viewer.url);
  try {
    await sees(page, ".step.tool_call", "unfinished");
    await sees(page, ".cards", "None yet");
    release("released");
    await running;
    await sees(page, ".cards", "Waited.");
    await sees(page, ".panel", "released");
    expect(faults).toEqual([]);
  } finally {
    await viewer.close();
  }
  await sees(page, "output", "view has stopped");
  await page.close();
  faults.length = 0;
});

test("a page that is served before the first run says so, and then opens that run", async () => {
  const folder = scratch();
  const viewer = await serveViewer(folder);
  const { page } = await visit(viewer.url);
  try {
    await sees(page, "main", "No run has been recorded yet");
    writeFileSync(join(folder, "log.jsonl"), JSON.stringify({ messages: [{ role: "user", content: "第一个任务" }] }));
    await sees(page, ".cards", "第一个任务");
  } finally {
    await page.close();
    await viewer.close();
  }
});
