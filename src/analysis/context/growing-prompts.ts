// A text prompt that grows is read as what each message adds, so the work stays linear in the run's length.
import { contentText } from "../../trace/chat.js";
import type { Run } from "../../trace/run.js";

export interface Addition {
  text: string;
  /** Where `text` begins in the message's whole text. */
  offset: number;
  /** The message that holds the text before `offset`. */
  base: number | null;
}

/** By message id. A message that rewrites the one it extends, or extends none, adds all of its text. */
export function additionsOf({ messages }: Run): (Addition | undefined)[] {
  const additions = new Array<Addition | undefined>(messages.length);
  // Reading any part of a joined string copies all of it. So only the longest is read, and the others through it.
  const longest = new Map<number, string>();
  for (let id = messages.length - 1; id >= 0; id--) {
    const entry = messages[id];
    if (!entry) continue;
    const own = contentText(entry.message.content);
    const text = longest.get(id)?.slice(0, own.length) ?? own;
    additions[id] = { text, offset: 0, base: null };
    const link = entry.extends;
    const base = link && link.id < id ? messages[link.id] : undefined;
    if (!link || !base) continue;
    const before = contentText(base.message.content);
    if (link.keep >= before.length) {
      longest.set(link.id, text);
      additions[id] = { text: text.slice(before.length), offset: before.length, base: link.id };
    } else if (text.endsWith(before.slice(link.keep))) {
      // The text was added above a closing instruction, and the kept part may end inside a word.
      const offset = text.lastIndexOf("\n", link.keep) + 1;
      additions[id] = { text: text.slice(offset), offset, base: link.id };
    }
  }
  return additions;
}

/** Returns a function that gives the earlier messages whose text a message holds, each with how much of it. */
export function inheritedText(additions: (Addition | undefined)[]): (id: number) => ReadonlyMap<number, number> {
  const known = new Map<number, Map<number, number>>();
  return (id) => {
    const base = additions[id]?.base ?? id;
    const lengths = known.get(id) ?? known.get(base) ?? new Map<number, number>();
    known.delete(base);
    known.set(id, lengths);
    let length = Number.POSITIVE_INFINITY;
    for (let at = additions[id]; at && at.base !== null; at = additions[at.base]) {
      length = Math.min(length, at.offset);
      if ((lengths.get(at.base) ?? Number.POSITIVE_INFINITY) <= length) break;
      lengths.set(at.base, length);
    }
    return lengths;
  };
}
