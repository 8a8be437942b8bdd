// A digest names each file by its number of lines and their hash. A file that has only grown since, or has been
// renamed, compressed or given other line ends, still begins with those lines.
import { createHash, type Hash } from "node:crypto";
import type { Flag } from "../analysis/audit/types.js";
import { DecisionTracerError } from "../errors/decision-tracer-error.js";

const PART = /^(\d+):[\da-f]{64}$/;

export class Digester {
  readonly #parts: string[] = [];
  readonly #unmatched: Set<string>;
  readonly #lengths: Set<number>;
  #hash: Hash = createHash("sha256");
  #lines = 0;

  /** `earlier` is a digest to check the files against. */
  constructor(earlier?: string) {
    const parts = earlier?.replace(/\s/g, "").toLowerCase().split("+") ?? [];
    if (!parts.every((part) => PART.test(part))) {
      const fix = "Give the whole line that audit printed, such as 17:3f2a… with all 64 digits.";
      throw new DecisionTracerError({ code: "bad_digest", problem: "That is not a digest.", fix });
    }
    this.#unmatched = new Set(parts);
    this.#lengths = new Set(parts.map((part) => Number.parseInt(part, 10)));
  }

  addLine(bytes: Buffer): void {
    this.#hash.update(bytes).update("\n");
    if (this.#lengths.has(++this.#lines)) this.#unmatched.delete(this.current);
  }

  endFile(): void {
    if (this.#lines > 0) this.#parts.push(this.current);
    this.#hash = createHash("sha256");
    this.#lines = 0;
  }

  get digest(): string {
    return this.#parts.join("+");
  }

  get mismatches(): Flag[] {
    return [...this.#unmatched].map((part) => ({
      text: `No file begins with the ${Number.parseInt(part, 10)} lines that the digest stands for: a file was cut off, changed or left out.`,
    }));
  }

  /** Stands for the lines of this file so far. */
  get current(): string {
    return `${this.#lines}:${this.#hash.copy().digest("hex")}`;
  }
}
