// LangChain gives a start to all handlers in one tick and waits for them. So a tracer that lets that tick pass knows
// which others see the same start, before anything of it is written.
import type { Recording } from "../../record/recording.js";

let present: { id: string; recordings: Recording[] } | undefined;
let differ = false;

export function keepsTextOut({ include, redaction }: Recording): boolean {
  return redaction !== null || Object.values(include).includes(false);
}

/** Notes a new tracer. Until one has options of its own, all record alike and none needs to wait. */
export function introduce(recording: Recording): void {
  differ ||= keepsTextOut(recording) || recording.signingKey !== null || recording.listeners.length > 0;
}

/** The recordings of all tracers that see this start, or undefined where they cannot differ. */
export function companyAt(id: string, recording: Recording): Promise<Recording[]> | undefined {
  if (!differ) return undefined;
  if (present?.id !== id) {
    present = { id, recordings: [] };
    queueMicrotask(dismiss);
  }
  present.recordings.push(recording);
  return Promise.resolve(present.recordings);
}

function dismiss(): void {
  present = undefined;
}
