import { OMITTED } from "../../../trace/events.js";
import { isRecord, type Json, parseJson } from "../../../trace/json.js";
import { REDACTED } from "../../../trace/redaction/rule.js";
import type { DecisionStep, Run, ToolStep } from "../../../trace/run.js";
import { excerpt } from "../../chain/excerpt.js";
import { offeredTool, schemaSource } from "../../evidence/schema-source.js";
import { leaves, pathText } from "../../evidence/tool-evidence.js";
import { LEFT_OUT, LOST } from "./outcome.js";

const VALUE_LENGTH = 80;

/** Says how an execution differs from the call that the decision made, or why that cannot be told. */
export function argumentChange(
  run: Run,
  decision: DecisionStep,
  step: ToolStep,
): { text?: string; unchecked?: string } {
  const { calls } = decision;
  const call = step.call_index === null ? calls.find(({ tool }) => tool === step.tool) : calls[step.call_index];
  if (!call) return { unchecked: run.excluded.length > 0 ? LEFT_OUT : LOST };
  const asker = `the decision at step ${decision.step}`;
  if (call.tool !== step.tool) return { text: `The tool ${step.tool} ran, though ${asker} asked for ${call.tool}.` };
  if (step.input === OMITTED || call.arguments === OMITTED) return { unchecked: LEFT_OUT };

  const asked = leavesOf(call.arguments);
  const given = leavesOf(step.input);
  const tool = offeredTool(run, decision, step.tool);
  let isHidden = false;
  for (const name of new Set([...asked.keys(), ...given.keys()])) {
    const [before, after] = [asked.get(name), given.get(name)];
    const [was, is] = [before, after].map((leaf) => (leaf ? JSON.stringify(leaf[1]) : "nothing")) as [string, string];
    if (was.includes(REDACTED) || is.includes(REDACTED)) isHidden = true;
    else if (was !== is && !(after && !before && schemaSource(tool, ...after)?.field === "default")) {
      const [ran, chose] = [excerpt(is, VALUE_LENGTH), excerpt(was, VALUE_LENGTH)];
      return { text: `The tool ${step.tool} was given ${ran} as ${name}, though ${asker} gave ${chose}.` };
    }
  }
  return isHidden ? { unchecked: "An argument was redacted, so it cannot be compared with the decision's." } : {};
}

/** By path. Plain text has the path `input`, as it has once LangChain wraps it in an object. */
function leavesOf(input: Json): Map<string, [(string | number)[], Json]> {
  const value = isRecord(input) && Object.keys(input).join() === "input" ? (input.input as Json) : input;
  if (typeof value !== "string") return new Map(leaves(value).map((leaf) => [pathText(leaf[0]), leaf]));
  const parsed = parseJson(value);
  return parsed === undefined ? new Map(value.trim() ? [["input", [[], value.trim()]]] : []) : leavesOf(parsed);
}
