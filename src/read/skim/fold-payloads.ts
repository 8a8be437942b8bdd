// Where a payload is not worth skimming, it is checked and folded as in a whole run, so both give the same.
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import type { EventName, EventOf, TraceEvent } from "../../trace/events.js";
import { type JsonObject, parseJson } from "../../trace/json.js";
import type { Run } from "../../trace/run.js";
import { RunFolder } from "../../trace/run-folder.js";
import { eventFault } from "../formats/check-event.js";

/** An event around the text of a payload, or undefined for a damaged one. */
export function eventOf<Name extends EventName>(event: Name, step: number, text: string): EventOf<Name> | undefined {
  const record = { step, timestamp: 0, event, trace_id: "", payload: parseJson(text) };
  return eventFault(record as JsonObject) ? undefined : (record as EventOf<Name>);
}

/** The run that these events alone make, or undefined where one is damaged. */
export function foldAlone(...events: (TraceEvent | undefined)[]): Run | undefined {
  const folder = new RunFolder("");
  try {
    for (const event of events) {
      if (!event) return undefined;
      folder.add(event);
    }
  } catch (error) {
    if (error instanceof DecisionTracerError) return undefined;
    throw error;
  }
  return folder.finish();
}
