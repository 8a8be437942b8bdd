#!/usr/bin/env node
import { reportFailure } from "./failure.js";
import { runProgram } from "./program.js";

// A reader such as `head` that has seen enough is no fault.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code === "EPIPE") process.exit();
    process.exitCode = 1;
    if (stream === process.stdout) void reportFailure(error);
  });
}

// Node's own form has a process id and advice on stack traces. Under --no-warnings there is no listener to replace.
if (process.listenerCount("warning") > 0) {
  process.removeAllListeners("warning").on("warning", async ({ message }) => {
    (await import("./output.js")).printProblem("Warning", message);
  });
}

try {
  await runProgram(process.argv.slice(2));
} catch (error) {
  // Not process.exit(), which would cut off output that a pipe has yet to take.
  process.exitCode = await reportFailure(error);
}
