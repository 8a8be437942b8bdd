// The words for a failure, which the reports and the matchers share.
import { diffArrays } from "diff";
import type { Change, Departure } from "./types.js";

const CONTEXT_LINES = 2;
const MAX_LINES = 40;
const MAX_EDITS = 500;
/** Characters kept before the first difference in a long line, and in all. */
const LEAD = 60;
const LINE_LENGTH = 300;

export function changeTitle({ kind, name, before, after, message }: Change & { message?: number | null }): string {
  const verb = before === null ? "is new" : after === null ? "is gone" : "changed";
  const titles = new Map([
    ["task", `The task's text ${verb}`],
    ["model", `The model ${verb}`],
    ["system_prompt", `The system prompt ${verb}`],
    ["tool", `The tool ${name} ${verb}`],
    ["tool_description", `The description of ${name} changed`],
    ["tool_parameters", `The parameters of ${name} changed`],
    ["tool_order", "The order of the tools changed"],
    ["setting", `The setting ${name} ${verb}`],
    ["message", `${message == null ? "A message" : `Message ${message}`} (${name}) ${verb}`],
    ["extra_call", "The agent makes one more model call"],
    ["missing_call", "The agent no longer makes a model call"],
    ["tool_call", `A call of ${name ?? "a retriever"} ${verb}`],
  ]);
  return titles.get(kind) ?? `The ${name ?? kind} changed`;
}

/** The same for a replay, which knows the step. */
export function differenceTitle(difference: Change & { step: number | null }): string {
  const place = difference.step === null ? "After the last step" : `Step ${difference.step} differs`;
  return `${place}: ${changeTitle(difference).replace(/^./, (first) => first.toLowerCase())}.`;
}

export function changeDiff({ before, after }: Change): string {
  return lineDiff(before?.split("\n") ?? [], after?.split("\n") ?? []);
}

export function departureTitle({ turn, kind }: Departure): string {
  return `The path leaves the baseline at turn ${turn}, ${kind === "tools" ? "in its tools" : "in its arguments"}`;
}

/** Lines marked `-` and `+`, with a little context. */
export function lineDiff(before: string[], after: string[]): string {
  const parts = diffArrays(before, after, { maxEditLength: MAX_EDITS }) ?? [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];
  const lines = parts.flatMap(({ value, added, removed }, index) => {
    if (added || removed) {
      const partner = parts[added ? index - 1 : index + 1];
      const others = partner?.added || partner?.removed ? partner.value : [];
      const shown = value
        .slice(0, MAX_LINES / 2)
        .map((line, at) => `${added ? "+" : "-"} ${clipped(line, others[at])}`);
      return value.length > shown.length ? [...shown, "  …"] : shown;
    }
    const head = index === 0 ? 0 : CONTEXT_LINES;
    const tail = index === parts.length - 1 ? 0 : CONTEXT_LINES;
    const isLong = value.length > head + tail + 1;
    const kept = isLong ? [...value.slice(0, head), "…", ...value.slice(value.length - tail)] : value;
    return kept.map((line) => `  ${clipped(line)}`.trimEnd());
  });
  return (lines.length > MAX_LINES + 2 ? [...lines.slice(0, MAX_LINES), "  …"] : lines).join("\n");
}

/** A long line is cut to where it differs from `other`. */
function clipped(line: string, other = ""): string {
  if (line.length <= LINE_LENGTH && other.length <= LINE_LENGTH) return line;
  const [own, theirs] = [[...line], [...other]];
  let same = 0;
  while (same < own.length && own[same] === theirs[same]) same++;
  const start = Math.max(0, same - LEAD);
  const end = start + LINE_LENGTH;
  return `${start > 0 ? "…" : ""}${own.slice(start, end).join("")}${end < own.length ? "…" : ""}`;
}
