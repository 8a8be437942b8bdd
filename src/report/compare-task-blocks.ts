import type { Alignment, Repeats, TaskComparison } from "../analysis/compare/types.js";
import { groupBy } from "../analysis/group-by.js";
import { rateText } from "../analysis/wording/finding-text.js";
import { count, shortId } from "../analysis/wording/units.js";
import type { Block } from "./document/blocks.js";

const MAX_PATHS = 6;
const MAX_ROWS = 40;

/** One task in full: where its runs part, the runs side by side, and each model's repeats. */
export function compareTaskBlocks(task: TaskComparison): Block[] {
  const { runs, first_divergence: split, alignment } = task;
  const blocks: Block[] = [
    {
      heading:
        task.task === null || task.task === task.task_id
          ? `Task: ${task.task_id}`
          : `Task ${task.task_id}: ${task.task}`,
    },
  ];
  if (runs.length === 1) return [...blocks, { text: "There is one run, and nothing to compare it with." }];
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

  if (alignment) blocks.push(...alignmentBlocks(task, alignment));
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

function alignmentBlocks({ runs, differences }: TaskComparison, alignment: Alignment): Block[] {
  const letter = (place: number): string => String.fromCharCode(65 + alignment.runs.indexOf(place));
  const blocks: Block[] = [];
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
  return blocks;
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

export function pathText(tools: string[], joint = " > "): string {
  const repeats: [string, number][] = [];
  for (const tool of tools) {
    const last = repeats.at(-1);
    if (last?.[0] === tool) last[1]++;
    else repeats.push([tool, 1]);
  }
  return repeats.map(([tool, times]) => (times > 1 ? `${tool} ×${times}` : tool)).join(joint) || "(no tools)";
}

export function modelName(model: string | null): string {
  return model ?? "unknown";
}
