import { Console } from "node:console";
import type { Command } from "commander";
import { printProblem } from "./output.js";

const LINGER_MS = 2000;

/** For a command that runs the user's own code in this process. */
export function hostAgent(command: Command): Command {
  return command
    .hook("preAction", () => {
      // What the agent logs must not end up in the result, which a program may parse.
      globalThis.console = new Console(process.stderr);
    })
    .hook("postAction", () => void setTimeout(warnOfOpenWork, LINGER_MS).unref());
}

/** The process is not ended, since that could cut off a write of the agent's. */
function warnOfOpenWork(): void {
  const problem = "The command is done, but the agent has left something open, such as a connection or a timer.";
  printProblem("Warning", problem, "Close or unref() it in the agent's module. Ctrl-C ends the wait.");
  process.once("SIGINT", () => process.exit());
}
