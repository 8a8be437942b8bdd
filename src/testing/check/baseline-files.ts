import { hash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { parseBaseline } from "../../analysis/check/baseline-text.js";
import type { SteadyOptions } from "../../analysis/check/steady.js";
import type { Baseline } from "../../analysis/check/types.js";

export const BASELINE_SUFFIX = ".baseline.json";
export const RECORDING_SUFFIX = ".recording.jsonl";

const RESERVED_ON_WINDOWS = /^(?:con|prn|aux|nul|com\d|lpt\d)$/;

export interface TaskFiles {
  baseline: string;
  recording: string;
}

/** An id that is not a safe name on every system gets a digest, so that no two ids share a file. */
export function taskFiles(folder: string, id: string): TaskFiles {
  const words = id
    .normalize("NFC")
    .toLowerCase()
    .match(/[\p{L}\p{N}_]+/gu) ?? ["task"];
  const slug = [...words.join("-")].slice(0, 48).join("");
  const isSafe = slug === id && !RESERVED_ON_WINDOWS.test(id);
  const stem = join(folder, isSafe ? id : `${slug}.${hash("sha256", id).slice(0, 8)}`);
  return { baseline: stem + BASELINE_SUFFIX, recording: stem + RECORDING_SUFFIX };
}

export function readBaseline(file: string): Baseline | null {
  return existsSync(file) ? parseBaseline(readFileSync(file, "utf8"), file) : null;
}

export function machinePlaces(root: string): SteadyOptions["places"] {
  return [
    [root, "<root>"],
    [homedir(), "<home>"],
    [tmpdir(), "<tmp>"],
  ];
}
