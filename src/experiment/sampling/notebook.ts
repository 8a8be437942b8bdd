import { appendFileSync, existsSync, readFileSync, statSync } from "node:fs";
import { messageOf } from "../../errors/message-of.js";
import { warn } from "../../errors/warn.js";
import { findingsFile, recordsIn } from "../../read/findings.js";
import { FINDINGS_FORMAT, type Finding } from "../../trace/finding.js";
import { isRecord } from "../../trace/json.js";
import type { Run } from "../../trace/run.js";
import type { Action } from "./action.js";

/** One experiment's records in the findings file. Each sample is written as it arrives, so none is paid for twice. */
export class Notebook {
  /** Null where nothing is stored. */
  file: string | null;
  /** What an unfinished run of this experiment left, by request and repeat. */
  readonly earlier = new Map<string, Action>();
  readonly #experiment: string;
  #hasWritten = false;

  constructor(run: Run, experiment: string, store: boolean) {
    // A run that kept text out of its trace must not gain it through its samples.
    const keeps = store && run.file !== null && run.excluded.length === 0;
    this.file =
      keeps && run.file && statSync(run.file, { throwIfNoEntry: false })?.isFile() ? findingsFile(run.file) : null;
    this.#experiment = experiment;
    for (const [{ sample, action, finished }] of this.file ? recordsIn(this.file, experiment) : []) {
      if (finished) this.earlier.clear();
      else if (typeof sample === "string" && isAction(action)) this.earlier.set(sample, action);
    }
  }

  addSample(sample: string, action: Action): void {
    this.#append({ sample, action });
  }

  /** After a finished experiment, the next one takes fresh samples. */
  close(finished: boolean, finding?: Finding): void {
    if (finished || finding) this.#append({ finished, finding });
  }

  #append(record: object): void {
    if (this.file === null) return;
    const line = JSON.stringify({ format: FINDINGS_FORMAT, experiment: this.#experiment, ...record });
    try {
      // A kill may have left half a line.
      const gap = !this.#hasWritten && existsSync(this.file) && endsMidLine(this.file) ? "\n" : "";
      appendFileSync(this.file, `${gap}${line}\n`, { mode: 0o600 });
      this.#hasWritten = true;
    } catch (error) {
      warn(`Cannot write ${this.file} (${messageOf(error)}), so this experiment is not stored.`);
      this.file = null;
    }
  }
}

function endsMidLine(file: string): boolean {
  return /[^\n]/.test(readFileSync(file).subarray(-1).toString());
}

function isAction(value: unknown): value is Action {
  if (!isRecord(value) || typeof value.said !== "string" || !Array.isArray(value.calls)) return false;
  return value.calls.every((call) => isRecord(call) && typeof call.tool === "string" && call.arguments !== undefined);
}
