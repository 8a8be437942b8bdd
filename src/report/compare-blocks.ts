import type { Divergence } from "../analysis/compare/divergence.js";
import type { Comparison, ModelComparison, Repeats, TaskComparison } from "../analysis/compare/types.js";
import { groupBy } from "../analysis/group-by.js";
import { rateText } from "../analysis/wording/finding-text.js";
import { count, dollars, duration, shortId } from "../analysis/wording/units.js";
import type { Block, TableColumn } from "./document/blocks.js";

const MAX_DETAILED_TASKS = 3;
const MAX_LISTED_TASKS = 60;
const MAX_PATHS = 6;
const MAX_ROWS = 40;
const MAX_K = 8;
const UNKNOWN = "-";

/** The overview first; then each task in full, or a line for each where there are many. */
export function compareBlocks({ models, tasks }: Comparison): Block[] {
  const runs = models.reduce((sum, model) => sum + model.runs, 0);
  const scripted = models.some((model) => model.scripted) ? " (scripted models)" : "";
  return [
    {
      heading: `${count(runs, "run")} of ${count(tasks.length, "task")} on ${count(models.length, "model")}${scripted}`,
    },
    ...overview(models),
    ...(tasks.length <= MAX_DETAILED_TASKS ? tasks.flatMap(taskBlocks) : taskList(tasks)),
  ];
}

function overview(models: ModelComparison[]): Block[] {
  const or = (value: number | null, text: (value: number) => string): string =>
    value === null ? UNKNOWN : text(value);
  const number = (title: string, drop?: number): TableColumn => ({ title, align: "right", drop });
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
        or(model.mean_steps, (steps) => steps.toFixed(1)),
        or(model.mean_tool_calls, (calls) => calls.toFixed(1)),
        or(model.median_latency_ms, duration),
        or(model.mean_tokens, (tokens) => count(Math.round(tokens))),
        or(model.mean_cost_usd, dollars),
      ]),
    ),
    { text: "Figures are per run: means, and the median time.", tone: "quiet" as const },
  ];
  const ks = Array.from(
    { length: Math.min(MAX_K, Math.max(...models.map(({ pass_hat_k }) => pass_hat_k.length))) },
    (_, k) => k,
  );
  const steadiness = (model: ModelComparison): string =>
    model.steady_tasks && model.tasks > 1 ? rateText(model.steady_tasks) : UNKNOWN;
  if (ks.length === 0 && models.every((model) => steadiness(model) === UNKNOWN)) return blocks;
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
        ...ks.map((k) => model.pass_hat_k[k]?.toFixed(3) ?? UNKNOWN),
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
    runs.every(({ passed }) => passed === null) ? UNKNOWN : count(runs.filter(({ passed }) => passed).length),
    count(distinct_paths),
    split ? `turn ${split.turn}: ${splitText(split)}` : runs.length > 1 ? "none" : UNKNOWN,
  ]);
  const right = (title: string): TableColumn => ({ title, align: "right" });
  const cut =
    shown.length < tasks.length ? `These are the ${shown.length} tasks with the most paths; --json has all. ` : "";
  return [
    { heading: "Tasks" },
    table(
      [
        { title: "Task", min: 12 },
        right("Runs"),
        right("Passed"),
        right("Paths"),
        { title: "First divergence", min: 20 },
      ],
      rows,
    ),
    { text: `${cut}See one task's runs side by side with --task-id.`, tone: "quiet" },
  ];
}

function splitText({ kind, branches }: Divergence): string {
  if (kind === "arguments") return `the arguments of ${pathText(branches[0]?.tools ?? [], " + ")}`;
  return branches.map(({ action, tools }) => (tools.length > 0 ? pathText(tools, " + ") : action)).join(" or ");
}

