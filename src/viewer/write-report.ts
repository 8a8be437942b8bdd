import { randomUUID } from "node:crypto";
import { open, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { REPORT_MARK } from "../analysis/wording/report-mark.js";
import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import { messageOf } from "../errors/message-of.js";
import { makeFolder } from "../settings/make-folder.js";
import { collectView, type ViewOptions } from "./data/collect-view.js";
import { pageHtml } from "./html.js";

export interface WrittenReport {
  file: string;
  runs: number;
  bytes: number;
}

/** Writes the chosen runs as one HTML file that needs no network, readable by its owner only. */
export async function writeReport(
  paths: string | string[],
  file: string,
  options: ViewOptions = {},
): Promise<WrittenReport> {
  if (!(await isReplaceable(file).catch((cause: unknown) => unwritable(file, cause)))) {
    throw new DecisionTracerError({
      code: "not_a_report",
      problem: `${file} exists and is not a report, so it was left as it is.`,
      fix: "Give --out another file name, such as report.html.",
    });
  }
  const data = await collectView([paths].flat(), options);
  if (data.runs.length === 0) {
    throw new DecisionTracerError({
      code: "no_runs",
      problem: "No run matches, so no report was written.",
      fix: "Loosen the filters; decision-tracer list takes the same ones.",
    });
  }
  const html = pageHtml(data);
  // A new file takes the old one's place, since an old one would keep its permissions.
  const draft = `${file}.${randomUUID()}.tmp`;
  try {
    makeFolder(dirname(file));
    await writeFile(draft, html, { mode: 0o600, flag: "wx" });
    await rename(draft, file);
  } catch (cause) {
    await rm(draft, { force: true }).catch(() => {});
    unwritable(file, cause);
  }
  return { file, runs: data.runs.length, bytes: Buffer.byteLength(html) };
}

async function isReplaceable(file: string): Promise<boolean> {
  const stats = await stat(file).catch(() => null);
  if (!stats?.isFile() || stats.size === 0) return stats?.isFile() ?? true;
  const handle = await open(file);
  const { buffer } = await handle.read({ buffer: Buffer.alloc(300) }).finally(() => handle.close());
  return buffer.includes(REPORT_MARK);
}

function unwritable(file: string, cause: unknown): never {
  throw new DecisionTracerError({
    code: "report_unwritable",
    problem: `${file} could not be written (${messageOf(cause)}).`,
    fix: "Give --out a place where you may write.",
    cause,
  });
}
