import { escapeLine } from "../analysis/wording/escape.js";
import { count } from "../analysis/wording/units.js";
import type { DoctorCheck } from "../gateway/doctor/check.js";
import type { DoctorReport } from "../gateway/doctor/doctor.js";
import { wrap } from "./layout.js";
import { paletteOf, type Terminal } from "./terminal.js";

const MARKS = {
  pass: ["ok  ", "green"],
  warn: ["warn", "yellow"],
  fail: ["FAIL", "red"],
  not_checked: ["skip", "dim"],
} as const;
const INDENT = " ".repeat("  FAIL  ".length);

export function renderDoctor({ settings_file, gateways }: DoctorReport, terminal: Terminal): string {
  const palette = paletteOf(terminal);
  // A URL or a path stays in one piece, so that it can be copied.
  const fit = (text: string, indent = ""): string[] =>
    wrap(escapeLine(text), terminal.width - indent.length, { breakWords: false }).map((line) => indent + line);
  const lines = fit(`Settings: ${settings_file ?? "no file"}`);
  for (const { url, proxy, checks } of gateways) {
    lines.push("", palette.bold(escapeLine(url)), ...fit(proxy).map(palette.dim));
    for (const check of checks) {
      const [mark, colour] = MARKS[check.status];
      const [first = "", ...rest] = fit(`${subjectOf(check)}: ${check.message}`, INDENT);
      lines.push(
        `  ${palette[colour](mark)}  ${first.trimStart()}`,
        ...rest,
        ...(check.fix ? fit(`Fix: ${check.fix}`, INDENT) : []),
      );
    }
  }
  return [...lines, "", ...fit(summaryOf(gateways.flatMap(({ checks }) => checks)))].join("\n");
}

function subjectOf({ id, model }: DoctorCheck): string {
  return { key: "Key", base_url: "Base URL", model: `Model ${model}`, tool_call: `Tool call by ${model}` }[id];
}

function summaryOf(checks: DoctorCheck[]): string {
  const failures = checks.filter(({ status }) => status === "fail").length;
  if (failures > 0) return `${count(failures, "check")} failed.`;
  if (checks.some(({ id }) => id === "tool_call")) return "No check failed.";
  return "No check failed, and no tokens were spent. Only a real call proves the key and the balance: add --tool-call.";
}
