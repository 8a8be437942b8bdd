import { basename } from "node:path";
import type { Flag, Outcome } from "../analysis/audit/types.js";
import { groupBy } from "../analysis/group-by.js";
import type { Key } from "../settings/keys.js";
import { type ChainLine, follows, isSignedBy, type Seal, sealOf } from "./chain-line.js";

/** One run's lines in one file. Rotation can split a run over several files, given in any order. */
interface Stretch {
  /** Its first line, where that does not begin a run: it is checked once every file has been read. */
  opening: ChainLine | null;
  firstStep: number;
  last: Omit<ChainLine, "bytes">;
}

interface RunChain {
  stretches: Stretch[];
  broken: Flag[];
  unsigned: Flag[];
  hasEnded: boolean;
}

export interface ChainOutcomes {
  intact: Outcome;
  signed: Outcome;
  /** The last hash of an unbroken chain, which stands for all of the run's lines. */
  head?: string;
}

/** Checks hash chains, seals and signatures in one pass, keeping a few hundred bytes a run. */
export class ChainVerifier {
  readonly #key: Key | null;
  readonly #runs = new Map<string, RunChain>();
  readonly #seals: (Seal & Omit<ChainLine, "bytes">)[] = [];

  constructor(key: Key | null) {
    this.#key = key;
  }

  /** Whether the line continues its run's chain, or begins one. */
  fits(line: ChainLine): boolean {
    return follows(line, this.#stretchOf(line)?.last.hash ?? "");
  }

  add(line: ChainLine): void {
    const { bytes, ...last } = line;
    const run = this.#runs.get(line.traceId) ?? { stretches: [], broken: [], unsigned: [], hasEnded: false };
    this.#runs.set(line.traceId, run);
    run.hasEnded ||= line.event === "chain_end" || line.event === "chain_error";
    const seal = line.event === "seal" ? sealOf(line) : null;
    if (seal) this.#seals.push({ ...seal, ...last });
    const stretch = this.#stretchOf(line);
    if (!stretch) {
      // After lost events a chain can begin at any number.
      const begins = line.step === 1 || follows(line, "");
      if (begins) this.#link(run, line, null);
      run.stretches.push({
        opening: begins ? null : { ...line, bytes: Buffer.from(bytes) },
        firstStep: line.step,
        last,
      });
    } else if (line.step > stretch.last.step) {
      this.#link(run, line, stretch.last);
      stretch.last = last;
    } else
      run.broken.push(
        flag(line, `Event ${line.step} comes after event ${stretch.last.step}: the line was repeated or moved.`),
      );
  }

  /** Notes a line that readers take for part of a run, and that its chain does not cover. False if it has none. */
  addIntruder(traceId: string, place: Pick<ChainLine, "file" | "line">): boolean {
    const run = this.#runs.get(traceId);
    run?.broken.push(flag(place, "The line names this run, but is not in its chain: it was edited or put there."));
    return run !== undefined;
  }

  /** By trace id. `whole` says that every run in the files was added, so that a gap between seals means something. */
  finish(whole: boolean): Map<string, ChainOutcomes> {
    const outcomes = new Map([...this.#runs].map(([id, run]) => [id, this.#outcomes(run)]));
    for (const [id, gap] of whole ? this.#gaps() : []) outcomes.get(id)?.intact.flags.push(gap);
    return outcomes;
  }

  #stretchOf({ traceId, file }: ChainLine): Stretch | undefined {
    const stretch = this.#runs.get(traceId)?.stretches.at(-1);
    return stretch?.last.file === file ? stretch : undefined;
  }

  #link(run: RunChain, line: ChainLine, before: Stretch["last"] | null): void {
    const previous = before?.hash ?? "";
    const expected = (before?.step ?? 0) + 1;
    if (!follows(line, previous)) {
      const missing =
        line.step === expected + 1 ? `Event ${expected} is` : `Events ${expected} to ${line.step - 1} are`;
      const text =
        line.step > expected
          ? `${missing} missing before this line: dropped, damaged or moved.`
          : `Event ${line.step} (${line.event}) does not match its hash: it, or the hash before it, was edited.`;
      run.broken.push(flag(line, text));
    }
    if (line.event !== "seal" || !this.#key || isSignedBy(line, previous, this.#key)) return;
    const named = sealOf(line)?.key;
    const why =
      named === undefined
        ? "is not signed"
        : named === this.#key.id
          ? "has a signature that does not hold"
          : "was signed by another key";
    run.unsigned.push(flag(line, `The seal ${why}.`));
  }

  #outcomes(run: RunChain): ChainOutcomes {
    const stretches = run.stretches.sort((a, b) => a.firstStep - b.firstStep || b.last.step - a.last.step);
    let end: Stretch["last"] | null = null;
    for (const { opening, firstStep, last } of stretches) {
      if (opening) {
        const before = stretches.findLast((other) => other.last.step < opening.step);
        this.#link(run, opening, before?.last ?? null);
      }
      // A copy, such as a compressed one, must be the same run. One that stops short cannot be shown to be.
      if (end && firstStep <= end.step && last.hash !== end.hash)
        run.broken.push(flag(last, `This copy of the run differs from the one in ${basename(end.file)}.`));
      if (!end || last.step > end.step) end = last;
    }
    const isSealed = end?.event === "seal";
    if (end && run.hasEnded && !isSealed)
      run.broken.push(flag(end, "The run ended, but no seal follows its last line."));
    const intact: Outcome = {
      flags: run.broken,
      unchecked: isSealed ? undefined : "A run that never ended has no seal, so lines may be missing from its end.",
    };
    const head = (run.broken.length === 0 && end?.hash) || undefined;
    if (!this.#key) return { intact, signed: NO_KEY, head };
    if (end && !isSealed) run.unsigned.push(flag(end, "The run's last line is not a seal, so nothing signs it."));
    if (run.unsigned.length === 0 && run.broken.length > 0)
      run.unsigned.push({ text: "The chain is broken, so the signature does not cover these lines." });
    return { intact, signed: { flags: run.unsigned }, head };
  }

  /** A writer numbers its seals, and names the one before. Its first ones may be in a file that was not given. */
  *#gaps(): Generator<[traceId: string, Flag]> {
    for (const own of groupBy(this.#seals, ({ writer }) => writer)) {
      for (const [index, seal] of own.sort((a, b) => a.sequence - b.sequence).entries()) {
        const before = own[index - 1];
        if (
          !before ||
          seal.hash === before.hash ||
          (seal.sequence === before.sequence + 1 && seal.previous === before.hash)
        )
          continue;
        const gone = seal.sequence - before.sequence - 1;
        const text =
          gone > 0
            ? `${gone === 1 ? "A seal is" : `${gone} seals are`} missing between run ${before.traceId} and this one: a run was removed.`
            : `The seal does not follow that of run ${before.traceId}: one of the two was replaced.`;
        yield [seal.traceId, flag(seal, text)];
      }
    }
  }
}

export const NO_KEY: Outcome = { flags: [], unchecked: "No public key was given." };

function flag({ file, line }: Pick<ChainLine, "file" | "line">, text: string): Flag {
  return { text, file, line };
}
