import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { ChainStep } from "../../../analysis/chain/types.js";
import { count, duration, tokenTotal } from "../../../analysis/wording/units.js";
import type { StoryStep } from "./story.js";

export interface Scale {
  /** Null where the steps have no times, and so stand in their order. */
  span_ms: number | null;
  hasTokens: boolean;
  hasCost: boolean;
  /** As shares of the whole. */
  place(step: ChainStep): { left: number; width: number };
}

interface Props {
  steps: StoryStep[];
  scale: Scale;
  selected: number | undefined;
  onSelect(step: number | undefined): void;
}

const WIDTH = 1000;

export function scaleOf(steps: ChainStep[]): Scale {
  let [start, end] = [Number.POSITIVE_INFINITY, 0];
  for (const { started_at, latency_ms } of steps) {
    if (started_at === null) continue;
    start = Math.min(start, started_at * 1000);
    end = Math.max(end, started_at * 1000 + (latency_ms ?? 0));
  }
  const span = end > start ? end - start : null;
  return {
    span_ms: span,
    hasTokens: steps.some((step) => tokensOf(step) !== null),
    hasCost: steps.some((step) => step.type === "llm_decision" && step.cost_usd !== null),
    place: ({ step, started_at, latency_ms }) =>
      span === null || started_at === null
        ? { left: (step - 1) / steps.length, width: span === null ? 0.85 / steps.length : 0 }
        : { left: (started_at * 1000 - start) / span, width: (latency_ms ?? 0) / span },
  };
}

/** Decisions above the line, as tall as their tokens; actions below it. */
export function Timeline({ steps, scale, selected, onSelect }: Props): VNode {
  const { bar, paths, most } = useMemo(() => {
    const most = steps.reduce((top, step) => Math.max(top, tokensOf(step) ?? 0), 0);
    const bar = (step: ChainStep, isWhole = false): string => {
      const { left, width } = scale.place(step);
      const tall = most > 0 ? Math.max(3, (28 * (tokensOf(step) ?? 0)) / most) : 14;
      const [top, height] = isWhole ? [0, 46] : step.type === "tool_call" ? [34, 9] : [31 - tall, tall];
      const wide = Math.max(width * WIDTH, 3);
      return `M${Math.min(left * WIDTH, WIDTH - 3)} ${top}h${wide}v${height}h${-wide}z`;
    };
    const paths: Record<string, string> = { llm_decision: "", tool_call: "", warn: "", bad: "" };
    for (const step of steps) paths[step.trouble?.tone ?? step.type] += bar(step);
    return { bar, paths, most };
  }, [steps, scale]);
  function pick(event: PointerEvent): void {
    const box = (event.currentTarget as Element).getBoundingClientRect();
    const share = (event.clientX - box.left) / box.width;
    const distance = (step: ChainStep): number => {
      const { left, width } = scale.place(step);
      // Of steps that overlap, the shortest wins.
      return Math.max(left - share, share - left - width, 0) + width / WIDTH;
    };
    if (steps.length > 0) onSelect(steps.reduce((best, step) => (distance(step) < distance(best) ? step : best)).step);
  }
  const current = steps[(selected ?? 0) - 1];

  return (
    <div class="timeline">
      <div class="legend">
        <span class="key llm_decision">Decisions{most > 0 && `, up to ${count(most, "token")}`}</span>
        <span class="key tool_call grow">Actions</span>
        <span>{scale.span_ms === null ? "in order; times unknown" : duration(scale.span_ms)}</span>
      </div>
      <svg
        viewBox={`0 0 ${WIDTH} 46`}
        preserveAspectRatio="none"
        role="img"
        aria-label="Timeline of the steps"
        onPointerDown={pick}
      >
        {current && <path class="cursor" d={bar(current, true)} />}
        {Object.entries(paths).map(([kind, path]) => path && <path key={kind} class={kind} d={path} />)}
      </svg>
    </div>
  );
}

function tokensOf(step: ChainStep): number | null {
  return step.type === "llm_decision" ? tokenTotal(step.usage) : null;
}
