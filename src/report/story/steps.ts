import { textOf } from "../../analysis/chain/excerpt.js";
import type { ChainDecision, ChainStep, ChainToolCall, NewInput } from "../../analysis/chain/types.js";
import type { Evidence, Source } from "../../analysis/evidence/source.js";
import { groupBy } from "../../analysis/group-by.js";
import { placeText, rateText, testedText } from "../../analysis/wording/finding-text.js";
import { count, dollars, duration, tokens } from "../../analysis/wording/units.js";
import type { RecordedError } from "../../trace/events.js";
import type { Finding } from "../../trace/finding.js";
import type { Call } from "../../trace/run.js";
import { pad } from "../layout.js";
import type { Lines } from "./lines.js";

const MAX_LISTED_TOOLS = 6;
const MAX_GROUP = 6;

/** The step's number, what it is and what it took. Leaves `lines` indented for the step's fields. */
export function addHeading(lines: Lines, step: ChainStep, { depth = 0, runModel = null as string | null } = {}): void {
  const { bold, cyan, dim } = lines.palette;
  const isDecision = step.type === "llm_decision";
  const title = isDecision ? "Decision" : `${step.kind === "tool" ? "Tool" : "Retriever"} ${step.tool}`;
  const facts = [
    isDecision && step.model !== runModel && step.model,
    step.node && `in ${step.node}`,
    step.retry_of !== null && `retry of step ${step.retry_of}`,
    step.latency_ms !== null && duration(step.latency_ms),
    isDecision && step.usage && tokens(step.usage),
    isDecision && step.cost_usd !== null && dollars(step.cost_usd),
    ...step.altered.map((kind) => ({ redacted: "secrets redacted", marker: "values replaced", omitted: "" })[kind]),
  ].filter(Boolean);
  const margin = "  ".repeat(Math.min(depth, 6));
  const paintTitle = isDecision ? bold : cyan;
  lines.indent = margin;
  lines.line(bold(pad(`${step.step}.`, 4)), [title, ...facts].join(" · "), (line) =>
    line.startsWith(title) ? paintTitle(title) + dim(line.slice(title.length)) : dim(line),
  );
  lines.indent = `${margin}    `;
}

export function addDecision(lines: Lines, step: ChainDecision, { isAnswer = false } = {}): void {
  const { dim, yellow } = lines.palette;
  if (step.new_input === null) lines.field("New", "not recorded", dim);
  else lines.brief("New", newText(step.new_input, step.dropped_messages), 2);
  for (const { attempt, error } of step.retries)
    lines.brief("Retried", `attempt ${attempt}: ${error.message}`, 2, yellow);
  if (step.reasoning_trace) lines.brief("Reason", `(stated) ${step.reasoning_trace}`, 3);
  else if (step.tool_calls.length > 0)
    lines.field("Reason", step.altered.includes("omitted") ? "unknown: replies were not recorded" : "none stated", dim);
  for (const finding of step.findings) addFinding(lines, finding, step.model);
  for (const [index, call] of step.tool_calls.entries()) lines.brief(index === 0 ? "Chose" : "", callText(call), 3);
  if (step.said && !isAnswer) lines.brief("Said", step.said, 3);
  else if (step.tool_calls.length === 0 && step.finished && !step.error)
    lines.field("Chose", step.said ? "to answer" : "to end, with an empty reply");
  const others = step.tools_offered?.filter((name) => !step.tool_calls.some(({ tool }) => tool === name)) ?? [];
  if (others.length > 0 && (step.tool_calls.length > 0 || isAnswer)) {
    lines.brief(
      "Unused",
      others.length > MAX_LISTED_TOOLS ? count(others.length, "other tool") : others.join(", "),
      2,
      dim,
    );
  }
  if (step.finish_reason === "length") lines.field("Note", "The token limit cut the reply off.", yellow);
  addEnding(lines, step);
}

