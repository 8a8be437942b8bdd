import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";

export const PROJECT = fileURLToPath(new URL("../..", import.meta.url));

/** Runs Node in the project, where "decision-tracer" is the built package, with no keys in its environment. */
export function node(args, env = {}, cwd = PROJECT) {
  return new Promise((resolve) => {
    const options = { cwd, env: { PATH: process.env.PATH, ...env } };
    execFile(process.execPath, args, options, (error, stdout, stderr) =>
      resolve({ code: error?.signal ?? error?.code ?? 0, stdout, stderr }),
    );
  });
}

export const nodeScript = (source, env = {}) => node(["--expose-gc", "--input-type=module", "-e", source], env);
