// Message logs do not mark a failed call, and many tools return their errors as ordinary text.
import type { Run, ToolStep } from "../../../trace/run.js";

/** What may stand before a text's first word, in any script. */
const LEAD = String.raw`^[^\p{L}\p{N}]*`;
const NO_VALUE = String.raw`(?!"?[:：] ?(?:null|false|none|""|\{\}|\[\]|0\b))`;
const FAILURE = new RegExp(
  [
    String.raw`${LEAD}(?:\w*(?:error|exception)|failed|failure|invalid|unknown|cannot|could not|unable)\b${NO_VALUE}`,
    "not found|no such|not exist|no (?:match|result)|不存在|未找到|找不到",
    String.raw`(?<!(?:[没无]有?|未(?:发现|出现)|(?<!\d)0 ?[个条项]?)(?:任何)?)(?:错误|失败)${NO_VALUE}`,
  ].join("|"),
  "iu",
);
const LEADS_WITH_ERROR = new RegExp(
  String.raw`${LEAD}(?:\w*(?:error|exception)"?\s*[:：]|\p{sc=Han}{0,6}(?:错误|失败)(?!\p{sc=Han}))`,
  "iu",
);
const ONE_LINE = /^[^\n]{0,200}$/;
const EMPTY_SEARCH = new RegExp(`${LEAD}(?:no (?:match|result)|(?:未找到|找不到)(?:任何)?(?:相关|匹配|结果))`, "iu");

/** Whether a result may be saying that the call did not work. */
export function readsAsFailure(output: string): boolean {
  return FAILURE.test(output.slice(0, 200));
}

/** A document that speaks of errors is no failure, nor is a search that finds nothing. */
export function hasFailed({ error, output }: ToolStep): boolean {
  if (error) return true;
  const text = output?.trim() ?? "";
  return readsAsFailure(text) && (LEADS_WITH_ERROR.test(text) || (ONE_LINE.test(text) && !EMPTY_SEARCH.test(text)));
}

/** What figures and spans count as an error. Format 1 records that; other logs seldom do, so their words count too. */
export function isToolError({ source }: Run, step: ToolStep): boolean {
  return source === "trace" ? step.error !== null : hasFailed(step);
}
