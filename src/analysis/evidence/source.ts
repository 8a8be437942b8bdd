import type { Alteration } from "../../trace/events.js";
import type { Json } from "../../trace/json.js";
import type { PassageKind } from "../context/passages.js";

/** A place in the deciding step's request. */
export interface MessageSource {
  kind: PassageKind;
  /** The step that gave the result or, for a subagent's task, the step that the subagent runs inside. */
  step: number | null;
  /** The index in the request's `messages`, and UTF-16 offsets into that message's text. */
  message: number;
  start: number;
  end: number;
}

export interface SchemaSource {
  kind: "schema";
  tool: string;
  field: "enum" | "const" | "default" | "description";
}

/** The value was not found, but the trace lacks some of what the model saw. */
export interface UnknownSource {
  kind: "unknown";
  because: Alteration | "missing" | "media" | "not_recorded";
}

export type Source = MessageSource | SchemaSource | UnknownSource;

export interface Evidence {
  /** A path such as `flights[0].flight_number`; `input` where the tool takes plain text. */
  argument: string;
  value: Json;
  /** Null where the value stood nowhere in the context. */
  source: Source | null;
  /** Set for a value without a source that names something which the model could not have worked out. */
  made_up: "identifier" | "path" | null;
}
