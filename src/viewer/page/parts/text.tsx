// Trace text, shown as text: long ones are cut, around their highlights if they have any.
import type { ComponentChild, VNode } from "preact";
import { useState } from "preact/hooks";
import { escapeText } from "../../../analysis/wording/escape.js";
import { count } from "../../../analysis/wording/units.js";
import { OMITTED } from "../../../trace/events.js";
import { REDACTED } from "../../../trace/redaction/rule.js";

export interface Mark {
  start: number;
  end: number;
  kind: "cause" | "source";
  /** The one that a link led to. */
  isTarget?: boolean;
}

interface Props {
  text: string;
  marks?: Mark[];
  /** How many characters show at first. */
  limit?: number;
  code?: boolean;
}

const MARGIN = 260;
const MORE = 100_000;

export function Text({ text, marks = [], limit = 900, code = /^\s*[[{]/.test(text) }: Props): VNode {
  const [extra, setExtra] = useState(0);
  if (text === OMITTED) return <p class="faint">Not recorded: a privacy setting left it out.</p>;
  if (text.trim() === "") return <p class="faint">Empty</p>;
  const sorted = marks.toSorted((a, b) => a.start - b.start || b.end - a.end);
  const first = sorted[0]?.start ?? 0;
  const from = extra > 0 || first < 2 * MARGIN ? 0 : first - MARGIN;
  const wanted = (sorted.reduce((last, { end }) => Math.max(last, end + MARGIN), 0) || limit) + extra;
  const to = wanted + MARGIN > text.length ? text.length : wanted;
  const parts: ComponentChild[] = [];
  let at = from;
  for (const { start, end, kind, isTarget } of sorted) {
    if (end <= at) continue;
    parts.push(
      plain(text.slice(at, Math.max(at, start))),
      <mark class={isTarget ? `${kind} target` : kind}>{plain(text.slice(Math.max(at, start), end))}</mark>,
    );
    at = end;
  }
  const hidden = text.length - (to - from);
  return (
    <div class={code ? "text code" : "text"}>
      {from > 0 && "… "}
      {parts}
      {plain(hidden > 0 ? text.slice(at, to).replace(/[\ud800-\udbff]$/, "") : text.slice(at).trimEnd())}
      {to < text.length && "… "}
      {hidden > 0 && (
        <button type="button" class="link" onClick={() => setExtra(extra + MORE)}>
          Show {count(Math.min(hidden, from + MORE))} more characters
        </button>
      )}
    </div>
  );
}

function plain(text: string): ComponentChild[] {
  return escapeText(text)
    .split(REDACTED)
    .flatMap((part, index) => (index === 0 ? [part] : [<span class="redacted">{REDACTED}</span>, part]));
}
