import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import { messageOf } from "../../errors/message-of.js";
import { makeFolder } from "../../settings/make-folder.js";
import { writeWhole } from "../../settings/write-whole.js";
import { parseJson } from "../../trace/json.js";
import { takeLock } from "./lock.js";

/** What a back end has accepted of one run. */
export interface Sent {
  /** The bytes from the run's first line to its last. While that stays the same, the run need not be parsed. */
  extent: number;
  steps: number;
  /** The spans that had no end. */
  open?: number[];
  /** Some of those were held back. */
  waiting?: true;
  lost?: number;
}

/** A run that was refused is sent by itself next time, so that it cannot keep others out. Null takes an entry back. */
export type Entry = Sent | "refused" | null;

/** The runs of one folder that one destination has. A kill can cost a resend and no more. */
export class Ledger {
  readonly close: () => void;
  readonly #file: string;
  readonly #scope: string;
  /** Each line after its run's id, kept as text, which is a fraction of the objects' size. */
  readonly #entries = new Map<string, string>();
  readonly #asked = new Set<string>();
  #lines = 0;

  /** `scope` stands for the files that this export reads, if those are all that its runs can be in. Else it is empty. */
  constructor(folder: string, destinationId: string, scope: string) {
    this.#file = join(folder, `${destinationId}.sent`);
    this.#scope = scope && `\t${scope}`;
    this.close = this.#guarded(() => {
      if (makeFolder(folder)) writeFileSync(join(folder, ".gitignore"), "*\n");
      return takeLock(join(folder, `${destinationId}.lock`));
    });
  }

  /** Call once, before the rest. It is apart from the constructor so that a failure here leaves the lock to be freed. */
  load(): void {
    const text = this.#guarded(() => (existsSync(this.#file) ? readFileSync(this.#file, "utf8") : ""));
    for (const [, id, entry] of text.matchAll(/^(.*?)\t(.*)$/gm)) {
      this.#entries.set(id as string, entry as string);
      this.#lines++;
    }
  }

  /** As it was when the ledger was loaded. An entry that a kill cut off is none. */
  get(runId: string): Entry {
    const key = keyOf(runId);
    if (this.#scope) this.#asked.add(key);
    const [json] = this.#entries.get(key)?.split("\t") ?? [];
    return json === undefined ? null : ((parseJson(json) ?? null) as Entry);
  }

  /**
   * Call after `get` for every run, and before `add`. Drops lines that later ones replaced, and the runs of this scope
   * that are no longer in its files. The file is rewritten only once that halves it.
   */
  prune(): void {
    const kept: string[] = [];
    for (const [key, entry] of this.#entries) {
      const isGone = this.#scope !== "" && entry.endsWith(this.#scope) && !this.#asked.has(key);
      if (!isGone) kept.push(`\n${key}\t${entry}`);
    }
    if (kept.length < this.#lines / 2) writeWhole(this.#file, kept.join(""));
  }

  add(entries: [runId: string, entry: Entry][]): void {
    const text = entries.map(([id, entry]) => `\n${keyOf(id)}\t${JSON.stringify(entry)}${this.#scope}`).join("");
    this.#guarded(() => appendFileSync(this.#file, text));
  }

  #guarded<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (cause) {
      const problem = `Cannot keep the record of what was sent (${messageOf(cause)}).`;
      const fix = "Name a folder that you can write to with --state.";
      throw DecisionTracerError.find(cause) ?? new DecisionTracerError({ code: "cannot_write", problem, fix, cause });
    }
  }
}

const keyOf = (runId: string): string => encodeURIComponent(runId.toWellFormed());
