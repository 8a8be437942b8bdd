import { OMITTED } from "../../trace/events.js";
import { parseReact } from "../../trace/react-text.js";
import type { DecisionStep, Run } from "../../trace/run.js";

export type ReasoningSource = "reasoning_field" | "think_tags" | "react_thought" | "text_beside_call";

interface ReadReply {
  reason: { text: string; source: ReasoningSource } | null;
  /** What the model said to the user: the reply without its thinking and its ReAct protocol. */
  said: string;
}

/** Takes the stated reason from a reply. Text that a privacy switch left out is no reason. */
export function readReply({ reply, calls }: Pick<DecisionStep, "reply" | "calls">): ReadReply {
  if (!reply) return { reason: null, said: "" };
  const { thinking, rest } = splitThinking(reply.text);
  const react = reply.tool_calls.length === 0 ? parseReact(rest) : null;
  const beside = calls.length > 0 && !react ? rest : null;
  const candidates: [ReasoningSource, string | null | undefined][] = [
    ["reasoning_field", reply.reasoning?.text],
    ["think_tags", thinking],
    ["react_thought", react?.thought],
    ["text_beside_call", beside],
  ];
  const [source, text] = candidates.find(([, text]) => text?.trim() && text.trim() !== OMITTED) ?? [];
  const said = react ? (react.answer ?? (calls.length > 0 ? "" : rest)) : source === "text_beside_call" ? "" : rest;
  return { reason: source && text ? { text: text.trim(), source } : null, said: said.trim() };
}

/** A run's answer without the thinking before it, which names the options that the model turned down too. */
export function answerOf({ final_output }: Pick<Run, "final_output">): string | null {
  return final_output && splitThinking(final_output).rest;
}

/** Some chat templates put the opening tag in the prompt, and a reply that is cut off has no closing one. */
function splitThinking(text: string): { thinking: string | null; rest: string } {
  const open = /^\s*<think(?:ing)?>/.exec(text)?.[0].length;
  const close = /<\/think(?:ing)?>/.exec(text);
  if (!close) return open ? { thinking: text.slice(open), rest: "" } : { thinking: null, rest: text };
  const thinking = text.slice(open, close.index);
  // An answer that speaks of the tags, or quotes one, has no thinking in it.
  if (!open && /<think(?:ing)?>|[`"']$/.test(thinking)) return { thinking: null, rest: text };
  return { thinking, rest: text.slice(close.index + close[0].length).trimStart() };
}

/** The decisions whose cause `why` has confirmed. What moves another model is no reason for this one's decision. */
export function testedSteps({ findings, steps }: Run): Set<number> {
  const own = findings.filter(({ step, model, verdict }) => {
    const decision = steps[step - 1];
    return verdict === "cause" && decision?.type === "llm_decision" && (decision.model ?? model) === model;
  });
  return new Set(own.map(({ step }) => step));
}
