// Where the search looks first. A hint only orders the search, and proves nothing.
import { findToken, haystackOf } from "../../analysis/evidence/match.js";
import { leaves, pathText } from "../../analysis/evidence/tool-evidence.js";
import type { Action } from "../sampling/action.js";
import { likenessTo } from "./likeness.js";
import type { Piece } from "./pieces.js";

export interface Hint {
  hint: number;
  held: boolean;
  /** The argument whose value stands in this piece alone. */
  supplies?: string;
}

/** A longer task holds material as well as the request, and is searched like the rest. */
const MAX_HELD = 4;
const MIN_LIKENESS = 0.25;
const MIN_VALUE_LENGTH = 3;

export function hintsFor(pieces: Piece[], recorded: Action, reason: string | null): Hint[] {
  const texts = pieces.map(({ found }) => found.text);
  const isTask = pieces.map(({ found }) => found.kind === "task");
  const holdsTask = isTask.filter(Boolean).length <= MAX_HELD;
  const hints: Hint[] = isTask.map((task) => ({ hint: 0, held: task && holdsTask }));

  const account = [reason, recorded.said].filter(Boolean).join("\n");
  for (const [index, score] of account ? likenessTo(texts)(account) : []) {
    const entry = hints[index];
    if (entry && score >= MIN_LIKENESS && pieces[index]?.found.kind !== "own_words")
      entry.hint = Math.min(1, score) ** 2;
  }

  const values = recorded.calls.flatMap((call) => leaves(call.arguments, []));
  const haystacks = values.length > 0 ? texts.map((text) => haystackOf(text)) : [];
  for (const [path, value] of values) {
    const text = String(value).trim();
    if (typeof value === "object" || typeof value === "boolean" || text.length < MIN_VALUE_LENGTH) continue;
    const holders = hints.filter((_, index) => haystacks[index] && findToken(haystacks[index], text));
    for (const entry of holders) {
      entry.hint = Math.max(entry.hint, 1 / holders.length);
      if (holders.length === 1) entry.supplies = pathText(path);
    }
  }
  return hints;
}
