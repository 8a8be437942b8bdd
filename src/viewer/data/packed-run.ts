// A run in a size that grows with its length: a prompt that continues another holds only what it adds.
import { additionsOf } from "../../analysis/context/growing-prompts.js";
import { soleText, withText } from "../../trace/chat.js";
import type { Json } from "../../trace/json.js";
import type { PooledMessage, Run } from "../../trace/run.js";
import { StoredParts } from "../../trace/stored-parts.js";
import { type Pool, unpack } from "./pool.js";

/** With `joins`, the message's text is what follows the first `keep` characters of message `id`. */
type ShortMessage = PooledMessage & { joins?: { id: number; keep: number } };
type ShortRun = Omit<Run, "messages"> & { messages: (ShortMessage | undefined)[] };

const MIN_KEPT = 200;

export function shorten(run: Run): ShortRun {
  const additions = additionsOf(run);
  const latest = new Map<string, number>();
  const messages = Array.from(run.messages, (entry, id): ShortMessage | undefined => {
    const [own, added] = [entry && soleText(entry.message.content), additions[id]];
    if (!entry || !added || own === undefined || own.length < MIN_KEPT) return entry;
    const base = entry.extends?.id ?? latest.get(entry.message.role);
    latest.set(entry.message.role, id);
    if (base === undefined || base >= id) return entry;
    // Redaction can break the link between two prompts, so those without one are compared.
    const isLinked = run.source === "trace" || !run.messages[base]?.altered.includes("redacted");
    const keep =
      entry.extends && isLinked
        ? entry.extends.keep
        : commonLength(soleText(run.messages[base]?.message.content) ?? "", own);
    if (keep < MIN_KEPT || !run.messages[base]) return entry;
    const rest = keep >= added.offset ? added.text.slice(keep - added.offset) : own.slice(keep);
    const message = { ...entry.message, content: withText(entry.message.content, rest) };
    return { ...entry, message, joins: { id: base, keep } };
  });
  return { ...run, file: null, messages };
}

export function packRun(run: ShortRun, pool: Pool): Json {
  return pool.pack(run, new Set([...run.tools.flatMap((entry) => entry?.tool ?? []), ...(run.harness.tools ?? [])]));
}

export function unpackRun(packed: Json, pool: Json[]): Run {
  const short = unpack(packed, pool) as unknown as ShortRun;
  const run: Run = { ...short, messages: [], tools: short.tools.map((entry) => entry ?? undefined) };
  const parts = new StoredParts(run);
  for (const [id, entry] of short.messages.entries()) {
    if (!entry) continue;
    const { joins, ...rest } = entry;
    parts.messages([{ id, message: rest.message, extends: joins }]);
    run.messages[id] = { ...rest, message: run.messages[id]?.message ?? rest.message };
  }
  return run;
}

function commonLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a.charCodeAt(length) === b.charCodeAt(length)) length++;
  return length;
}
