import { differenceTitle } from "../analysis/check/wording.js";
import { count, shortId } from "../analysis/wording/units.js";
import type { ReplayDifference, ReplayResult } from "../langchain/replay/types.js";
import { redact } from "./redact.js";
import { Lines } from "./story/lines.js";
import { PLAIN, type Terminal } from "./terminal.js";

/** Characters shown on each side of a change, and of the change itself. */
const AROUND = 60;
const CHANGED = 240;

/** A replay's verdict, with the first difference. */
export function formatReplay(result: ReplayResult, terminal: Terminal = PLAIN): string {
  const { difference, replayed, live, from } = result;
  const lines = new Lines(terminal);
  const { bold, green, red, yellow } = lines.palette;
  const mode = from !== null ? `live from step ${from}` : live.tools > 0 ? "no model called" : "offline";
  lines.line(
    "",
    `Replay of run ${shortId(result.trace_id)} · ${mode}${result.scripted ? " · a scripted model" : ""}`,
    bold,
  );
  const calls = ({ decisions, tools }: ReplayResult["live"]): string =>
    `${count(decisions, "model call")}, ${count(tools, "tool call")}`;
  if (difference) addDifference(lines, difference, from === null ? red : yellow);
  else if (from === null) lines.line("", "Today's agent matches the recording.", green);
  lines.field("Reused", calls(replayed));
  if (from !== null || live.tools > 0) lines.field("Live", calls(live));
  for (const note of result.notes) lines.field("Note", note, yellow);
  return lines.toString();
}

function addDifference(lines: Lines, difference: ReplayDifference, paint?: (text: string) => string): void {
  const { before, after } = difference;
  lines.line("", differenceTitle(difference), paint);
  const [was, is] = aroundChange(redact(before ?? ""), redact(after ?? ""));
  if (before !== null) lines.field("Was", was);
  if (after !== null) lines.field("Now", is);
}

/** Both texts, cut to where they differ. Quoted, so that a change in spaces or line ends shows. */
function aroundChange(before: string, after: string): [string, string] {
  const [a, b] = [[...before], [...after]];
  const shorter = Math.min(a.length, b.length);
  let start = 0;
  let tail = 0;
  while (start < shorter && a[start] === b[start]) start++;
  while (tail < shorter - start && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const cut = (text: string[]): string => {
    const from = Math.max(0, start - AROUND);
    const to = Math.min(text.length - tail + AROUND, start + CHANGED);
    const piece = text.slice(from, to).join("").replaceAll("\n", "\\n");
    return `"${from > 0 ? "…" : ""}${piece}${to < text.length ? "…" : ""}"`;
  };
  return [cut(a), cut(b)];
}
