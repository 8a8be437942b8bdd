import type { Json, JsonObject } from "../../trace/json.js";
import type { TurnCall } from "../compare/turns.js";

/** The calls of each turn that used a tool. */
export type Path = TurnCall[][];

/** Texts are lists of lines, so that a diff shows the line that changed. */
export interface BaselineHarness {
  model: string | null;
  settings: JsonObject;
  system_prompt: string[] | null;
  tools: { name: string; description: string[]; parameters: Json }[];
}

export interface Baseline {
  id: string | null;
  task: string[];
  paths: Path[];
  harness: BaselineHarness;
}

export interface Change {
  /** `model`, `task`, `system_prompt`, `tool`, `tool_description`, `tool_parameters`, `setting`, or a replay's kind. */
  kind: string;
  /** The tool or setting. */
  name: string | null;
  /** Null where that side has no such part. */
  before: string | null;
  after: string | null;
}

/** Where a path leaves the accepted one that it follows longest. */
export interface Departure {
  turn: number;
  kind: "tools" | "arguments";
  /** A line for each turn. */
  expected: string[];
  actual: string[];
}

export interface RunVerdict {
  trace_id: string;
  passed: boolean;
  /** Why the run did not end well, if it did not. */
  error: string | null;
  /** Expectations that it broke. */
  broken: string[];
  divergence: Departure | null;
}

export interface TaskCheck {
  id: string;
  status: "passed" | "updated" | "failed" | "no_baseline" | "error";
  /** What is wrong with the task as a whole. `input` is the user's to correct. */
  problem: { text: string; kind: "input" | "run" } | null;
  passes: number;
  repeat: number;
  pass_rate: number;
  runs: RunVerdict[];
  /** How today's harness differs from the baseline's or, offline, from the recording's. */
  changes: Change[];
  notes: string[];
  scripted: boolean;
}

export interface CheckResult {
  passed: boolean;
  mode: "live" | "update" | "offline";
  /** The folder. */
  baselines: string;
  tasks: TaskCheck[];
}

export interface Commit {
  commit: string;
  /** The author's date, in ISO 8601. */
  date: string;
  author: string;
  subject: string;
}

export interface HistoryEntry extends Commit {
  /** `earliest` is where a shallow clone ends; `harness` left the paths as they were. */
  kind: "added" | "earliest" | "behaviour" | "harness" | "renamed" | "removed" | "unreadable";
  paths_added: string[][];
  paths_removed: string[][];
  /** `origin` is an earlier commit that brought the new text into the code, where one was found. */
  changes: (Change & { origin?: Commit })[];
  /** The commit's other files. */
  files: string[];
}

export interface History {
  /** Entries are newest first. */
  tasks: { id: string; entries: HistoryEntry[] }[];
  notes: string[];
}
