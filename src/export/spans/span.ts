import { hash } from "node:crypto";

export type Attributes = Record<string, string | number | boolean | string[] | null | undefined>;

export interface SpanRef {
  traceId: string;
  spanId: string;
}

/** A span as plain data. An attribute that is null or undefined is unknown, and is not sent. */
export interface Span extends SpanRef {
  parentId: string | null;
  name: string;
  kind: "internal" | "client";
  /** Unix seconds. */
  start: number;
  end: number;
  status: { code: "ok" | "unset" | "error"; message?: string };
  attributes: Attributes;
  events: { name: string; time: number; attributes: Attributes }[];
  links: (SpanRef & { attributes: Attributes })[];
}

/** The run's own span has this in place of a step's number. */
export const ROOT = 0;
const UUID = /^(?![0-]+$)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/;

/** The same on every machine and at every export. A run's UUID is its trace id, so either finds the other. */
export function refOf(runId: string, step: number): SpanRef {
  return {
    traceId: UUID.test(runId) ? runId.replaceAll("-", "") : hash("sha256", runId).slice(0, 32),
    spanId: hash("sha256", `${runId} ${step}`).slice(0, 16),
  };
}

const MAX_TEXT = 100_000;

/** Back ends refuse large spans, and the trace file keeps the whole text. */
export function clip(text: string): string {
  if (text.length <= MAX_TEXT) return text;
  return `${text.slice(0, MAX_TEXT)}\n[${text.length - MAX_TEXT} more characters are in the trace file]`;
}

/** OpenInference spells a list of objects as `prefix.0.key`. */
export function flattened(prefix: string, items: Attributes[]): Attributes {
  const flat: Attributes = {};
  for (const [index, item] of items.entries())
    for (const [key, value] of Object.entries(item)) flat[`${prefix}.${index}.${key}`] = value;
  return flat;
}
