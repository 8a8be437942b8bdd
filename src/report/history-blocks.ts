import type { Commit, History, HistoryEntry } from "../analysis/check/types.js";
import { changeTitle, lineDiff } from "../analysis/check/wording.js";
import { changeBlocks } from "./check-blocks.js";
import type { Block } from "./document/blocks.js";

const WHAT: Record<HistoryEntry["kind"], string> = {
  added: "Baseline added",
  earliest: "Earliest baseline in this clone",
  behaviour: "Behaviour changed",
  harness: "Same behaviour",
  renamed: "Renamed",
  removed: "Baseline removed",
  unreadable: "Baseline cannot be read",
};
const MAX_FILES = 8;

export function historyBlocks({ tasks, notes }: History): Block[] {
  return [
    ...tasks.flatMap(({ id, entries }): Block[] => [{ heading: id }, ...entries.flatMap(entryBlocks)]),
    ...notes.map((text): Block => ({ text, tone: "warning" })),
  ];
}

function entryBlocks(entry: HistoryEntry): Block[] {
  const { kind, paths_added, paths_removed, changes, files } = entry;
  const title = `${WHAT[kind]} in ${commitText(entry)}`;
  if (kind !== "behaviour")
    return [{ text: [title, ...changes.map(changeTitle)].map((text) => `${text}.`).join(" "), tone: "quiet" }];
  const diffs = Array.from({ length: Math.max(paths_added.length, paths_removed.length) }, (_, index) => ({
    code: lineDiff(paths_removed[index] ?? [], paths_added[index] ?? []),
  }));
  const blocks: Block[] = [{ text: `${title}:`, tone: "warning" }, ...diffs];
  for (const change of changes) {
    blocks.push(...changeBlocks(change));
    if (change.origin) blocks.push({ text: `That text entered the code in ${commitText(change.origin)}.` });
  }
  if (changes.length === 0)
    blocks.push({ text: "The model's id, the prompt, the tools and the settings did not change." });
  const more = files.length > MAX_FILES ? ` and ${files.length - MAX_FILES} more` : "";
  if (files.length > 0) blocks.push({ text: `Committed with it: ${files.slice(0, MAX_FILES).join(", ")}${more}` });
  return blocks;
}

function commitText({ commit, date, author, subject }: Commit): string {
  return `${commit.slice(0, 8)} (${date.slice(0, 10)}, ${author}) "${subject}"`;
}
