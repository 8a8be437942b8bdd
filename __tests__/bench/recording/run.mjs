// The tracer beside Langfuse, OpenInference and LangSmith, each in its own process and on its defaults.
// Usage: npm run bench -- [--shapes short,long] [--passes 5] [--rounds 5] [--peers langfuse]. Needs Node 24.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { parseArgs } from "node:util";
import { median, printTable, startRig } from "./lib.mjs";

// One sample is `runs` agent runs. A step is one model call and one tool call, whose result has `length` characters.
const SHORT = { runs: 20, steps: 3, length: 1024 };
const SHAPES = {
  short: SHORT,
  concurrent: { ...SHORT, runs: 50, concurrent: true },
  long: { runs: 1, steps: 50, length: 4096 },
  streaming: { ...SHORT, streaming: true },
  checkpointer: { ...SHORT, checkpointer: true },
  chinese: { ...SHORT, chinese: true },
  "30-tools": { ...SHORT, tools: 30 },
  "20-MB": { runs: 1, steps: 1, length: 20_000_000 },
};
// The first shape also pays for warming up the compiler.
const WARMUPS = { short: 6 };
const IMPORT_ROUNDS = 7;

const { values: options } = parseArgs({
  options: {
    shapes: { type: "string", default: Object.keys(SHAPES).join() },
    passes: { type: "string", default: "5" },
    rounds: { type: "string", default: "5" },
    peers: { type: "string", default: "langfuse,openinference,langsmith" },
  },
});
if (Number.parseInt(process.versions.node, 10) < 24) throw new Error("The benchmark needs Node 24.");
if (!existsSync(new URL("node_modules", import.meta.url))) {
  execFileSync("npm", ["ci", "--ignore-scripts"], {
    cwd: import.meta.dirname,
    stdio: ["ignore", 2, 2],
  });
}

const shapes = options.shapes.split(",");
const peers = options.peers.split(",");
const rig = await startRig();
const names = ["product", ...peers];
const samples = [];

async function ask(child, command, shape) {
  const result = await child.ask({ command, shape: SHAPES[shape] });
  if ("exited" in result) throw new Error(`${child.name} died:\n${result.stderr}`);
  return { ...result, ...(await child.output()) };
}

/** After the warm-up only one contender works at a time, and the order rotates every round. */
async function rounds(players, mode, shape) {
  for (let i = 0; i < (WARMUPS[shape] ?? 1); i++) await Promise.all(players.map((child) => ask(child, mode, shape)));
  for (let round = 0; round < Number(options.rounds); round++) {
    const first = round % players.length;
    for (const child of [...players.slice(first), ...players.slice(0, first)]) {
      samples.push({ name: child.name, mode, shape, ...(await ask(child, mode, shape)) });
    }
  }
}

/** Each pass has new processes: how well one was compiled can outweigh all that a handler adds. */
async function pass() {
  const children = await Promise.all(["none", ...names].map((name) => rig.spawn(name)));
  const handlers = children.slice(1);
  for (const group of [shapes.filter((shape) => shape !== "20-MB"), shapes.filter((shape) => shape === "20-MB")]) {
    for (const shape of group) await rounds(children, "agent", shape);
    for (const shape of group) {
      await Promise.all(handlers.map((child) => ask(child, "capture", shape)));
      await rounds(handlers, "replay", shape);
    }
  }
  for (const child of children) {
    if (child.stderr()) console.error(`${child.name} wrote to standard error: ${child.stderr().slice(0, 300)}`);
    await child.kill();
  }
}

for (let count = 0; count < Number(options.passes); count++) await pass();
for (let round = 0; round < IMPORT_ROUNDS; round++) {
  for (const name of names) {
    const child = await rig.spawn(name);
    samples.push({ name, mode: "import", importMs: child.importMs });
    await child.kill();
  }
}
rig.stop();

const pick = (name, mode, shape) => samples.filter((s) => s.name === name && s.mode === mode && s.shape === shape);

/** A row of medians, and how many times more the best peer takes. A peer that dropped results cannot be the best. */
function row(shape, figure, digits = 0) {
  const isWhole = (name) =>
    !SHAPES[shape] ||
    pick(name, "agent", shape).every(({ results }) => results === SHAPES[shape].runs * SHAPES[shape].steps);
  const own = median(figure("product"));
  const best = Math.min(...peers.filter(isWhole).map((name) => median(figure(name))));
  const cells = names.map((name) => [
    name,
    `${median(figure(name)).toFixed(digits)}${isWhole(name) ? "" : " (dropped results)"}`,
  ]);
  return { shape, ...Object.fromEntries(cells), lead: own > 0 ? `${(best / own).toFixed(1)}x` : "within noise" };
}

const perStep = (shape, ms) => (ms * 1000) / (SHAPES[shape].runs * SHAPES[shape].steps);
const table = (title, figure, digits) =>
  printTable(
    title,
    shapes.map((shape) => row(shape, (name) => figure(name, shape), digits)),
  );
table("Handler-only CPU, µs a step", (name, shape) =>
  pick(name, "replay", shape).map(({ cpuMs }) => perStep(shape, cpuMs)),
);
table("CPU added to the agent, µs a step", (name, shape) =>
  pick(name, "agent", shape).map(({ cpuMs }, round) =>
    perStep(shape, cpuMs - pick("none", "agent", shape)[round].cpuMs),
  ),
);
table(
  "kB a run, uncompressed",
  (name, shape) => pick(name, "agent", shape).map(({ bytes }) => bytes / SHAPES[shape].runs / 1000),
  1,
);
printTable("Import and set-up, ms", [row("import", (name) => pick(name, "import").map(({ importMs }) => importMs), 1)]);
console.log(
  `\nNode ${process.version}, ${cpus().length} × ${cpus()[0].model}, load ${loadavg()[1].toFixed(1)}, ${options.passes} passes of ${options.rounds} rounds, ${process.uptime().toFixed(0)} s`,
);
