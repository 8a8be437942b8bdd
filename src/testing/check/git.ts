import { execFile } from "node:child_process";
import type { Commit } from "../../analysis/check/types.js";
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";

interface FileChange {
  /** From the repository's top. `from` differs after a rename. */
  path: string;
  from: string;
  /** Blob ids; null where the file does not exist. */
  before: string | null;
  after: string | null;
}

export interface LoggedCommit {
  commit: Commit;
  hasParents: boolean;
  files: FileChange[];
}

const MAX_OUTPUT_BYTES = 2 ** 30;
/** Each of these overrides something that a user's git configuration could change. */
const LOG = [
  "-c",
  "log.showSignature=false",
  "-c",
  "log.follow=false",
  "log",
  "--no-color",
  "--root",
  "--encoding=UTF-8",
];
const RAW = ["--format=%H%x00%P%x00%aI%x00%an%x00%s", "-z", "--raw", "-c", "-M", "--no-abbrev", "--no-textconv"];

export function git(cwd: string, args: string[], input = ""): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const options = { cwd, encoding: "buffer", maxBuffer: MAX_OUTPUT_BYTES } as const;
    const child = execFile("git", args, options, (cause, stdout, stderr) => {
      if (!cause) return resolve(stdout);
      const [problem, fix] =
        cause.code === "ENOENT"
          ? ["git is not installed.", "Install it, or add it to PATH."]
          : [
              `Cannot read a git history in ${cwd}: ${String(stderr).split("\n", 1)[0] || cause.message}`,
              "Run this in a git repository in which the baselines are committed.",
            ];
      reject(new DecisionTracerError({ code: "no_history", problem, fix, cause }));
    });
    // A git that ends early reports why through its exit code.
    child.stdin?.on("error", () => {}).end(input);
  });
}

/** Commits, newest first, with their files. A merge lists only those that differ from every parent. */
export async function gitLog(cwd: string, args: string[], input?: string): Promise<LoggedCommit[]> {
  const fields = String(await git(cwd, [...LOG, ...RAW, ...args], input)).split("\0");
  const commits: LoggedCommit[] = [];
  let at = 0;
  const next = (): string => fields[at++] ?? "";
  const blob = (id = ""): string | null => (/^0*$/.test(id) ? null : id);
  while (at < fields.length) {
    const head = next().trim();
    if (head.startsWith(":")) {
      // Modes, then ids, one for each parent and one for the result, and a status.
      const words = head.split(" ");
      const from = next();
      const path = /^:\d.* [RC]\d+$/.test(head) ? next() : from;
      commits
        .at(-1)
        ?.files.push({ path, from, before: blob(words[(words.length - 1) / 2]), after: blob(words.at(-2)) });
    } else if (head !== "") {
      const hasParents = next() !== "";
      commits.push({ commit: { commit: head, date: next(), author: next(), subject: next() }, hasParents, files: [] });
    }
  }
  return commits;
}

/** The text of each blob, from one process. */
export async function gitBlobs(cwd: string, ids: string[]): Promise<Map<string, string>> {
  const output = await git(cwd, ["cat-file", "--batch"], [...new Set(ids)].map((id) => `${id}\n`).join(""));
  const blobs = new Map<string, string>();
  for (let at = 0; at < output.length; ) {
    const start = output.indexOf("\n", at) + 1;
    const [id = "", , size] = output.toString("latin1", at, start - 1).split(" ");
    if (size !== undefined) blobs.set(id, output.toString("utf8", start, start + Number(size)));
    at = size === undefined ? start : start + Number(size) + 1;
  }
  return blobs;
}
