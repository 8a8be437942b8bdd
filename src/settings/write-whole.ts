import { renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import { messageOf } from "../errors/message-of.js";
import { makeFolder } from "./make-folder.js";

/** Leaves the old file or the new one, never a part. */
export function writeWhole(file: string, text: string): void {
  const draft = `${file}.${process.pid}.tmp`;
  try {
    makeFolder(dirname(file));
    writeFileSync(draft, text);
    renameSync(draft, file);
  } catch (cause) {
    const problem = `Cannot write ${file} (${messageOf(cause).split(",", 1)[0]}).`;
    const fix = `Check that ${dirname(file)} is a folder that you can write to.`;
    throw new DecisionTracerError({ code: "cannot_write", problem, fix, cause });
  }
}
