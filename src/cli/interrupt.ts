export const STOPPED = "Stopped by Ctrl-C.";

/** Aborts at the first Ctrl-C, so that work can end in order. A second one ends the process, as usual. */
export function interruptSignal(): AbortSignal {
  const controller = new AbortController();
  process.once("SIGINT", () => controller.abort());
  return controller.signal;
}
