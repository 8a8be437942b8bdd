import { type ChatMessage, soleText, withText } from "../trace/chat.js";
import type { Alteration, IdRange, StoredMessage } from "../trace/events.js";
import { pushId } from "../trace/ranges.js";
import type { Privacy } from "./privacy.js";
import { same, snapshot } from "./snapshot.js";

/** What an event has written that will come back as a message: a task, a reply or a result. */
export interface Written {
  step: number;
  role: "user" | "assistant" | "tool";
  /** As they were before redaction. */
  content: string;
  tool_calls?: ChatMessage["tool_calls"];
  reasoning_content?: string | undefined;
  altered: Alteration[] | undefined;
}

interface Entry {
  id: number;
  original: ChatMessage;
  /** The request in which it was last used. */
  usedIn: number;
}

const FIELDS = ["tool_calls", "reasoning_content"] as const;
/** A shared beginning shorter than this is not worth a reference. */
const MIN_SHARED = 128;
const MAX_GROWING = 8;
const MAX_WRITTEN = 512;
/** A message that this many requests in a row have not used is let go, and stored again if it comes back. */
const MAX_IDLE_REQUESTS = 2000;

/** Stores each of a run's messages once. */
export class MessagePool {
  readonly #privacy: Privacy;
  readonly #entries: (Entry | undefined)[] = [];
  /** By content length: hashing the content itself would cost more than all the comparisons it saves. */
  readonly #byLength = new Map<number, Entry[]>();
  /** The latest long prompts, as stored, for the next one to extend. */
  #growing: { entry: Entry; text: string }[] = [];
  #written: Written[] = [];
  #request = 0;

  constructor(privacy: Privacy) {
    this.#privacy = privacy;
  }

