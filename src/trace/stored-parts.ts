// Turns the stored form of requests, with its references, back into messages and tool schemas.
import { type ChatMessage, contentText } from "./chat.js";
import type { Alteration, IdRange, StoredMessage, StoredTool } from "./events.js";
import { pushId } from "./ranges.js";
import { MISSING_MESSAGE } from "./request.js";
import type { Run } from "./run.js";

/** What an event holds that a later message can take by `from`. */
export interface Held {
  step: number | null;
  fields: Partial<ChatMessage>;
}

/** Ids count up from 0, so one past this comes from a damaged or made-up line. */
const MAX_ID = 1_000_000;

export class StoredParts {
  readonly held = new Map<number, Held>();
  readonly #run: Run;

  constructor(run: Run) {
    this.#run = run;
  }

  messages(entries: (IdRange | StoredMessage)[]): IdRange[] {
    return toRanges(entries, (stored) => this.#addMessage(stored));
  }

  tools(entries: (IdRange | StoredTool)[]): IdRange[] {
    return toRanges(entries, ({ id, tool, altered = [] }) => {
      this.#run.tools[id] = { tool, altered };
    });
  }

  #addMessage(stored: StoredMessage): void {
    const message: ChatMessage = { ...stored.message };
    const altered: (Alteration | "missing")[] = [...(stored.altered ?? [])];
    let step: number | null = null;
    for (const [field, event] of Object.entries(stored.from ?? {})) {
      const held = this.held.get(event);
      if (held) message[field] = held.fields[field];
      else {
        if (field === "content") message.content = MISSING_MESSAGE.content;
        altered.push("missing");
      }
      step ??= held?.step ?? null;
    }
    if (stored.extends) {
      const base = this.#run.messages[stored.extends.id];
      const text = contentText((base?.message ?? MISSING_MESSAGE).content);
      // Without the slice, the engine shares the earlier text and a long run stays linear in memory.
      const kept = stored.extends.keep >= text.length ? text : text.slice(0, stored.extends.keep);
      message.content = kept + contentText(message.content);
      if (!base || base.altered.includes("missing")) altered.push("missing");
    }
    this.#run.messages[stored.id] = { message, step, extends: stored.extends ?? null, altered };
  }
}

function toRanges<Stored extends { id: number }>(
  entries: (IdRange | Stored)[],
  add: (stored: Stored) => void,
): IdRange[] {
  const ranges: IdRange[] = [];
  for (const entry of entries) {
    if (Array.isArray(entry)) ranges.push([checkedId(entry[0]), checkedId(entry[1])]);
    else {
      pushId(ranges, checkedId(entry.id));
      add(entry);
    }
  }
  return ranges;
}

function checkedId(id: number): number {
  if (Number.isInteger(id) && id >= 0 && id <= MAX_ID) return id;
  throw new RangeError(`a message or tool id is not a whole number from 0 to ${MAX_ID}`);
}
