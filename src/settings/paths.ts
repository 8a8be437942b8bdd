// Paths as they are typed in the settings and benchmark files.
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";

/** Where the relative paths in `file` start: at the folder that holds `config/`, or else at its own. */
export function rootOf(file: string): string {
  const folder = dirname(file);
  return basename(folder) === "config" ? dirname(folder) : folder;
}

export function pathFrom(root: string, typed: string): string {
  return /^~[/\\]/.test(typed) ? join(homedir(), typed.slice(2)) : resolve(root, typed);
}