export function addToolCall(lines: Lines, step: ChainToolCall): void {
  const { dim, red, yellow } = lines.palette;
  if (step.evidence.length === 0 && !["", "{}"].includes(step.input)) lines.brief("Input", step.input, 2);
  for (const [index, text] of evidenceTexts(step.evidence).entries()) lines.brief(index === 0 ? "Input" : "", text, 2);
  for (const each of step.evidence.filter(({ made_up }) => made_up)) {
    const text = `${valueText(each)} stood nowhere in the context: the model made this ${each.made_up} up.`;
    lines.brief("Check", text, 3, yellow);
  }
  if (step.rejected) lines.brief("Refused", `The tool did not run. The model was told: ${step.output_summary}`, 3, red);
  else if (step.paused) lines.field("Paused", "waiting for input", yellow);
  else if (step.error || !step.finished) addEnding(lines, step);
  else lines.brief("Result", step.output_summary || "(empty)", 2, dim);
}

export function addError(lines: Lines, { message, fix }: RecordedError): void {
  lines.brief("Error", message.replace(/^Error: /, ""), 6, lines.palette.red);
  if (fix) lines.field("Fix", fix);
}

export function callText({ tool, arguments: given, malformed }: Call): string {
  const text = textOf(given);
  return `${tool} ${text === "{}" ? "" : text}${malformed ? " (not valid JSON, so never run)" : ""}`.trim();
}

function addFinding(lines: Lines, finding: Finding, model: string | null): void {
  const { verdict, causes, samples } = finding;
  const scope = testedText(finding, model);
  if (causes.length === 0)
    lines.field(
      "Cause",
      `(${scope}) ${verdict === "no_cause" ? "none found" : "inconclusive"} in ${count(samples, "sample")}`,
    );
  for (const cause of causes) {
    const pieces = cause.pieces.map((piece) => `"${piece.text}" in ${placeText(piece)}`).join(", together with ");
    lines.brief("Cause", `(${scope}) ${pieces}`, 6, lines.palette.green);
    lines.field("", `with it ${rateText(cause.with)}, without it ${rateText(cause.without)}`, lines.palette.dim);
  }
}

function addEnding(lines: Lines, { error, finished }: ChainStep): void {
  if (error) addError(lines, error);
  else if (!finished) lines.field("Note", "No end was recorded.", lines.palette.yellow);
}

/** Tasks and results have been told already, so they are only named. */
function newText(inputs: NewInput[], dropped: number): string {
  const steps = [
    ...new Set(inputs.flatMap(({ kind, step }) => (kind === "tool_result" && step !== null ? [step] : []))),
  ];
  const parts = inputs.flatMap(({ kind, step, excerpt }) => {
    if (kind === "system") return ["the system prompt"];
    if (kind === "task") return [step === null ? "the task" : `its task: ${excerpt}`];
    if (kind === "user") return [`user: ${excerpt}`];
    return step === null ? [`a tool result: ${excerpt}`] : [];
  });
  if (steps.length > 0)
    parts.unshift(steps.length === 1 ? `the result of step ${steps[0]}` : `the results of steps ${steps.join(", ")}`);
  if (dropped > 0) parts.unshift(`${count(dropped, "earlier message")} dropped or rewritten`);
  return [...new Set(parts)].join("; ") || "nothing";
}

/** One line for each place that values came from. */
export function evidenceTexts(evidence: Evidence[]): string[] {
  return groupBy(evidence, ({ source }) => sourceText(source)).map((group) => {
    const more = group.length > MAX_GROUP ? ` and ${group.length - MAX_GROUP} more` : "";
    return `${sourceText(group[0].source)}: ${group.slice(0, MAX_GROUP).map(valueText).join(", ")}${more}`;
  });
}

function sourceText(source: Source | null): string {
  if (source === null) return "(observed) not in the context";
  if (source.kind === "unknown") return "source unknown";
  if (source.kind === "schema") return "(observed) from the tool's schema";
  const result = source.step === null ? "a tool result" : `step ${source.step}`;
  return `(observed) from ${{ task: "the task", user: "the user", system: "the system prompt", tool_result: result }[source.kind]}`;
}

function valueText({ argument, value }: Evidence): string {
  return `${argument} = ${JSON.stringify(value)}`;
}
