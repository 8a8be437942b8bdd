// Turns the stored form of requests, with its references, back into messages and tool schemas.
import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import { type ChatMessage, contentText, soleText, withText } from "./chat.js";
import type { Alteration, IdRange, StoredMessage, StoredTool } from "./events.js";
import { pushId } from "./ranges.js";
import { MISSING_MESSAGE } from "./request.js";
import type { Run } from "./run.js";

/** What an event holds that a later message can take by `from`. */
export interface Held {
  step: number | null;
  fields: Partial<ChatMessage>;
}

// A few bytes of references can stand for any amount of data, so what they may add up to is limited.
/** Ids count up from 0. A line may name this many more than the run has stored, since their lines may be lost. */
const MAX_UNSEEN_IDS = 10_000;
const MAX_REQUEST_CHARACTERS = 200_000_000;
/** Counts the versions of a text prompt that must each be copied to be read. One that only grows at its end is free. */
const MAX_COPIED_CHARACTERS = 1_000_000_000;

export class StoredParts {
  readonly held = new Map<number, Held>();
  /** The latest tool step for each call id: the source of a result that differs from the tool's own output. */
  readonly stepOfCall = new Map<string, number>();
  readonly #run: Run;
  readonly #messages: Pool = { stored: 0, sizes: [] };
  readonly #tools: Pool = { stored: 0, sizes: [] };
  /** The two halves of each message that extends another. */
  readonly #grown = new Map<number, { kept: string; added: string }>();
  /** By the id of a message, the first that continues all of its text. */
  readonly #continued = new Map<number, { earlier: ChatMessage; later: ChatMessage }>();
  #copiedCharacters = 0;

  constructor(run: Run) {
    this.#run = run;
  }

  messages(entries: (IdRange | StoredMessage)[]): IdRange[] {
    return toRanges(entries, this.#messages, (stored) => sizeOf(this.#addMessage(stored)));
  }

  tools(entries: (IdRange | StoredTool)[]): IdRange[] {
    return toRanges(entries, this.#tools, ({ id, tool, altered = [] }) => {
      this.#run.tools[id] = { tool, altered };
      return sizeOf(tool);
    });
  }

  /** Makes each version of a growing prompt a view of the longest, so that reading them all copies none. */
  shareGrownText(): void {
    for (const { earlier, later } of [...this.#continued.values()].reverse()) {
      const text = contentText(later.content).slice(0, contentText(earlier.content).length);
      earlier.content = withText(earlier.content, text);
    }
  }

  #addMessage(stored: StoredMessage): ChatMessage {
    const message: ChatMessage = { ...stored.message };
    const altered: (Alteration | "missing")[] = [...(stored.altered ?? [])];
    let step: number | null = null;
    for (const [field, event] of Object.entries(stored.from ?? {})) {
      const held = this.held.get(event);
      if (field === "content")
        message.content = withText(message.content, contentText((held?.fields ?? MISSING_MESSAGE).content));
      else if (held) message[field] = held.fields[field];
      if (!held) altered.push("missing");
      step ??= held?.step ?? null;
    }
    if (message.tool_call_id) step ??= this.stepOfCall.get(message.tool_call_id) ?? null;
    if (stored.extends) {
      if (stored.extends.id >= stored.id)
        throw refusal("The line is damaged: a message extends one that is not before it.");
      const base = this.#run.messages[stored.extends.id];
      message.content = withText(message.content, this.#grow(stored.id, stored.extends, message));
      if (!base || base.altered.includes("missing")) altered.push("missing");
    }
    this.#run.messages[stored.id] = { message, step, extends: stored.extends ?? null, altered };
    return message;
  }

  #grow(id: number, base: { id: number; keep: number }, later: ChatMessage): string {
    const earlier = this.#run.messages[base.id]?.message ?? { ...MISSING_MESSAGE };
    const [text, added] = [contentText(earlier.content), contentText(later.content)];
    const length = Math.min(base.keep, text.length) + added.length;
    if (length > MAX_REQUEST_CHARACTERS) throw requestTooLarge();
    const onlyGrows = base.keep >= text.length && !this.#continued.has(base.id) && isText(earlier) && isText(later);
    const copied = this.#copiedCharacters + (onlyGrows ? 0 : Math.max(length, text.length));
    if (copied > MAX_COPIED_CHARACTERS) {
      throw refusal(
        `The run's rewritten prompts pass the limit of ${grouped(MAX_COPIED_CHARACTERS)} characters in all.`,
      );
    }
    this.#copiedCharacters = copied;
    if (onlyGrows) this.#continued.set(base.id, { earlier, later });
    // Slicing a joined string copies it. Slicing only its last part keeps a long run linear in memory.
    const halves = this.#grown.get(base.id);
    const kept =
      halves && base.keep >= halves.kept.length
        ? halves.kept + halves.added.slice(0, base.keep - halves.kept.length)
        : text.slice(0, base.keep);
    this.#grown.set(id, { kept, added });
    return kept + added;
  }
}

interface Pool {
  stored: number;
  /** In characters, by id. */
  sizes: number[];
}

function toRanges<Stored extends { id: number }>(
  entries: (IdRange | Stored)[],
  pool: Pool,
  add: (stored: Stored) => number,
): IdRange[] {
  const ranges: IdRange[] = [];
  const allowed = pool.stored + entries.length + MAX_UNSEEN_IDS;
  let ids = 0;
  let characters = 0;
  for (const entry of entries) {
    const [first, last] = Array.isArray(entry) ? entry : [entry.id, entry.id];
    ids += last - first + 1;
    if (last >= allowed || ids > allowed)
      throw refusal("The line is damaged: it names far more messages or tools than the run has.");
    if (Array.isArray(entry)) ranges.push([first, last]);
    else {
      pushId(ranges, first);
      pool.sizes[first] = add(entry);
      pool.stored++;
    }
    for (let id = first; id <= last; id++) characters += pool.sizes[id] ?? 0;
    if (characters > MAX_REQUEST_CHARACTERS) throw requestTooLarge();
  }
  return ranges;
}

function isText({ content }: ChatMessage): boolean {
  return soleText(content) !== undefined;
}

function requestTooLarge(): DecisionTracerError {
  return refusal(`The request passes the limit of ${grouped(MAX_REQUEST_CHARACTERS)} characters.`);
}

function refusal(problem: string): DecisionTracerError {
  return new DecisionTracerError({
    code: "request_refused",
    problem,
    fix: "This request cannot be rebuilt. If the trace is undamaged, split the task into shorter runs.",
  });
}

function grouped(limit: number): string {
  return limit.toLocaleString("en");
}

function sizeOf(value: unknown): number {
  if (typeof value === "string") return value.length;
  let size = 1;
  if (typeof value === "object" && value !== null) for (const part of Object.values(value)) size += sizeOf(part);
  return size;
}
