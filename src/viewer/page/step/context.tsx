// What the model saw: what was new, with whatever is highlighted, or all of it.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ChainDecision } from "../../../analysis/chain/types.js";
import { holds } from "../../../analysis/context/id-ranges.js";
import { count } from "../../../analysis/wording/units.js";
import { contentText } from "../../../trace/chat.js";
import { expandRanges } from "../../../trace/ranges.js";
import { MISSING_MESSAGE } from "../../../trace/request.js";
import type { DecisionStep, Run } from "../../../trace/run.js";
import { Altered } from "../parts/badges.js";
import { useSome } from "../parts/some.js";
import { type Mark, Text } from "../parts/text.js";
import { href } from "../route.js";
import type { Story } from "../run/story.js";

type PlacedMark = Mark & { message: number | null };

export function Context({
  story: { run, additions },
  step,
  mark,
}: {
  story: Story;
  step: ChainDecision;
  mark?: string;
}): VNode {
  const [isWhole, setWhole] = useState(false);
  const { request } = run.steps[step.step - 1] as DecisionStep;
  const previous = run.steps.findLast(
    (other): other is DecisionStep =>
      other.step < step.step &&
      other.type === "llm_decision" &&
      other.request !== null &&
      other.inside_step === step.inside_step &&
      other.node === step.node,
  )?.request;
  const ids = expandRanges(request?.messages ?? []);
  const marks = marksOf(run, ids, step, mark);
  const all = ids.map((id, index) => ({
    id,
    index,
    isNew: !previous || (!holds(previous.messages, id) && run.messages[id]?.message.role !== "assistant"),
    own: marks.filter(({ message }) => message === index),
  }));
  const [shown, more] = useSome(
    isWhole ? all : all.filter(({ isNew, own }) => isNew || own.length > 0),
    marks.length > 0 ? 400 : 100,
  );
  if (!request)
    return (
      <section>
        <h3>Context</h3>
        <p class="faint">Unknown: the request was not recorded.</p>
      </section>
    );

  return (
    <section class="context">
      <div class="facts">
        <h3 class="grow">Context</h3>
        <div class="switch">
          <button type="button" aria-pressed={!isWhole} onClick={() => setWhole(false)}>
            What was new
          </button>
          <button type="button" aria-pressed={isWhole} onClick={() => setWhole(true)}>
            All {count(ids.length, "message")}
          </button>
        </div>
      </div>
      {step.dropped_messages > 0 && (
        <p class="notice warn">{count(step.dropped_messages, "earlier message")} dropped or rewritten.</p>
      )}
      {shown.length === 0 && <p class="faint">Nothing new</p>}
      {shown.map(({ id, index, isNew, own }) => {
        const { message = MISSING_MESSAGE, step: from = null, altered = ["missing" as const] } = run.messages[id] ?? {};
        const added = additions[id];
        const isPart = !isWhole && own.length === 0 && previous && added && added.base !== null;
        const text = isPart ? added.text : contentText(message.content);
        const origin = run.steps[(from ?? 0) - 1];
        const others = Array.isArray(message.content)
          ? message.content.filter((part) => part?.type && part.type !== "text")
          : [];
        const calls = Array.isArray(message.tool_calls) ? message.tool_calls : [];
        return (
          <div key={index} class="message">
            <p class="facts">
              <strong>{message.role}</strong>
              {origin && (
                <a href={href({ run: run.trace_id, step: from })}>
                  step {from}
                  {origin.type === "tool_call" && ` · ${origin.tool}`}
                </a>
              )}
              {isWhole
                ? isNew && <span class="badge observed">new</span>
                : !isNew && <span class="faint">seen before</span>}
              {isPart && <span class="faint">added to the prompt</span>}
              {others.map(({ type }, at) => (
                <span key={at} class="badge quiet">
                  {type}, not shown
                </span>
              ))}
              <Altered kinds={altered} />
              <span class="faint end">
                {index + 1} of {ids.length}
              </span>
            </p>
            {(text !== "" || calls.length + others.length === 0) && (
              <Text text={text} marks={own} limit={message.role === "system" ? 300 : 900} />
            )}
            {calls.map((call, at) => (
              <Text key={at} text={`${call?.function?.name} ${call?.function?.arguments}`} code />
            ))}
          </div>
        );
      })}
      {more}
      {isWhole && (
        <details>
          <summary>
            {request.exact
              ? "The request as it was sent: its settings"
              : "Rebuilt from what the model was handed: its settings"}
          </summary>
          <Text text={JSON.stringify({ model: step.model, ...request.params }, null, 2)} code />
        </details>
      )}
    </section>
  );
}

function marksOf(run: Run, ids: number[], { findings }: ChainDecision, asked: string | undefined): PlacedMark[] {
  const [message = -1, start = 0, end = 0] = asked?.split("-").map(Number) ?? [];
  const causes = findings
    .flatMap(({ causes }) => causes.flatMap(({ pieces }) => pieces))
    .map(({ text, ...piece }): PlacedMark => {
      // Redaction may have moved the sentence since it was found.
      const whole = contentText(run.messages[ids[piece.message ?? -1] ?? -1]?.message.content);
      const at = whole.startsWith(text, piece.start) ? -1 : whole.indexOf(text);
      const isTarget = piece.message === message && piece.start === start && piece.end === end;
      return { ...piece, ...(at < 0 ? {} : { start: at, end: at + text.length }), kind: "cause", isTarget };
    });
  if (!(end > start) || causes.some(({ isTarget }) => isTarget)) return causes;
  // One highlight cannot hold another, and the one that was asked for wins.
  const apart = causes.filter((cause) => cause.message !== message || cause.end <= start || cause.start >= end);
  return [...apart, { message, start, end, kind: "source", isTarget: true }];
}
