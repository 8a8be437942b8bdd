import type { Change, CheckResult, RunVerdict, TaskCheck } from "../analysis/check/types.js";
import { changeDiff, changeTitle, departureTitle, lineDiff } from "../analysis/check/wording.js";
import { groupBy } from "../analysis/group-by.js";
import { commandLine } from "../analysis/wording/shell.js";
import { count, percent, shortId } from "../analysis/wording/units.js";
import type { Block, Tone } from "./document/blocks.js";

const TONES: Record<TaskCheck["status"], Tone> = {
  passed: "good",
  updated: "warning",
  failed: "bad",
  no_baseline: "bad",
  error: "bad",
};
const MODES = { live: "Check", update: "Check, accepting changes", offline: "Check, offline" };
const MAX_KINDS_OF_RUN = 3;

/** `args` are the arguments with which the suggested command finds the same tasks and settings. */
export function checkBlocks({ mode, tasks, passed }: CheckResult, args: string[] = []): Block[] {
  const counts = groupBy(tasks, statusText).map((group) => `${group.length} ${statusText(group[0])}`);
  const shownIn = new Map<string, string>();
  const details = tasks.flatMap((task): Block[] => {
    const blocks = taskBlocks(task, mode, shownIn);
    return blocks.length > 0 ? [{ heading: `${task.id}: ${statusText(task)}`, level: 3 }, ...blocks] : [];
  });
  const canAccept = mode === "live" && tasks.some(({ status, runs }) => status === "failed" && runs.some(isOnlyNew));
  const needsUpdate = tasks.some(
    ({ status, problem }) => status === "no_baseline" || (mode === "offline" && problem?.kind === "run"),
  );
  const lead = canAccept ? "If the change is meant, accept it:" : "To accept today's behaviour, from a live run:";
  return [
    { heading: `${MODES[mode]}${tasks.some(({ scripted }) => scripted) ? " · a scripted model" : ""}` },
    {
      columns: [{ title: "Task", min: 20 }, { title: "Result" }, { title: "Runs passed", align: "right" }],
      rows: tasks.map((task) => [task.id, statusText(task), runsText(task)]),
      tones: tasks.map(({ status }) => TONES[status]),
    },
    ...details,
    ...(canAccept || needsUpdate ? [{ text: lead }, { code: commandLine("check", ...args, "--update") }] : []),
    { text: `${count(tasks.length, "task")}: ${counts.join(", ")}.`, tone: passed ? "good" : "bad" },
  ];
}

/** All there is to say about one task. A change that `shownIn` holds is named without its diff. */
export function taskBlocks(task: TaskCheck, mode: CheckResult["mode"], shownIn = new Map<string, string>()): Block[] {
  const { id, problem, runs, changes, notes, status } = task;
  const notable = runs.filter(({ error, broken, divergence }) => error || broken.length > 0 || divergence);
  const kinds = groupBy(notable, ({ trace_id, ...rest }) => JSON.stringify(rest));
  const blocks: Block[] = problem ? [{ text: problem.text, tone: "bad" }] : [];
  for (const kind of kinds.slice(0, MAX_KINDS_OF_RUN)) blocks.push(...runBlocks(kind, runs.length));
  if (kinds.length > MAX_KINDS_OF_RUN) blocks.push({ text: "More runs differ. --json has them all.", tone: "quiet" });
  if (status === "passed" && changes.length > 0)
    blocks.push({ text: "The task passes with a changed harness. --update records the change.", tone: "warning" });
  for (const change of changes) {
    const first = shownIn.get(JSON.stringify(change));
    if (first === undefined) shownIn.set(JSON.stringify(change), id);
    blocks.push(
      ...(first === undefined ? changeBlocks(change) : [{ text: `${changeTitle(change)}, as under ${first}.` }]),
    );
  }
  if (mode === "live" && changes.length === 0 && runs.some(({ divergence }) => divergence)) {
    const text = "The model's id, the prompt, the tools and the settings are as in the baseline.";
    blocks.push({ text: `${text} That leaves what the tools returned, the provider's side, or chance.` });
  }
  return [...blocks, ...notes.map((text): Block => ({ text, tone: "quiet" }))];
}

export function changeBlocks(change: Change): Block[] {
  return [{ text: `${changeTitle(change)}:` }, { code: changeDiff(change) }];
}

function runBlocks(alike: [RunVerdict, ...RunVerdict[]], total: number): Block[] {
  const [{ trace_id, error, broken, divergence }] = alike;
  const who = `${total > 1 ? `${alike.length} of ${total} runs, such as` : "Run"} ${shortId(trace_id)}`;
  const blocks: Block[] = error || broken.length > 0 ? [{ text: `${who}:` }, { items: error ? [error] : broken }] : [];
  if (!divergence) return blocks;
  const text = `${blocks.length > 0 ? "" : `${who}. `}${departureTitle(divergence)}:`;
  return [...blocks, { text }, { code: lineDiff(divergence.expected, divergence.actual) }];
}

function isOnlyNew({ broken, divergence }: RunVerdict): boolean {
  return divergence !== null && broken.length === 0;
}

function statusText({ status }: TaskCheck): string {
  return status === "no_baseline" ? "without a baseline" : status === "error" ? "could not run" : status;
}

function runsText({ status, runs, passes, repeat, pass_rate }: TaskCheck): string {
  if (runs.length === 0 || status === "no_baseline") return "-";
  return `${passes}/${repeat}${pass_rate < 1 ? `, needs ${percent(pass_rate)}` : ""}`;
}
