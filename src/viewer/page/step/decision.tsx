import type { VNode } from "preact";
import { readReply } from "../../../analysis/chain/reasoning.js";
import type { ChainDecision } from "../../../analysis/chain/types.js";
import { escapeLine } from "../../../analysis/wording/escape.js";
import type { DecisionStep } from "../../../trace/run.js";
import { Basis } from "../parts/badges.js";
import { Text } from "../parts/text.js";
import { href } from "../route.js";
import type { Story } from "../run/story.js";
import { Arguments } from "./arguments.js";
import { Commands } from "./commands.js";
import { Context } from "./context.js";
import { FindingCard } from "./finding-card.js";
import { ToolsOffered } from "./tools-offered.js";

const SOURCES = {
  reasoning_field: "in its reasoning field",
  think_tags: "between think tags",
  react_thought: "as a ReAct thought",
  text_beside_call: "beside its call",
};

export function Decision({ story, step, mark }: { story: Story; step: ChainDecision; mark?: string }): VNode {
  const { run, steps } = story;
  const recorded = run.steps[step.step - 1] as DecisionStep;
  const { said } = readReply(recorded);
  const actions = steps.flatMap((each) => (each.type === "tool_call" && each.decision_step === step.step ? each : []));
  return (
    <>
      {step.retries.map(({ attempt, error }) => (
        <p key={attempt} class="notice warn">
          Attempt {attempt} failed and was tried again: {escapeLine(error.message)}
        </p>
      ))}
      {said && (
        <section>
          <h3>Said</h3>
          <Text text={said} limit={1500} />
        </section>
      )}
      {step.findings.map((finding, index) => (
        <FindingCard key={index} finding={finding} />
      ))}
      <section>
        <h3>
          Reason{" "}
          {step.reasoning_source && (
            <>
              <Basis kind="stated" /> <span class="aside">{SOURCES[step.reasoning_source]}</span>
            </>
          )}
        </h3>
        {step.reasoning_trace ? (
          <blockquote>
            <Text text={step.reasoning_trace} limit={600} />
          </blockquote>
        ) : (
          <p class="faint">
            {step.altered.includes("omitted") || !recorded.reply
              ? "Unknown: the reply was not recorded."
              : "The model stated none."}
          </p>
        )}
      </section>
      {step.tool_calls.map((call, index) => {
        const action = actions.find(({ call_index }) => call_index === index);
        return (
          <section key={index}>
            <h3>
              Call <code>{escapeLine(call.tool)}</code> <Basis kind="observed" />
              {action ? (
                <a href={href({ run: run.trace_id, step: action.step })}>Result: step {action.step}</a>
              ) : (
                <span class="aside">no run of it was recorded</span>
              )}
            </h3>
            {action ? (
              <Arguments runId={run.trace_id} step={action} />
            ) : (
              <Text
                text={typeof call.arguments === "string" ? call.arguments : JSON.stringify(call.arguments, null, 2)}
                code
              />
            )}
          </section>
        );
      })}
      <ToolsOffered run={run} step={recorded} findings={step.findings} />
      <Context story={story} step={step} mark={mark} />
      {recorded.request && <Commands entry={story.entry} step={step} />}
    </>
  );
}