function taskBlocks(task: TaskComparison): Block[] {
  const { runs, first_divergence: split, alignment, differences } = task;
  const blocks: Block[] = [
    {
      heading:
        task.task === null || task.task === task.task_id
          ? `Task: ${task.task_id}`
          : `Task ${task.task_id}: ${task.task}`,
    },
  ];
  if (runs.length === 1) return [...blocks, { text: "There is one run, and nothing to compare it with." }];
  const letter = (place: number): string => String.fromCharCode(65 + (alignment?.runs.indexOf(place) ?? 0));
  const who = (places: number[]): string =>
    groupBy(places, (place) => runs[place]?.model)
      .map((own) => `${modelName(runs[own[0]]?.model ?? null)}${own.length > 1 ? ` ×${own.length}` : ""}`)
      .join(", ");
  if (split) {
    blocks.push({
      text: `The runs first diverge at turn ${split.turn}${split.kind === "arguments" ? ", in the arguments" : ""}:`,
    });
    blocks.push({
      items: split.branches.slice(0, MAX_PATHS).map(({ action, runs: places }) => `${who(places)}: ${action}`),
    });
  } else if (alignment || task.paths.length > 0)
    blocks.push({ text: "No divergence: the runs that finished made the same calls." });

  if (alignment) {
    const chosen = alignment.runs.flatMap((place) => runs[place] ?? []);
    const from = alignment.rows.length > MAX_ROWS ? Math.max(0, alignment.rows.findIndex(({ same }) => !same) - 2) : 0;
    const rows = alignment.rows.slice(from, from + MAX_ROWS);
    const outcome = ({ status, passed }: (typeof runs)[number]): string =>
      passed === null ? status : passed ? "passed" : "not passed";
    blocks.push({
      columns: [
        { title: " " },
        ...alignment.runs.map((place) => ({
          title: `${letter(place)} ${modelName(runs[place]?.model ?? null)}`,
          min: 8,
        })),
      ],
      rows: [
        ["", ...chosen.map((run) => `${shortId(run.trace_id)} ${outcome(run)}`)],
        ...rows.map(({ same, cells }) => [
          same ? "=" : "≠",
          ...cells.map((cell) => (cell ? `${cell.step === null ? "" : `${cell.step}. `}${cell.action}` : "")),
        ]),
      ],
      tones: ["quiet", ...rows.map(({ same }) => (same ? undefined : "warning"))],
    });
    if (rows.length < alignment.rows.length)
      blocks.push({
        text: `${rows.length} of ${alignment.rows.length} rows are shown; --json has all.`,
        tone: "quiet",
      });
    const baseAnswer =
      differences.some(({ kind }) => kind === "answer") && chosen[0]?.answer ? [`A answered: ${chosen[0].answer}`] : [];
    const items = [...baseAnswer, ...differences.map(({ run, text }) => `${letter(run)} ${text}`)];
    if (items.length > 0) blocks.push({ text: "Differences from A:" }, { items });
  }
  const failed = runs.filter(({ status }) => status === "error" || status === "aborted");
  if (failed.length > 0) {
    const names = failed.slice(0, MAX_PATHS).map(({ trace_id, model }) => `${shortId(trace_id)} (${modelName(model)})`);
    blocks.push({
      text: `Left out of the paths, as ${count(failed.length, "run")} failed: ${names.join(", ")}.`,
      tone: "bad",
    });
  }
  return [...blocks, ...task.models.flatMap(repeatBlocks)];
}

function repeatBlocks({ model, paths, agreement, stable, first_split, passes, runs }: Repeats): Block[] {
  if (!agreement) return [];
  const verdict = stable ? " That is stable." : paths.length === 1 ? " That is too few runs to call it stable." : "";
  const split = first_split
    ? ` They first split at turn ${first_split.turn}${first_split.step === null ? "" : ` (step ${first_split.step})`}.`
    : "";
  const agreed =
    agreement.hits > 1
      ? `${rateText(agreement)} took the commonest path`
      : `no two of ${agreement.samples} took the same path`;
  const passed = passes === null ? "" : ` ${passes} of ${runs} passed.`;
  const more = paths.length > MAX_PATHS ? [`and ${paths.length - MAX_PATHS} more`] : [];
  return [
    {
      text: `Repeats on ${modelName(model)}: ${agreed}.${verdict}${split}${passed} Paths:`,
    },
    { items: [...paths.slice(0, MAX_PATHS).map(({ tools, count: times }) => `${times}× ${pathText(tools)}`), ...more] },
  ];
}

function pathText(tools: string[], joint = " > "): string {
  const repeats: [string, number][] = [];
  for (const tool of tools) {
    const last = repeats.at(-1);
    if (last?.[0] === tool) last[1]++;
    else repeats.push([tool, 1]);
  }
  return repeats.map(([tool, times]) => (times > 1 ? `${tool} ×${times}` : tool)).join(joint) || "(no tools)";
}

function modelName(model: string | null): string {
  return model ?? "unknown";
}

/** Leaves out the columns in which nothing is known. */
function table(columns: TableColumn[], rows: string[][]): Block {
  const keeps = (_: unknown, index: number): boolean => rows.some((row) => row[index] !== UNKNOWN);
  return { columns: columns.filter(keeps), rows: rows.map((row) => row.filter(keeps)) };
}
