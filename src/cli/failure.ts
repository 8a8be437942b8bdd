import { debuglog } from "node:util";
import { CommanderError } from "commander";
import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import { messageOf } from "../errors/message-of.js";

/** Tells the user what happened and what to do next, and returns the exit code. */
export async function reportFailure(error: unknown): Promise<number> {
  // Help and the version have been printed already.
  if (error instanceof CommanderError && (error.exitCode === 0 || error.code === "commander.help")) {
    return error.exitCode === 0 ? 0 : 2;
  }
  const { problem, fix, kind } = describe(error);
  const { printProblem } = await import("./output.js");
  printProblem("Error", problem, fix);
  return kind === "input" ? 2 : 1;
}

function describe(error: unknown): Pick<DecisionTracerError, "problem" | "fix" | "kind"> {
  if (error instanceof CommanderError) {
    const problem = error.message.replace(/^error: (.)/, (_, first: string) => first.toUpperCase());
    const isText = /^Unknown option '[^']* /.test(problem);
    const fix = isText ? "If that is text, write it last, after --" : "Add --help to see the usage and an example.";
    return { problem, fix, kind: "input" };
  }
  return DecisionTracerError.find(error) ?? { problem: messageOf(error), fix: origin(error), kind: "run" };
}

/** The next step for an error that nothing foresaw. */
function origin(error: unknown): string {
  if (debuglog("decision-tracer").enabled) return String(Object(error).stack ?? "");
  return "To see where it came from, run the command again with NODE_DEBUG=decision-tracer.";
}
