// What `why` found out about a decision. Findings are stored beside a trace, never inside a run.
import type { Usage } from "./chat.js";
import type { RecordedError } from "./events.js";

export const FINDINGS_FORMAT = 1;

export interface Rate {
  hits: number;
  samples: number;
  /** The 95% Wilson interval of hits / samples. */
  low: number;
  high: number;
}

export type PieceKind = "task" | "user" | "system" | "tool_result" | "tool_description" | "own_words";

/** A sentence, line or JSON field of a decision's context, at the place where it first stands. */
export interface FoundPiece {
  text: string;
  kind: PieceKind;
  /** The step whose result or reply holds it. */
  step: number | null;
  /** The tool whose result or description holds it. */
  tool: string | null;
  /** The index in the request's `messages`, and UTF-16 offsets into that message's text. */
  message: number | null;
  start: number;
  end: number;
  /** The call's argument whose value stands here and nowhere else: a precondition as much as a cause. */
  supplies?: string;
  /** For the model's own words: the earlier text that they most resemble. */
  origin?: FoundPiece;
}

export interface Choice {
  action: string;
  count: number;
}

export interface FoundCause {
  /** Its pieces' texts, a line each. Several pieces act together. */
  text: string;
  pieces: FoundPiece[];
  with: Rate;
  without: Rate;
  /** Other causes, each enough by itself, that were taken out for both rates. */
  absent: string[];
  /** What the model did without it. */
  instead: Choice[];
}

export interface Spent {
  /** Model replies that the result rests on, and how many of them an interrupted experiment had paid for. */
  samples: number;
  reused_samples: number;
  failed_calls: number;
  /** Of the calls made this time. */
  usage: Usage | null;
  cost_usd: number | null;
}

export interface Finding extends Spent {
  trace_id: string;
  step: number;
  timestamp: number;
  /** The model that was sampled. */
  model: string;
  scripted: boolean;
  /** What counted as the same decision, in words, and the user's pattern if that decided it. */
  decision: string;
  match: string | null;
  stated_reason: string | null;
  verdict: "cause" | "no_cause" | "inconclusive";
  /** Why no cause was found, or why the search is incomplete. */
  reason: "not_reproduced" | "no_gap" | "budget" | "stopped" | "not_confirmed" | null;
  causes: FoundCause[];
  /** How many pieces the context has, and the rates with all of them and with none. */
  pieces: number;
  full: Rate;
  emptied: Rate;
  notes: string[];
  /** What stopped the experiment. */
  error: RecordedError | null;
}
