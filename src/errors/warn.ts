/** The library's one voice. */
export function warn(message: string): void {
  process.emitWarning(message, "DecisionTracerWarning");
}
