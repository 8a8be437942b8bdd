import { realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import type { IndexedInput } from "../../read/run-index.js";
import { Ledger } from "./ledger.js";

/** A dot folder, so that no reader takes it for traces. */
const STATE_FOLDER = ".decision-tracer-export";

/** Finds a run's ledger. It is beside the run's file, so it is the same whether the file or its folder was named. */
export class Ledgers {
  readonly #inputs: IndexedInput[];
  readonly #destinationId: string;
  readonly #state: string | undefined;
  readonly #byFolder = new Map<string, Ledger>();
  readonly #byFile = new Map<string, Ledger>();
  #latest = 0;

  constructor(inputs: IndexedInput[], destinationId: string, state: string | undefined) {
    this.#inputs = inputs;
    this.#destinationId = destinationId;
    this.#state = state;
  }

  /** The ledger of the run whose first line is at this position. */
  at(position: number): Ledger {
    const holds = (source?: IndexedInput): boolean => !!source && source.start <= position && position < source.end;
    if (!holds(this.#inputs[this.#latest])) this.#latest = this.#inputs.findIndex(holds);
    const { file } = (this.#inputs[this.#latest] as IndexedInput).input;
    const known = this.#byFile.get(file);
    if (known) return known;
    const folder = this.#state === undefined ? folderBeside(file) : resolve(this.#state);
    const ledger = this.#byFolder.get(folder) ?? new Ledger(folder, this.#destinationId);
    this.#byFolder.set(folder, ledger);
    this.#byFile.set(file, ledger);
    return ledger;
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