  offer(written: Written): void {
    if (this.#written.push(written) > MAX_WRITTEN) this.#written.shift();
  }

  /** A request's messages as ranges of known ids and new messages. `owned` says that no one will change them. */
  store(messages: readonly ChatMessage[], owned: boolean): (IdRange | StoredMessage)[] {
    const request = ++this.#request;
    let expected = useLeading(this.#entries, messages, request);
    const stored: (IdRange | StoredMessage)[] = expected > 0 ? [[0, expected - 1]] : [];
    let extended: Entry[] | undefined;
    for (const message of messages.slice(expected)) {
      const next = this.#entries[expected];
      const entry = next && same(next.original, message) ? next : this.#find(message);
      if (entry) {
        entry.usedIn = request;
        pushId(stored, entry.id);
        expected = entry.id + 1;
        continue;
      }
      const added = this.#add(owned ? message : snapshot(message));
      const base = added.extends && this.#entries[added.extends.id];
      if (base) extended = [...(extended ?? []), base];
      stored.push(added);
      expected = added.id + 1;
    }
    // Holding on to every version of a growing prompt would take quadratic memory.
    for (const base of extended ?? []) if (base.usedIn !== request) this.#drop(base);
    if (request % MAX_IDLE_REQUESTS === 0) {
      for (const entry of [...this.#byLength.values()].flat())
        if (request - entry.usedIn >= MAX_IDLE_REQUESTS) this.#drop(entry);
    }
    return stored;
  }

  /** Forgets what has been stored, so that later requests store it anew, under new ids. */
  forget(): void {
    this.#entries.fill(undefined);
    this.#byLength.clear();
    this.#growing = [];
    this.#written = [];
  }

  #find(message: ChatMessage): Entry | undefined {
    return this.#byLength.get(lengthOf(message))?.findLast(({ original }) => isSameMessage(original, message));
  }

  #add(original: ChatMessage): StoredMessage {
    const entry: Entry = { id: this.#entries.length, original, usedIn: this.#request };
    this.#entries.push(entry);
    const alike = this.#byLength.get(lengthOf(original));
    if (alike) alike.push(entry);
    else this.#byLength.set(lengthOf(original), [entry]);

    const written = this.#takeWritten(original);
    const { rest, from } = written ? splitOff(original, written) : { rest: original, from: undefined };
    const stored: StoredMessage = { id: entry.id, message: this.#privacy.message(rest), from };
    if (rest.role !== "tool" && rest.role !== "assistant") this.#extend(stored, entry);
    const marks = this.#privacy.takeMarks();
    stored.altered =
      marks && written?.altered ? [...new Set([...marks, ...written.altered])] : (marks ?? written?.altered);
    return stored;
  }

  #takeWritten({ role, content, tool_calls }: ChatMessage): Written | undefined {
    const text = soleText(content);
    const at = this.#written.findIndex(
      (written) =>
        written.role === role && (written.tool_calls ? same(written.tool_calls, tool_calls) : written.content === text),
    );
    return at < 0 ? undefined : this.#written.splice(at, 1)[0];
  }

  /** Compares redacted text: a secret that straddles the end of the last prompt must be seen whole. */
  #extend(stored: StoredMessage, entry: Entry): void {
    const text = soleText(stored.message.content);
    if (typeof text !== "string" || text.length < MIN_SHARED) return;
    for (const earlier of this.#growing) {
      const keep = sharedLength(earlier.text, text);
      if (keep >= (stored.extends?.keep ?? MIN_SHARED)) stored.extends = { id: earlier.entry.id, keep };
    }
    if (stored.extends) stored.message.content = withText(stored.message.content, text.slice(stored.extends.keep));
    if (this.#growing.push({ entry, text }) > MAX_GROWING) this.#growing.shift();
  }

  #drop(entry: Entry): void {
    const length = lengthOf(entry.original);
    const others = this.#byLength.get(length)?.filter((other) => other !== entry) ?? [];
    if (others.length > 0) this.#byLength.set(length, others);
    else this.#byLength.delete(length);
    this.#entries[entry.id] = undefined;
    this.#growing = this.#growing.filter((prompt) => prompt.entry !== entry);
  }
}

/** Marks and counts the messages that are the very objects stored first, as most of a long history is. */
function useLeading(entries: (Entry | undefined)[], messages: readonly ChatMessage[], request: number): number {
  let count = 0;
  for (let entry = entries[0]; entry && entry.original === messages[count]; entry = entries[++count])
    entry.usedIn = request;
  return count;
}

function lengthOf({ content }: ChatMessage): number {
  return (typeof content === "string" ? content : (content?.[0]?.text ?? content))?.length ?? 0;
}

/** Call ids tell most messages of one length apart at once. */
function isSameMessage(a: ChatMessage, b: ChatMessage): boolean {
  return a.tool_call_id === b.tool_call_id && a.tool_calls?.[0]?.id === b.tool_calls?.[0]?.id && same(a, b);
}

function splitOff(message: ChatMessage, written: Written): { rest: ChatMessage; from: StoredMessage["from"] } {
  const rest = { ...message };
  const from: StoredMessage["from"] = {};
  if (soleText(message.content) === written.content) {
    from.content = written.step;
    rest.content = Array.isArray(message.content) ? withText(message.content, "") : undefined;
  }
  for (const field of FIELDS) {
    if (written[field] === undefined || !same(written[field], message[field])) continue;
    from[field] = written.step;
    rest[field] = undefined;
  }
  return { rest, from };
}

/** The length of the beginning that two texts share, never ending inside a surrogate pair. */
function sharedLength(a: string, b: string): number {
  let low = 0;
  let high = Math.min(a.length, b.length);
  // Comparing slices is native and far quicker than a loop over characters. The first try is the usual case.
  for (let middle = high; low < high; middle = Math.ceil((low + high) / 2)) {
    if (a.slice(low, middle) === b.slice(low, middle)) low = middle;
    else high = middle - 1;
  }
  return (b.charCodeAt(low) & 0xfc00) === 0xdc00 ? low - 1 : low;
}
