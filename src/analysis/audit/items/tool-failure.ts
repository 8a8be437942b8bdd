import type { Run, ToolStep } from "../../../trace/run.js";
import { readsAsFailure } from "../../evidence/echo.js";

const LEADS_WITH_ERROR = /^\W*(?:\w*(?:error|exception)"?\s*[:：]|错误|失败)/i;
const ONE_LINE = /^[^\n]{0,200}$/;
const EMPTY_SEARCH = /^\W*no (?:match|result)/i;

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
