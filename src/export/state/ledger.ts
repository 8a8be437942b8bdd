import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import { messageOf } from "../../errors/message-of.js";
import { makeFolder } from "../../settings/make-folder.js";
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

/** The runs of one folder that one destination has. Lines are only appended, so a kill can cost a resend and no more. */
export class Ledger {
  readonly close: () => void;
  readonly #file: string;
  /** Kept as text, which is a fraction of the objects' size. */
  readonly #entries = new Map<string, string>();

  constructor(folder: string, destinationId: string) {
    this.#file = join(folder, `${destinationId}.sent`);
    this.close = this.#guarded(() => {
      if (makeFolder(folder)) writeFileSync(join(folder, ".gitignore"), "*\n");
      const text = existsSync(this.#file) ? readFileSync(this.#file, "utf8") : "";
      for (const [, id, entry] of text.matchAll(/^(.*)\t(.*)$/gm)) this.#entries.set(id as string, entry as string);
      return takeLock(join(folder, `${destinationId}.lock`));
    });
  }

  /** As it was when the ledger was opened. An entry that a kill cut off is none. */
  get(runId: string): Entry {
    const text = this.#entries.get(keyOf(runId));
    return text === undefined ? null : ((parseJson(text) ?? null) as Entry);
  }

  add(entries: [runId: string, entry: Entry][]): void {
    const text = entries.map(([id, entry]) => `\n${keyOf(id)}\t${JSON.stringify(entry)}`).join("");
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
