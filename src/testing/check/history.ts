import { realpathSync } from "node:fs";
import { basename, join, relative, sep } from "node:path";
import { pathKey, pathLines } from "../../analysis/check/baseline.js";
import { parseBaseline } from "../../analysis/check/baseline-text.js";
import { harnessChanges } from "../../analysis/check/changes.js";
import type { Baseline, History, HistoryEntry } from "../../analysis/check/types.js";
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import { loadBenchmarks } from "../../settings/benchmarks.js";
import { loadSettings } from "../../settings/load-settings.js";
import type { SettingsOptions } from "../../settings/settings.js";
import { BASELINE_SUFFIX, RECORDING_SUFFIX } from "./baseline-files.js";
import { chooseTasks } from "./choose-tasks.js";
import { git, gitBlobs, gitLog, type LoggedCommit } from "./git.js";
import { addOrigins } from "./origins.js";

export interface HistoryOptions extends SettingsOptions {
  /** The benchmark file. Default: `config/benchmarks.toml` in the project. */
  file?: string;
  /** Only the tasks with these ids. */
  tasks?: string[];
}

/** A file at one commit: null where it does not exist. */
type Version = Baseline | null | "unreadable";

/** When each task's baseline changed, in which commit, and what changed with it. */
export async function baselineHistory(options: HistoryOptions = {}): Promise<History> {
  const { root, baselines } = loadBenchmarks(options.file, loadSettings(options).root);
  const facts = await git(root, ["rev-parse", "--show-toplevel", "--is-shallow-repository"]);
  const [top = "", shallow] = String(facts).split(/\r?\n/);
  const folder = relative(top, join(realpathSync(root), relative(root, baselines))).replaceAll(sep, "/");
  const isShallow = shallow === "true";
  // The whole repository is searched, since git sees a rename only where it may see both names.
  const [commits, status] = await Promise.all([
    gitLog(top, ["--topo-order", "--", `*${BASELINE_SUFFIX}`]),
    git(top, ["--no-optional-locks", "status", "--porcelain", "--", `:(literal)${folder || "."}`]),
  ]);
  const ids = commits.flatMap(({ files }) => files.flatMap(({ before, after }) => [before ?? [], after ?? []].flat()));
  const all = follow(commits, folder, versionReader(await gitBlobs(top, ids)), isShallow);
  if (all.length === 0) {
    const fix = "Make them with decision-tracer check --update, and commit that folder.";
    throw new DecisionTracerError({ code: "no_history", problem: `No baseline in ${baselines} is committed.`, fix });
  }
  const tasks = chooseTasks(all, options.tasks);
  await Promise.all([addOtherFiles(top, tasks), addOrigins(top, tasks)]);
  const notes = [
    isShallow && "This clone is shallow, so older changes are missing. Fetch them with: git fetch --unshallow",
    status.length > 0 && "The baselines have uncommitted changes, which are not shown.",
  ].filter((note) => typeof note === "string");
  return { tasks, notes };
}

type VersionReader = (blob: string | null, name: string) => Version;

function versionReader(blobs: Map<string, string>): VersionReader {
  const versions = new Map<string, Version>();
  return (blob, name) => {
    if (blob === null) return null;
    try {
      if (!versions.has(blob)) versions.set(blob, parseBaseline(blobs.get(blob) ?? "", name));
    } catch (error) {
      if (DecisionTracerError.find(error)?.code !== "bad_baseline") throw error;
    }
    return versions.get(blob) ?? "unreadable";
  };
}

/** Walks back from the newest commit, and keeps each task's entries together across renames. */
function follow(commits: LoggedCommit[], folder: string, read: VersionReader, isShallow: boolean): History["tasks"] {
  const owners = new Map<string, History["tasks"][number]>();
  const isOurs = (path: string): boolean =>
    owners.has(path) || path.slice(0, Math.max(0, path.lastIndexOf("/"))) === folder;
  for (const { commit, hasParents, files } of commits) {
    const note = (path: string, before: Version, after: Version, isMoved = false): void => {
      if (!isOurs(path)) return;
      const id = [after, before].filter(isBaseline)[0]?.id ?? basename(path, BASELINE_SUFFIX);
      const task = owners.get(path) ?? { id, entries: [] };
      owners.set(path, task);
      const entry = entryOf(before, after);
      if (entry.kind === "added" && isShallow && !hasParents) entry.kind = "earliest";
      if (entry.kind !== "renamed" || isMoved) task.entries.push({ ...commit, ...entry, files: [] });
    };
    for (const { path, from, ...blobs } of files.filter(({ path, from }) => isOurs(path) || isOurs(from))) {
      const name = `${path} in commit ${commit.commit.slice(0, 8)}`;
      const [before, after] = [read(blobs.before, name), read(blobs.after, name)];
      if (from === path) note(path, before, after);
      else if (isOurs(path) && isSameTask(before, after)) {
        note(path, before, after, true);
        owners.set(from, owners.get(path) as History["tasks"][number]);
      } else {
        note(path, null, after);
        note(from, before, null);
      }
    }
  }
  return [...new Set(owners.values())].sort((a, b) => (a.id < b.id ? -1 : 1));
}

function isBaseline(version: Version): version is Baseline {
  return version !== null && version !== "unreadable";
}

/** Baselines share their harness, so git takes one task's removal and another's arrival for a rename. */
function isSameTask(before: Version, after: Version): boolean {
  return (
    isBaseline(before) && isBaseline(after) && (before.id === after.id || before.task.join() === after.task.join())
  );
}

function entryOf(
  before: Version,
  after: Version,
): Pick<HistoryEntry, "kind" | "paths_added" | "paths_removed" | "changes"> {
  const none = { paths_added: [], paths_removed: [], changes: [] };
  if (after === null) return { kind: "removed", ...none };
  if (after === "unreadable") return { kind: "unreadable", ...none };
  if (!isBaseline(before)) return { ...none, kind: "added", paths_added: after.paths.map(pathLines) };
  const only = (here: Baseline, there: Baseline): string[][] => {
    const known = new Set(there.paths.map(pathKey));
    return here.paths.filter((path) => !known.has(pathKey(path))).map(pathLines);
  };
  const [paths_added, paths_removed] = [only(after, before), only(before, after)];
  const changes = harnessChanges(before, after);
  const kind = paths_added.length + paths_removed.length > 0 ? "behaviour" : changes.length > 0 ? "harness" : "renamed";
  return { kind, paths_added, paths_removed, changes };
}

async function addOtherFiles(cwd: string, tasks: History["tasks"]): Promise<void> {
  const entries = tasks
    .flatMap((task) => task.entries)
    .filter(({ kind }) => kind === "behaviour" || kind === "harness");
  if (entries.length === 0) return;
  const input = [...new Set(entries.map(({ commit }) => `${commit}\n`))].join("");
  const commits = await gitLog(cwd, ["--no-walk", "--stdin"], input);
  const isOther = (path: string): boolean => !path.endsWith(BASELINE_SUFFIX) && !path.endsWith(RECORDING_SUFFIX);
  const others = new Map(
    commits.map(({ commit, files }) => [commit.commit, files.map(({ path }) => path).filter(isOther)]),
  );
  for (const entry of entries) entry.files = others.get(entry.commit) ?? [];
}
