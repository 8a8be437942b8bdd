import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import { pathFrom, rootOf } from "./paths.js";
import { readToml } from "./read-toml.js";
import { badSetting, type Field, flag, isTable, list, number, path, table, text } from "./table.js";

export interface ExpectedCall {
  tool: string;
  /** Those that matter. The call may have more. */
  arguments?: Record<string, unknown>;
}

/** What every accepted run of a task must do, whatever its baseline says. */
export interface Expectations {
  tools?: string[];
  forbidden_tools?: string[];
  order?: string[];
  sequence?: string[];
  calls?: ExpectedCall[];
  answer?: string[];
  max_steps?: number;
  max_cost_usd?: number;
}

interface Setup extends Expectations {
  agent?: string;
  root?: string;
  model?: string;
  repeat: number;
  pass_rate: number;
  ignore_arguments: string[];
  record: boolean;
}

export interface BenchmarkTask extends Setup {
  id: string;
  task: string;
}

/** The benchmark file with its defaults filled in and its paths absolute. */
export interface Benchmarks {
  file: string;
  /** Where its relative paths start. */
  root: string;
  baselines: string;
  tasks: BenchmarkTask[];
}

const BENCHMARKS_PATH = "config/benchmarks.toml";

const EXAMPLE = `A minimal one is:

# decision-tracer: baseline tasks
[tasks.default-model]
task = "Which model is the default?"
tools = ["read_file"]`;

const callArguments: Field<Record<string, unknown>> = (value, place) => {
  // Through JSON, so that a date without quotes is the text that a model would write.
  if (isTable(value)) return JSON.parse(JSON.stringify(value));
  throw badSetting(place, "must be a table", 'Write: arguments = { path = "README.md" }');
};

const call: Field<ExpectedCall> = (value, place) => {
  const fields = { tool: text, arguments: callArguments };
  const { tool, ...rest } = isTable(value) ? table<ExpectedCall>(fields)(value, place) : {};
  if (tool !== undefined) return { tool, ...rest };
  const fix = 'Write: calls = [{ tool = "read_file", arguments = { path = "README.md" } }]';
  throw badSetting(place, "must name a tool in each entry", fix);
};

const texts: Field<string[]> = (value, place) => list(text)(typeof value === "string" ? [value] : value, place);

const SETUP = {
  agent: path,
  root: path,
  model: text,
  repeat: number({ min: 1, max: 1000, whole: true, example: 3 }),
  pass_rate: number({ min: 0.01, max: 1, example: 0.8 }),
  ignore_arguments: list(text),
  record: flag,
  tools: list(text),
  forbidden_tools: list(text),
  order: list(text),
  sequence: list(text),
  calls: list(call),
  answer: texts,
  max_steps: number({ min: 1, whole: true, example: 5 }),
  max_cost_usd: number({ min: 0, example: 0.05 }),
};

type Entry = Partial<Setup> & Pick<BenchmarkTask, "id" | "task">;

const tasks: Field<Entry[]> = (value, place) => {
  if (!isTable(value)) throw badSetting(place, "must hold one table for each task", EXAMPLE);
  return Object.entries(value).map(([id, entry]) => {
    const here = { ...place, table: "tasks", key: id };
    const { task, ...own } = table<Setup & { task: string }>({ task: text, ...SETUP })(entry, here);
    if (task === undefined) throw badSetting(here, "has no task", 'Write below it: task = "What the agent is to do"');
    return { ...own, id, task };
  });
};

/** Reads and checks a benchmark file. Keys above the first task are defaults for all. */
export function loadBenchmarks(named?: string, project = "."): Benchmarks {
  const file = named === undefined ? resolve(project, BENCHMARKS_PATH) : resolve(named);
  const refuse = (problem: string): DecisionTracerError =>
    new DecisionTracerError({ code: "no_benchmarks", problem, fix: EXAMPLE });
  if (!existsSync(file) || statSync(file).isDirectory()) throw refuse(`There is no benchmark file ${file}.`);
  const fields = table<Setup & { baselines: string; tasks: Entry[] }>({ ...SETUP, baselines: path, tasks });
  const { tasks: entries, baselines, ...shared } = fields(readToml(file), { file, table: "", key: "" });
  if (!entries?.length) throw refuse(`The benchmark file ${file} has no tasks.`);
  const root = rootOf(file);
  return {
    file,
    root,
    baselines: pathFrom(root, baselines ?? "baselines"),
    tasks: entries.map((entry) => {
      const task = { repeat: 1, pass_rate: 1, ignore_arguments: [], record: true, ...shared, ...entry };
      return { ...task, agent: task.agent && pathFrom(root, task.agent), root: task.root && pathFrom(root, task.root) };
    }),
  };
}
