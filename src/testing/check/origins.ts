// A prompt is often reworded in one commit and the baseline updated in a later one.
import type { Change, Commit, History } from "../../analysis/check/types.js";
import { BASELINE_SUFFIX } from "./baseline-files.js";
import { gitLog } from "./git.js";

/** Each search is a git process. */
const MAX_SEARCHES = 20;
const AROUND = 16;
const TEXTS = new Set(["task", "model", "system_prompt", "tool_description"]);
/** Baselines and traces quote the text, but did not bring it. */
const NOT_RECORDS = [BASELINE_SUFFIX, ".jsonl"].map((suffix) => `:(top,exclude)*${suffix}`);

/** For the newest changes of behaviour, finds the commit since the baseline before that brought each new text. */
export async function addOrigins(cwd: string, tasks: History["tasks"]): Promise<void> {
  const found = new Map<string, Commit | undefined>();
  const pairs = tasks
    .flatMap(({ entries }) => entries.map((entry, index) => ({ entry, earlier: entries[index + 1] })))
    .sort((a, b) => Date.parse(b.entry.date) - Date.parse(a.entry.date));
  for (const { entry, earlier } of pairs) {
    if (entry.kind !== "behaviour" || !earlier) continue;
    for (const change of entry.changes) {
      const text = newText(change);
      if (text === "") continue;
      const args = [`-S${text}`, `${earlier.commit}..${entry.commit}`, "--", ":(top)", ...NOT_RECORDS];
      const key = args.join(" ");
      if (!found.has(key) && found.size < MAX_SEARCHES) found.set(key, (await gitLog(cwd, args)).at(-1)?.commit);
      const origin = found.get(key);
      if (origin && origin.commit !== entry.commit) change.origin = origin;
    }
  }
}

/** The new text around its first difference, within one line. */
function newText({ kind, before, after }: Change): string {
  if (!TEXTS.has(kind) || before === null || after === null) return "";
  const old = new Set(before.split("\n"));
  const line = after.split("\n").find((one) => !old.has(one) && one.trim() !== "") ?? "";
  const characters = [...line];
  // The longest start of the line that the old text holds, by bisection: a prompt is often one long line.
  let start = 0;
  for (let most = characters.length; start < most; ) {
    const middle = Math.ceil((start + most) / 2);
    if (before.includes(characters.slice(0, middle).join(""))) start = middle;
    else most = middle - 1;
  }
  if (start === characters.length) return "";
  const text = characters.slice(Math.max(0, start - AROUND), start + AROUND).join("");
  return text.includes("\0") ? "" : text;
}
