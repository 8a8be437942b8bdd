import { execFileSync } from "node:child_process";

/** Runs git with none of the tester's configuration. */
export function git(cwd: string, ...args: string[]) {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "init.defaultBranch=main"];
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  return execFileSync("git", [...identity, ...args], { cwd, env, encoding: "utf8", stdio: "pipe" }).trim();
}

export function commitAll(cwd: string, subject: string) {
  git(cwd, "add", "-A");
  git(cwd, "commit", "-m", subject);
  return git(cwd, "rev-parse", "HEAD");
}
