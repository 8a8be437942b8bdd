// Times the built `list` and `explain` beside a plain pass over the same file. See docs/benchmarks-reading.md.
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
  const [wall, user, system] = String(stderr).split(" ").map(Number);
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

for (const shape of values.shapes.split(",").filter(Boolean)) {
  const file = join(folder, `${shape}.jsonl`);
  const ids = await writeTrace(shape, file, Number(values.mb) * 1e6);
  const capped = (...args) => ["--max-old-space-size=150", ...args, file];
  const commands = {
    "readline and JSON.parse": capped("-e", PLAIN_PASS),
    list: capped(CLI, "list"),
    explain: capped(CLI, "explain"),
    "explain --run": capped(CLI, "explain", "--run", ids[ids.length >> 1].slice(0, 13)),
  };
  const results = [
    ...race(commands, Number(values.rounds)),
    // Once only, since it takes longer than all the rest.
    ...race({ "list --json": capped(CLI, "list", "--json") }, 1),
  ];
  const [plain] = results;
  printTable(
    `${shape}: ${values.mb} MB, ${ids.length} runs, ${load()}`,
    results.map(({ name, wall, cpu }) => ({
      Command: name,
      "Wall, s": wall.toFixed(2),
      "CPU, s": cpu.toFixed(2),
      "Times faster, wall": (plain.wall / wall).toFixed(1),
      "Times faster, CPU": (plain.cpu / cpu).toFixed(1),
    })),
  );
  rmSync(file);
}

const [small, priced] = [join(folder, "small.jsonl"), join(folder, "priced.jsonl")];
await writeTrace("short", small, 1);
await writeTrace("chinese", priced, 1);
const starts = race(
  {
    "bare node": ["-e", ""],
    "--help": [CLI, "--help"],
    "explain, short run": [CLI, "explain", small],
    "explain, Chinese run": [CLI, "explain", priced],
  },
  START_UP_ROUNDS,
);
printTable(
  `Start-up, ${load()}`,
  starts.map(({ name, wall, cpu }) => ({
    Command: name,
    "Wall, ms": Math.round(wall * 1000),
    "Over bare node, wall": Math.round((wall - starts[0].wall) * 1000),
    "Over bare node, CPU": Math.round((cpu - starts[0].cpu) * 1000),
  })),
);
