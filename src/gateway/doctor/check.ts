import { DecisionTracerError } from "../../errors/decision-tracer-error.js";

export interface DoctorCheck {
  id: "key" | "base_url" | "model" | "tool_call";
  /** The key of the candidate that a `model` or `tool_call` check is about. */
  model?: string;
  status: "pass" | "warn" | "fail" | "not_checked";
  message: string;
  /** The error's code, where the check failed. */
  code?: string;
  fix?: string;
}

export type Finding = Omit<DoctorCheck, "id" | "model">;

/** A diagnosed error as a failed check. Anything else is thrown on. */
export function failed(error: unknown): Finding {
  const known = DecisionTracerError.find(error);
  if (!known) throw error;
  return { status: "fail", message: known.problem, code: known.code, fix: known.fix };
}
