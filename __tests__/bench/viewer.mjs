// Size, time to show and smoothness of reports. Usage: node __tests__/bench/viewer.mjs [more traces...]
import { mkdtempSync, rmSync } from "node:fs";
import { loadavg, tmpdir } from "node:os";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { RunnableLambda } from "@langchain/core/runnables";
import { tool } from "@langchain/core/tools";
import { z } from "zod";
import { buildLlm, DecisionTracer } from "../../dist/index.js";
import { startScriptedGateway } from "../../dist/testing/index.js";
import { writeReport } from "../../dist/viewer/index.js";
import { launchChromium } from "../browser/chromium.mjs";

const TRIES = 5;
const TURNS = 1000;
const folder = mkdtempSync(join(tmpdir(), "viewer-bench-"));

/** One conversation of 2,000 steps, in which each call takes its argument from the result before. */
async function recordLongRun(file) {
  const script = ({ messages }) => ({
    text: "The last record names the next one, so I will read that.",
    calls: [{ tool: "read_record", arguments: { id: /rec_\d+/.exec(messages.at(-1).content)[0] } }],
  });
  const gateway = await startScriptedGateway({ models: { scripted: script } });
  const config = gateway.settings({ tracing: { trace_file: file } });
  const read = tool(
    ({ id }) =>
      JSON.stringify({
        next: `rec_${Number(id.slice(4)) + 7}`,
        note: `Entry ${id.slice(4)} of the ledger. `.repeat(12),
      }),
    {
      name: "read_record",
      description: "Reads a record.",
      schema: z.object({ id: z.string() }),
    },
  );
  const model = buildLlm("default", { config }).bindTools([read]);
  const loop = RunnableLambda.from(async (task, options) => {
    const messages = [{ role: "user", content: task }];
    for (let turn = 0; turn < TURNS; turn++) {
      const reply = await model.invoke(messages, options);
      messages.push(reply, await read.invoke(reply.tool_calls[0], options));
      gateway.requests.length = 0;
    }
    return "Done.";
  });
  await loop.invoke("Follow the records from rec_1000.", { callbacks: [new DecisionTracer({ config })] });
  await gateway.close();
  return file;
}

/** Runs in the page: scrolls 120 px a frame, and gives the gaps between frames. */
async function scrollGaps() {
  const list = document.querySelector(".rows");
  const gaps = [];
  list.scrollTop = 0;
  let last = await new Promise(requestAnimationFrame);
  for (let frame = 0; frame < 240; frame++) {
    list.scrollTop = (frame * 120) % Math.max(1, list.scrollHeight - list.clientHeight);
    const now = await new Promise(requestAnimationFrame);
    gaps.push(now - last);
    last = now;
  }
  return gaps.sort((a, b) => a - b);
}

async function measure(browser, trace) {
  const started = performance.now();
  const { file, runs, bytes } = await writeReport(trace, join(folder, "report.html"));
  const write = performance.now() - started;
  const tries = [];
  for (let attempt = 0; attempt < TRIES; attempt++) {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    await page.addInitScript(() => {
      const look = (done) =>
        requestAnimationFrame(() =>
          document.querySelector(".rows li") ? setTimeout(() => done(performance.now())) : look(done),
        );
      window.shown = new Promise(look);
    });
    const session = await page.context().newCDPSession(page);
    await session.send("Performance.enable", { timeDomain: "threadTicks" });
    const busy = async () =>
      1000 * (await session.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration").value;
    await page.goto(pathToFileURL(file).href);
    const shown = await page.evaluate(() => window.shown);
    const cpu = await busy();
    const gaps = await page.evaluate(scrollGaps);
    tries.push({
      shown,
      cpu,
      frameCpu: ((await busy()) - cpu) / gaps.length,
      p95: gaps[Math.floor(gaps.length * 0.95)],
      worst: gaps.at(-1),
    });
    await page.close();
  }
  const best = (key) => Math.round(Math.min(...tries.map((each) => each[key])));
  return {
    trace: basename(trace),
    runs,
    kB: Math.round(bytes / 1000),
    "write ms": Math.round(write),
    "shown ms": best("shown"),
    "slowest shown ms": Math.round(Math.max(...tries.map(({ shown }) => shown))),
    "CPU ms": best("cpu"),
    "frame CPU ms": best("frameCpu"),
    "frame p95 ms": best("p95"),
    "worst frame ms": best("worst"),
    load: loadavg()[0].toFixed(1),
  };
}

const traces = [...process.argv.slice(2), await recordLongRun(join(folder, "2000-steps.jsonl"))];
const browser = await launchChromium();
try {
  const rows = [];
  for (const trace of traces) rows.push(await measure(browser, trace));
  console.table(rows);
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
