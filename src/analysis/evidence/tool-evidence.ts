import { OMITTED } from "../../trace/events.js";
import type { Json } from "../../trace/json.js";
import { textCall } from "../../trace/new-run.js";
import { REDACTED } from "../../trace/redaction/rule.js";
import type { Run, ToolStep } from "../../trace/run.js";
import { count } from "../wording/units.js";
import { madeUp } from "./made-up.js";
import { offeredTool, schemaSource } from "./schema-source.js";
import type { Evidence, Source } from "./source.js";
import type { SourceFinder } from "./source-finder.js";

type Path = (string | number)[];

/** Deeper than this, a value is taken whole. */
const MAX_DEPTH = 32;

/** For each leaf of a call's arguments, where it stood in the context of the decision that made the call. */
export function toolEvidence(run: Run, step: ToolStep, finder: SourceFinder): Evidence[] {
  const asker = step.decision_step === null ? undefined : run.steps[step.decision_step - 1];
  const decision = asker?.type === "llm_decision" ? asker : undefined;
  // What the model wrote, rather than what the tool got after defaults and middleware.
  const chosen = step.call_index === null ? undefined : decision?.calls[step.call_index];
  const call = chosen ?? textCall(step.tool, step.input);
  const tool = offeredTool(run, decision, step.tool);

  function sourceOf(path: Path, value: Json): Source | null {
    if (value === OMITTED) return { kind: "unknown", because: "omitted" };
    if (typeof value === "string" && value.includes(REDACTED)) return { kind: "unknown", because: "redacted" };
    if (!decision) return { kind: "unknown", because: "not_recorded" };
    const found = spellings(value).reduce<ReturnType<SourceFinder["find"]>>(
      (first, text) => first ?? finder.find(decision, text),
      null,
    );
    const inSchema = schemaSource(tool, path, value);
    // A word such as "no" stands in many a text by chance, and in the schema by design.
    const isChance = found?.kind === "system" || typeof value !== "string" || value.length <= 3;
    return (isChance ? (inSchema ?? found) : (found ?? inSchema)) ?? finder.gapIn(decision);
  }

  return leaves(call.arguments).map(([path, value]) => {
    const source = sourceOf(path, value);
    const key = path.findLast((part) => typeof part === "string") ?? "input";
    const stood = (text: string): boolean => decision !== undefined && finder.find(decision, text) !== null;
    const made_up = source === null && !call.malformed ? madeUp(step, key, value, stood) : null;
    return { argument: pathText(path), value, source, made_up };
  });
}

export function leaves(value: Json, path: Path = []): [Path, Json][] {
  if (typeof value !== "object" || value === null || path.length >= MAX_DEPTH) return [[path, value]];
  const entries: [string | number, Json][] = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  return entries.flatMap(([key, inner]) => leaves(inner, [...path, key]));
}

function spellings(value: Json): string[] {
  if (typeof value === "string") return [value.trim()];
  if (typeof value === "object") return [];
  const plain = String(value);
  const isLarge = typeof value === "number" && Math.abs(value) >= 1000;
  return isLarge ? [plain, plain.replace(/\d+/, (whole) => count(Number(whole)))] : [plain];
}

export function pathText(path: Path): string {
  const parts = path.map((key, index) => {
    if (typeof key === "number" || !/^[^\s.[\]]+$/.test(key)) return `[${JSON.stringify(key)}]`;
    return index === 0 ? key : `.${key}`;
  });
  return parts.join("") || "input";
}
