import { execFileSync, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { DECISION } from "./plant.mjs";

const PACKAGES = ["runtape==0.5.0", "openai==3.77.0"];
const DRIVER = fileURLToPath(new URL("peer.py", import.meta.url));

/** runtape in a Python process of its own, installed into `venv` on first use. */
export function startPeer({ url }, folder, venv = join(homedir(), ".cache", "decision-tracer-bench")) {
  const python = join(venv, "bin", "python");
  const toStderr = { stdio: ["ignore", 2, 2] };
  if (!existsSync(python)) execFileSync("python3", ["-m", "venv", venv], toStderr);
  execFileSync(python, ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", ...PACKAGES], toStderr);
  // A bare environment keeps the user's keys and proxies away from it.
  const child = spawn(python, [DRIVER, `${url}/v1`], { cwd: folder, env: {}, stdio: ["pipe", "pipe", "inherit"] });
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();

  async function send(order) {
    child.stdin.write(`${JSON.stringify(order)}\n`);
    const { done, value } = await replies.next();
    if (done) throw new Error("runtape stopped; its error is above.");
    return JSON.parse(value);
  }

  return {
    name: "runtape",
    lenient: true,
    prepare: ({ requests }) => send({ requests, decision: DECISION }),
    ask: () => send({}),
    close: () => child.stdin.end(),
  };
}
