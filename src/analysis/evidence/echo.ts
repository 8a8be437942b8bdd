import type { Run } from "../../trace/run.js";
import { readsAsFailure } from "../audit/items/tool-failure.js";
import type { Passage } from "../context/passages.js";
import { findToken, type Haystack, haystackOf } from "./match.js";

/** For a result that only repeats its call, that call's input. */
const repeated = new WeakMap<Passage, Haystack | null>();

/** Whether a result holds the value only because the call gave it: an error that quotes it, or the input sent back. */
export function isEcho(run: Run, passage: Passage, value: string): boolean {
  if (!repeated.has(passage)) repeated.set(passage, repeatedInput(run, passage));
  const given = repeated.get(passage);
  return Boolean(given && findToken(given, value));
}

function repeatedInput(run: Run, { step, text, input }: Passage): Haystack | null {
  if (!input) return null;
  const given = haystackOf(input);
  const failed = (step !== null && run.steps[step - 1]?.error) || readsAsFailure(text);
  return failed || findToken(given, text.trim()) ? given : null;
}
