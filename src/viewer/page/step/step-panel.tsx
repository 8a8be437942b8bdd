import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import { escapeLine } from "../../../analysis/wording/escape.js";
import { dollars, duration, known, tokens } from "../../../analysis/wording/units.js";
import { Altered } from "../parts/badges.js";
import { Copy } from "../parts/copy.js";
import { Text } from "../parts/text.js";
import { href, type Route } from "../route.js";
import { type Story, type StoryStep, titleOf } from "../run/story.js";
import { Action } from "./action.js";
import { Decision } from "./decision.js";

export function StepPanel({ story, step, route }: { story: Story; step: StoryStep; route: Route }): VNode {
  const panel = useRef<HTMLElement>(null);
  const { trace_id: run, model } = story.run;
  useLayoutEffect(() => {
    const target = panel.current?.querySelector("mark.target");
    if (target) target.scrollIntoView({ block: "center" });
    // On a narrow screen the panel stands below the chain.
    else if (route.step && matchMedia("(max-width: 860px)").matches) panel.current?.scrollIntoView();
  }, [route]);
  const isDecision = step.type === "llm_decision";
  const { trouble } = step;
  const facts = [
    isDecision && step.model !== model && step.model,
    step.node && `in ${step.node}`,
    known(step.latency_ms, duration),
    isDecision && step.usage && tokens(step.usage),
    isDecision && known(step.cost_usd, dollars),
  ];
  const relations = [
    ["asked for at", isDecision ? null : step.decision_step],
    ["inside", step.inside_step],
    ["retry of", step.retry_of],
  ] as const;

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <article class="panel reads" ref={panel} tabIndex={0} aria-label={`Step ${step.step}`}>
      <header class={step.type}>
        <div class="grow">
          <p class="kind">
            Step {step.step} · {isDecision ? "Decision" : step.kind === "tool" ? "Action" : "Retrieval"}
          </p>
          <h2>{escapeLine(titleOf(step))}</h2>
          <p class="facts muted">
            {facts.filter(Boolean).join(" · ")}
            {relations.map(
              ([label, other]) =>
                other !== null && (
                  <a key={label} href={href({ run, step: other })}>
                    {label} step {other}
                  </a>
                ),
            )}
            <Altered kinds={step.altered} />
          </p>
        </div>
        <Copy
          label="Copy link"
          what="a link to this step"
          text={new URL(href({ run, step: step.step }), location.href).href}
        />
      </header>
      {trouble && (
        <div class={`card ${trouble.tone}`}>
          <h3>{trouble.label}</h3>
          <Text text={trouble.text} />
          {step.error?.fix && <p class="muted">{step.error.fix}</p>}
        </div>
      )}
      {!step.finished && <p class="notice warn">No end was recorded: the step is still running, or was cut short.</p>}
      {isDecision ? <Decision story={story} step={step} mark={route.mark} /> : <Action story={story} step={step} />}
    </article>
  );
}
