import type { Run } from "../../trace/run.js";
import type { Passage } from "../context/passages.js";
import { findToken, haystackOf } from "./match.js";

// Message logs do not mark a failed call, and many tools return their errors as ordinary text.
const FAILURE =
  /^\W*(?:\w*(?:error|exception)|failed|failure|invalid|unknown|cannot|could not|unable)\b(?!"?: ?(?:null|false|""))|not found|no such|does not exist|not exist|no (?:match|result)|错误|失败|不存在|未找到|找不到/i;

export function readsAsFailure(output: string): boolean {
  return FAILURE.test(output.slice(0, 200));
}

/** Whether a result holds the value only because the call gave it: an error that quotes it, or the input sent back. */
export function isEcho(run: Run, { step, text, input }: Passage, value: string): boolean {
  if (!input) return false;
  const given = haystackOf(input);
  if (!findToken(given, value)) return false;
  const failed = (step !== null && run.steps[step - 1]?.error) || readsAsFailure(text);
  return Boolean(failed) || findToken(given, text.trim()) !== null;
}
