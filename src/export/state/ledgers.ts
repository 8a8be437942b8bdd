import { hash } from "node:crypto";
import { realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import type { IndexedInput } from "../../read/run-index.js";
import { Ledger } from "./ledger.js";

/** A dot folder, so that no reader takes it for traces. */
const STATE_FOLDER = ".decision-tracer-export";

interface LedgerOptions {
  destinationId: string;
  /** The folder for all ledgers, where the user names one. */
  state: string | undefined;
  /** The configured trace path, where the export reads every run of all its files. */
  wholeOf: string | undefined;
}

/** Finds a run's ledger. It is beside the run's file, so it is the same whether the file or its folder was named. */
export class Ledgers {
  readonly #inputs: IndexedInput[];
  readonly #options: LedgerOptions;
  readonly #byFolder = new Map<string, Ledger>();
  readonly #byFile = new Map<string, Ledger>();
  #latest = 0;

  constructor(inputs: IndexedInput[], options: LedgerOptions) {
    this.#inputs = inputs;
    this.#options = options;
  }

  /** The ledger of the run whose first line is at this position. */
  at(position: number): Ledger {
    const holds = (source?: IndexedInput): boolean => !!source && source.start <= position && position < source.end;
    if (!holds(this.#inputs[this.#latest])) this.#latest = this.#inputs.findIndex(holds);
    const { file } = (this.#inputs[this.#latest] as IndexedInput).input;
    const ledger = this.#byFile.get(file) ?? this.#open(file);
    this.#byFile.set(file, ledger);
    return ledger;
  }

  #open(file: string): Ledger {
    const { destinationId, state, wholeOf } = this.#options;
    const folder = state === undefined ? folderBeside(file) : resolve(state);
    const known = this.#byFolder.get(folder);
    if (known) return known;
    // A folder that the user names may serve other machines, whose files have the same path.
    const scope = wholeOf && state === undefined ? hash("sha256", wholeOf).slice(0, 6) : "";
    const ledger = new Ledger(folder, destinationId, scope);
    this.#byFolder.set(folder, ledger);
    ledger.load();
    return ledger;
  }

  prune(): void {
    for (const ledger of this.#byFolder.values()) ledger.prune();
  }

  close(): void {
    for (const ledger of this.#byFolder.values()) ledger.close();
  }
}

function folderBeside(file: string): string {
  if (statSync(file).isFile()) return join(dirname(realpathSync(file)), STATE_FOLDER);
  const problem = `${file} is a pipe, so the record of what was sent cannot be kept beside it.`;
  throw new DecisionTracerError({ code: "bad_option", problem, fix: "Name a folder for it with --state." });
}
