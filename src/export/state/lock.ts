import { readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";

const TOUCH_MS = 10_000;
const STALE_MS = 120_000;
const held = new Set<string>();

/** Takes the lock, and returns the function that frees it. It only spares work: a race would send spans twice. */
export function takeLock(file: string): () => void {
  if (!isHeld(file)) rmSync(file, { force: true });
  try {
    writeFileSync(file, `${process.pid} ${hostname()}`, { flag: "wx" });
  } catch (cause) {
    if (Object(cause).code !== "EEXIST") throw cause;
    throw new DecisionTracerError({
      code: "export_busy",
      problem: "Another export of these traces to this destination is under way.",
      fix: "Let it finish. If it was killed on another machine, its lock ends within two minutes.",
      kind: "run",
    });
  }
  held.add(file);
  const timer = setInterval(() => {
    if (statSync(file, { throwIfNoEntry: false })) utimesSync(file, new Date(), new Date());
  }, TOUCH_MS).unref();
  return () => {
    clearInterval(timer);
    held.delete(file);
    rmSync(file, { force: true });
  };
}

function isHeld(file: string): boolean {
  try {
    if (Date.now() - statSync(file).mtimeMs > STALE_MS) return false;
    const [pid, host] = readFileSync(file, "utf8").split(" ");
    if (host !== hostname()) return true;
    // In a container, the next export has the pid of the one that was killed.
    return Number(pid) === process.pid ? held.has(file) : process.kill(Number(pid), 0);
  } catch (error) {
    return Object(error).code === "EPERM";
  }
}
