import { execFileSync } from "node:child_process";

const commits = new Map<string, string | null>();

/** The commit checked out in `root` when this process first asked, which is the code it runs; null outside git. */
export function gitCommit(root: string): string | null {
  if (!commits.has(root)) commits.set(root, askGit(root));
  return commits.get(root) ?? null;
}

function askGit(cwd: string): string | null {
  try {
    const stdio = ["ignore", "pipe", "ignore"] as const;
    return execFileSync("git", ["rev-parse", "HEAD"], {
      cwd,
      stdio: [...stdio],
      encoding: "utf8",
      timeout: 2000,
    }).trim();
  } catch {
    return null;
  }
}
