import { z } from "zod";
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import { isRecord, parseJson } from "../../trace/json.js";
import type { Baseline } from "./types.js";

/** The file tools know a baseline by this, and keep it from agents. */
const KIND = "decision-tracer: baseline";
const FORMAT = 1;
const LINE_LENGTH = 100;

const lines = z.array(z.string());
const SHAPE = z.object({
  kind: z.literal(KIND),
  format: z.literal(FORMAT),
  id: z.string().nullable(),
  task: lines,
  paths: z.array(z.array(z.array(z.object({ tool: z.string(), arguments: z.json() })).min(1))).min(1),
  harness: z.object({
    model: z.string().nullable(),
    settings: z.record(z.string(), z.json()),
    system_prompt: lines.nullable(),
    tools: z.array(z.object({ name: z.string(), description: lines, parameters: z.json() })),
  }),
});

export function baselineText({ id, task, paths, harness }: Baseline): string {
  return `${readableJson({ kind: KIND, format: FORMAT, id, task, paths, harness })}\n`;
}

/** `name` is the file, for messages. */
export function parseBaseline(text: string, name: string): Baseline {
  const data = parseJson(text.trim());
  if (isRecord(data) && typeof data.format === "number" && data.format > FORMAT) {
    throw new DecisionTracerError({
      code: "newer_format",
      problem: `${name} is a baseline in format ${data.format}, and this version reads format ${FORMAT}.`,
      fix: "Upgrade decision-tracer to read it.",
    });
  }
  const parsed = SHAPE.safeParse(data);
  if (parsed.success) {
    const { id, task, paths, harness } = parsed.data;
    return { id, task, paths, harness };
  }
  const notJson = /^<{7} /m.test(text) ? "it holds a merge conflict" : "it is not JSON";
  const cause =
    data === undefined ? notJson : `${parsed.error.issues[0]?.path.join(".") || "its content"} is not valid`;
  throw new DecisionTracerError({
    code: "bad_baseline",
    problem: `${name} is not a usable baseline: ${cause}.`,
    fix: "Restore it from git, or delete it and accept today's behaviour again.",
  });
}

/** JSON in which whatever fits on a line stays on one, so that a call or a parameter is one line of a diff. */
export function readableJson(value: unknown, indent = ""): string {
  const flat = JSON.stringify(value);
  const isPath = Array.isArray(value) && value.some(Array.isArray);
  if (typeof value !== "object" || value === null || (flat.length <= LINE_LENGTH && !isPath)) return flat;
  const inner = `${indent}  `;
  const [open, close] = Array.isArray(value) ? "[]" : "{}";
  const items = Object.entries(value).map(
    ([key, item]) => inner + (open === "{" ? `${JSON.stringify(key)}: ` : "") + readableJson(item, inner),
  );
  return `${open}\n${items.join(",\n")}\n${indent}${close}`;
}
