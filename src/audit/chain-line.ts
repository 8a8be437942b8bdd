import { createHash, verify } from "node:crypto";
import type { Key } from "../settings/keys.js";
import { SIGNED_AS } from "../trace/events.js";
import { isRecord, parseJson } from "../trace/json.js";

/** A line of format 1, as bytes: the chain covers exactly those. */
export interface ChainLine {
  file: string;
  line: number;
  bytes: Buffer;
  traceId: string;
  step: number;
  event: string;
  /** Null where the line does not end in a hash as the writer puts it. */
  hash: string | null;
}

export interface Seal {
  writer: string;
  sequence: number;
  previous: unknown;
  key: unknown;
}

const HEAD = /^\{"step":(\d+),"timestamp":[\d.]+,"event":"(\w+)","trace_id":"([\w-]+)"/;
const HEAD_BYTES = 200;
const TAIL = /^,"hash":"([\da-f]{64})"\}$/;
const TAIL_BYTES = 75;
const SIGNATURE = /,"signature":"([\da-f]{128})"\}$/;

/** Null for a line that names no run of format 1. */
export function chainLine(bytes: Buffer, file: string, line: number): ChainLine | null {
  const hash = TAIL.exec(bytes.toString("latin1", Math.max(0, bytes.length - TAIL_BYTES)))?.[1] ?? null;
  const [, step, event, traceId] = HEAD.exec(bytes.toString("latin1", 0, HEAD_BYTES)) ?? [];
  if (hash && event && traceId) return { file, line, bytes, traceId, step: Number(step), event, hash };
  // A line that a tool has rewritten still belongs to its run, and breaks that run's chain.
  const record = bytes.includes('"trace_id"') && bytes.includes('"hash"') ? parseJson(bytes.toString()) : undefined;
  if (!isRecord(record) || typeof record.trace_id !== "string" || record.hash === undefined) return null;
  return {
    file,
    line,
    bytes,
    traceId: record.trace_id,
    step: Number(record.step),
    event: String(record.event),
    hash: null,
  };
}

export function follows({ bytes, hash }: ChainLine, previous: string): boolean {
  return hash === createHash("sha256").update(previous).update(bytes.subarray(0, -TAIL_BYTES)).digest("hex");
}

export function sealOf({ bytes }: ChainLine): Seal | null {
  const record = parseJson(bytes.toString());
  const { writer, sequence, previous, key } =
    isRecord(record) && isRecord(record.payload) ? record.payload : ({} as Record<string, unknown>);
  return typeof writer === "string" && typeof sequence === "number" ? { writer, sequence, previous, key } : null;
}

/** The signature covers the run's chain so far, and the seal's own line up to the signature. */
export function isSignedBy({ bytes }: ChainLine, previous: string, { key }: Key): boolean {
  const body = bytes.subarray(0, -TAIL_BYTES);
  const match = SIGNATURE.exec(body.toString("latin1"));
  if (!match?.[1]) return false;
  const signature = Buffer.from(match[1], "hex");
  return verify(
    null,
    Buffer.concat([Buffer.from(SIGNED_AS + previous), body.subarray(0, match.index)]),
    key,
    signature,
  );
}
