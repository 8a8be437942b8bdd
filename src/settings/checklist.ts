/** The audit's items, each with what a finding means by default. */
export const CHECKLIST = {
  intact: { level: "fail", question: "Does the hash chain hold?" },
  signed: { level: "fail", question: "Was it signed by the trusted key?" },
  complete: { level: "fail", question: "Did the run and every step end, with no event lost?" },
  secrets: { level: "fail", question: "Is the file free of secrets?" },
  accounted: { level: "fail", question: "Does every executed tool call follow from a decision?" },
  grounded: { level: "warn", question: "Did identifiers and paths come from the context?" },
  reasoned: { level: "warn", question: "Do decisions have a stated or tested reason?" },
  errors: { level: "warn", question: "Were failed calls and cut-off replies owned up to?" },
  loops: { level: "warn", question: "Is it free of idle repeats and of limits hit?" },
  model: { level: "warn", question: "Was the model served the one asked for?" },
  reproducible: { level: "warn", question: "Do repeats of the task agree?" },
} as const;

export type CheckId = keyof typeof CHECKLIST;
export type CheckLevel = "fail" | "warn" | "off";

export const CHECK_IDS = Object.keys(CHECKLIST) as CheckId[];
