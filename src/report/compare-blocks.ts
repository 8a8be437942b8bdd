import type { Divergence } from "../analysis/compare/divergence.js";
import type { Comparison, ModelComparison, TaskComparison } from "../analysis/compare/types.js";
import { rateText } from "../analysis/wording/finding-text.js";
import { count, dollars, duration, known } from "../analysis/wording/units.js";
import { compareTaskBlocks, modelName, pathText } from "./compare-task-blocks.js";
import type { Block, TableColumn } from "./document/blocks.js";

const MAX_DETAILED_TASKS = 3;
const MAX_LISTED_TASKS = 60;
const MAX_K = 8;

/** The overview first; then each task in full, or a line for each where there are many. */
export function compareBlocks({ models, tasks }: Comparison): Block[] {
  const runs = models.reduce((sum, model) => sum + model.runs, 0);
  const scripted = models.some((model) => model.scripted) ? " (scripted models)" : "";
  return [
    {
      heading: `${count(runs, "run")} of ${count(tasks.length, "task")} on ${count(models.length, "model")}${scripted}`,
    },
    ...overview(models),
    ...(tasks.length <= MAX_DETAILED_TASKS ? tasks.flatMap(compareTaskBlocks) : taskList(tasks)),
  ];
}

function overview(models: ModelComparison[]): Block[] {
  const blocks = [
    table(
      [
        { title: "Model", min: 16 },
        number("Runs"),
        number("Errors"),
        number("Steps"),
        number("Tool calls", 3),
        number("Time", 2),
        number("Tokens", 4),
        number("Cost", 1),
      ],
      models.map((model) => [
        modelName(model.model),
        count(model.runs),
        count(model.errors),
        known(model.mean_steps, (steps) => steps.toFixed(1)),
        known(model.mean_tool_calls, (calls) => calls.toFixed(1)),
        known(model.median_latency_ms, duration),
        known(model.mean_tokens, (tokens) => count(Math.round(tokens))),
        known(model.mean_cost_usd, dollars),
      ]),
    ),
    { text: "Figures are per run: means, and the median time.", tone: "quiet" as const },
  ];
  const ks = Array.from(
    { length: Math.min(MAX_K, Math.max(...models.map(({ pass_hat_k }) => pass_hat_k.length))) },
    (_, k) => k,
  );
  const steadiness = (model: ModelComparison): string | null =>
    model.steady_tasks && model.tasks > 1 ? rateText(model.steady_tasks) : null;
  if (ks.length === 0 && models.every((model) => steadiness(model) === null)) return blocks;
  return [
    ...blocks,
    table(
      [
        { title: "Model", min: 16 },
        ...ks.map((k) => number(`pass^${k + 1}`, k || undefined)),
        { title: "Tasks whose repeats took one path", min: 20 },
      ],
      models.map((model) => [
        modelName(model.model),
        ...ks.map((k) => model.pass_hat_k[k]?.toFixed(3) ?? null),
        steadiness(model),
      ]),
    ),
  ];
}

function taskList(tasks: TaskComparison[]): Block[] {
  const shown =
    tasks.length > MAX_LISTED_TASKS
      ? tasks.toSorted((a, b) => b.distinct_paths - a.distinct_paths).slice(0, MAX_LISTED_TASKS)
      : tasks;
  const rows = shown.map(({ task_id, runs, distinct_paths, first_divergence: split }) => [
    task_id,
    count(runs.length),
    runs.every(({ passed }) => passed === null) ? null : count(runs.filter(({ passed }) => passed).length),
    count(distinct_paths),
    split ? `turn ${split.turn}: ${splitText(split)}` : runs.length > 1 ? "none" : null,
  ]);
  const cut =
    shown.length < tasks.length ? `These are the ${shown.length} tasks with the most paths; --json has all. ` : "";
  return [
    { heading: "Tasks" },
    table(
      [
        { title: "Task", min: 12 },
        number("Runs"),
        number("Passed"),
        number("Paths"),
        { title: "First divergence", min: 20 },
      ],
      rows,
    ),
    {
      text: `${cut}See one task's runs side by side with --task-id, or with --text where it has no id.`,
      tone: "quiet",
    },
  ];
}

function splitText({ kind, branches }: Divergence): string {
  if (kind === "arguments") return `the arguments of ${pathText(branches[0]?.tools ?? [], " + ")}`;
  return branches.map(({ action, tools }) => (tools.length > 0 ? pathText(tools, " + ") : action)).join(" or ");
}

function number(title: string, drop?: number): TableColumn {
  return { title, align: "right", drop };
}

/** Leaves out the columns in which nothing is known. */
function table(columns: TableColumn[], rows: (string | null)[][]): Block {
  const keeps = (_: unknown, index: number): boolean => rows.some((row) => row[index] !== null);
  return { columns: columns.filter(keeps), rows: rows.map((row) => row.filter(keeps).map((cell) => cell ?? "-")) };
}
