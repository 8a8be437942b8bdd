import type { VNode } from "preact";
import { excerpt } from "../../../analysis/chain/excerpt.js";
import type { ChainStep } from "../../../analysis/chain/types.js";
import { escapeLine } from "../../../analysis/wording/escape.js";
import { count, dollars, duration, known, tokenTotal } from "../../../analysis/wording/units.js";
import { Icon } from "../parts/icon.js";
import { href } from "../route.js";
import { type ChainLine, titleOf } from "./story.js";
import type { Scale } from "./timeline.js";

interface Props {
  line: ChainLine;
  runId: string;
  scale: Scale;
  selected: number | undefined;
  isFolded: boolean;
  onFold(): void;
}

export function ChainRow(props: Props): VNode {
  const { line, isFolded, onFold } = props;
  if (line.inner.length === 0) return <StepLink {...props} />;
  return (
    <div class="foldable">
      <StepLink {...props} />
      <button
        type="button"
        class="plain fold"
        style={{ marginLeft: indentOf(line) }}
        tabIndex={-1}
        aria-label={`Steps inside step ${line.step.step}`}
        aria-expanded={!isFolded}
        onClick={onFold}
      >
        <Icon name="fold" />
      </button>
    </div>
  );
}

function indentOf({ within }: ChainLine): string {
  return `${Math.min(within.length, 4) * 40}px`;
}

function StepLink({ line, runId, scale, selected, isFolded }: Props): VNode {
  const { step, inner, told } = line;
  const link = href({ run: runId, step: step.step });
  const nesting = <span class="nesting" style={{ width: indentOf(line) }} />;
  if (told) {
    return (
      <a class="step user" href={link} tabIndex={-1}>
        <span class="number" />
        {nesting}
        <Icon name="user" />
        <span class="words">
          <span class="title">{told.title}</span>
          <span class="clip muted">{escapeLine(told.excerpt)}</span>
        </span>
      </a>
    );
  }
  const isDecision = step.type === "llm_decision";
  const { trouble } = step;
  const { left, width } = scale.place(step);
  const spent = isDecision && [
    scale.hasTokens && `${known(tokenTotal(step.usage), count) ?? "?"} tokens`,
    scale.hasCost && (known(step.cost_usd, dollars) ?? "$?"),
  ];
  const hiddenProblems = inner.filter(({ trouble }) => trouble).length;
  const isSelected = step.step === selected;
  return (
    <a
      class={`step ${step.type}`}
      href={link}
      aria-current={isSelected ? "step" : undefined}
      tabIndex={isSelected ? 0 : -1}
    >
      <span class="number">{step.step}</span>
      {nesting}
      <Icon name={!isDecision ? "tool" : step.tool_calls.length === 0 && step.said ? "reply" : "decision"} />
      <span class="words">
        <span class="title">
          <span class="clip">{escapeLine(titleOf(step))}</span>
          {trouble && <span class={`badge ${trouble.tone}`}>{trouble.label}</span>}
          {!isDecision && step.paused ? (
            <span class="badge warn">paused</span>
          ) : (
            !step.finished && <span class="badge warn">unfinished</span>
          )}
          {isFolded && (
            <span class={`badge folded ${hiddenProblems > 0 ? "warn" : "quiet"}`}>
              {count(inner.length, "step")}
              {hiddenProblems > 0 && `, ${count(hiddenProblems, "problem")}`}
            </span>
          )}
          {step.retry_of !== null && <span class="badge quiet">retry</span>}
          {isDecision && step.reasoning_kind === "tested" && <span class="badge tested">cause tested</span>}
        </span>
        <span class="clip muted">{escapeLine(gistOf(step))}</span>
      </span>
      {(scale.span_ms !== null || scale.hasTokens) && (
        <span class="spent">
          {scale.span_ms !== null && (
            <span class="timing">
              <span class="track wide">
                <span style={{ left: `${left * 97}%`, width: `${width * 97}%` }} />
              </span>
              <span>{known(step.latency_ms, duration) ?? "?"}</span>
            </span>
          )}
          <span>{(spent ? spent.filter(Boolean).join(" · ") : "") || "\u00a0"}</span>
        </span>
      )}
    </a>
  );
}

function gistOf(step: ChainStep): string {
  if (step.error) return excerpt(step.error.message);
  if (step.type === "tool_call") return step.output_summary;
  if (step.tool_calls.length === 0) return step.said;
  if (step.reasoning_trace) return `“${excerpt(step.reasoning_trace)}”`;
  // The title names a lone call's tool already.
  return step.tool_calls.length === 1 ? step.output_summary.replace(/^[^(]*\(|\)$/g, "") : step.output_summary;
}
