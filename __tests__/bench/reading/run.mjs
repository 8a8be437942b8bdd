// Times the built `list` and `explain` beside a plain pass over the same file. See docs/benchmarks.md.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { median, printTable } from "../recording/lib.mjs";
import { SHAPES, writeTrace } from "./traces.mjs";

const CLI = fileURLToPath(new URL("../../../dist/cli/main.js", import.meta.url));
const PLAIN_PASS = `require("node:readline")
  .createInterface({ input: require("node:fs").createReadStream(process.argv[1]), crlfDelay: Infinity })
  .on("line", (line) => JSON.parse(line))`;
const START_UP_ROUNDS = 15;

const { values } = parseArgs({
  options: {
    mb: { type: "string", default: "1000" },
    rounds: { type: "string", default: "3" },
    shapes: { type: "string", default: Object.keys(SHAPES).join() },
  },
});
const folder = mkdtempSync(join(tmpdir(), "reading-bench-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
process.on("SIGINT", () => process.exit(130));

/** Node cannot ask for a child's CPU time, and bash can. */
function time(args) {
  const script = 'TIMEFORMAT="%R %U %S"; time "$@" > /dev/null';
  const command = ["--norc", "-c", script, "bash", process.execPath, ...args];
  const { status, stderr } = spawnSync("bash", command, { cwd: folder, env: { PATH: process.env.PATH } });
  const [wall, user, system] = String(stderr).trim().split("\n").at(-1).split(" ").map(Number);
  if (status !== 0 || Number.isNaN(wall)) throw new Error(`${args.join(" ")} failed:\n${stderr}`);
  return { wall, cpu: user + system };
}

/** Medians. The commands take turns, so that a busy spell falls on all of them. */
function race(commands, rounds) {
  const results = Array.from({ length: rounds }, () => Object.values(commands).map(time));
  return Object.keys(commands).map((name, index) => ({
    name,
    wall: median(results.map((round) => round[index].wall)),
    cpu: median(results.map((round) => round[index].cpu)),
  }));
}

const load = () => `load average ${loadavg()[0].toFixed(1)}`;
console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0].model}`);

const inputs = [];
const columns = {};
for (const shape of values.shapes.split(",").filter(Boolean)) {
  const file = join(folder, `${shape}.jsonl`);
  const ids = await writeTrace(shape, file, Number(values.mb) * 1e6);
  const capped = (...args) => ["--max-old-space-size=150", ...args, file];
  const commands = {
    "`readline` and `JSON.parse`": capped("-e", PLAIN_PASS),
    "`list`": capped(CLI, "list"),
    "`list --json`": capped(CLI, "list", "--json"),
    "`list --tag`": capped(CLI, "list", "--tag", "nightly"),
    "`explain`": capped(CLI, "explain"),
    "`explain --run`": capped(CLI, "explain", "--run", ids[ids.length >> 1].slice(0, 13)),
  };
  columns[shape[0].toUpperCase() + shape.slice(1)] = race(commands, Number(values.rounds));
  inputs.push(`${shape}: ${ids.length.toLocaleString("en")} runs, ${load()}`);
  rmSync(file);
}
console.log(`${values.mb} MB each. ${inputs.join("; ")}`);

for (const [clock, title] of Object.entries({ wall: "Wall time", cpu: "CPU time" })) {
  const rows = [];
  for (const [shape, results] of Object.entries(columns)) {
    for (const [at, { name, [clock]: seconds }] of results.entries()) {
      rows[at] ??= { Command: name };
      rows[at][shape] = `${seconds.toFixed(2)} s${at > 0 ? `, ${(results[0][clock] / seconds).toFixed(1)}x` : ""}`;
    }
  }
  if (rows.length > 0) printTable(title, rows);
}

const [small, priced] = [join(folder, "small.jsonl"), join(folder, "priced.jsonl")];
await writeTrace("short", small, 1);
await writeTrace("chinese", priced, 1);
const starts = race(
  {
    "bare node": ["-e", ""],
    "`--help`": [CLI, "--help"],
    "`explain`, short run": [CLI, "explain", small],
    "`explain`, Chinese run": [CLI, "explain", priced],
  },
  START_UP_ROUNDS,
);
const [bare, ...others] = starts;
printTable(
  "Start-up",
  others.map(({ name, wall, cpu }) => ({
    Command: name,
    CPU: Math.round((cpu - bare.cpu) * 1000),
    Wall: Math.round((wall - bare.wall) * 1000),
  })),
);
console.log(`\nBare node: ${Math.round(bare.wall * 1000)} ms, ${load()}`);
