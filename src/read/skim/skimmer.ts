// Outlines runs during the first pass. It vouches only for a run whose lines are all there, in order, in the tracer's
// own layout and of the size that the seal states. Any other is left to be parsed.
import { leadingDecision, modelOf, type RunDetails, type RunOutline } from "../../trace/outline.js";
import { isSeconds } from "../formats/time.js";
import type { Line } from "../lines/line.js";
import type { LineHead } from "../lines/line-head.js";
import { eventOf } from "./fold-payloads.js";
import { DetailSkimmer, type OpenDetails } from "./skim-details.js";
import {
  type SkimmedDecision,
  skimDecision,
  skimHeader,
  skimReply,
  skimRequest,
  skimSize,
  skimStart,
  skimStatus,
} from "./skim-payloads.js";

interface OpenRun {
  outline: RunOutline;
  /** By the `step` of their `llm_start`. */
  decisions: (SkimmedDecision | undefined)[];
  more: OpenDetails | undefined;
  lines: number;
  bytes: number;
}

export interface Skimmed {
  row: number;
  /** That of its seal. A run with a later line is more than its outline. */
  position: number;
  outline: RunOutline;
  details: RunDetails | undefined;
}

const TOOL_CALL = { type: "tool_call" } as const;

export class Skimmer {
  /** The runs that have been sealed, for the caller to take away. */
  readonly sealed: Skimmed[] = [];
  /** By row. */
  readonly #open: (OpenRun | undefined)[] = [];
  readonly #details: DetailSkimmer | undefined;

  constructor(detailed: boolean) {
    this.#details = detailed ? new DetailSkimmer() : undefined;
  }

  /** Takes the line that `head` has just read. `isFirst` says that its run has had no other. */
  add(row: number, isFirst: boolean, head: LineHead, line: Line, position: number): void {
    const run = isFirst ? this.#begin(row, head, line) : this.#open[row];
    if (!run) return;
    const isNext = head.step === ++run.lines;
    if (isNext && head.event !== "seal" && (isFirst || (apply(run, head, line) && this.#addDetails(run, head, line)))) {
      run.bytes += line.end - line.start;
      return;
    }
    this.drop(row);
    if (!isNext || head.event !== "seal" || skimSize(head.cursor, head.payloadEnd) !== run.bytes) return;
    const first =
      run.outline.model === null && leadingDecision(run.outline.steps.filter((step) => step.type === "llm_decision"));
    if (first) run.outline.model = modelOf(first);
    this.sealed.push({ row, position, outline: run.outline, details: run.more?.details });
  }

  /** Gives up on a run. */
  drop(row: number): void {
    this.#open[row] = undefined;
  }

  #begin(row: number, head: LineHead, line: Line): OpenRun | undefined {
    const timestamp = head.timestamp();
    const header = head.event === "chain_start" && isSeconds(timestamp) && skimHeader(head.cursor);
    if (!header) return undefined;
    const more = this.#details?.begin(head, line);
    if (this.#details && !more) return undefined;
    const outline: RunOutline = {
      trace_id: head.traceId,
      task: header.task,
      model: header.model,
      scripted: false,
      status: "unfinished",
      started_at: timestamp,
      ended_at: null,
      steps: [],
    };
    const run = { outline, decisions: [], more, lines: 0, bytes: 0 };
    this.#open[row] = run;
    return run;
  }

  /** Returns whether the event could be followed. */
  #addDetails({ more }: OpenRun, head: LineHead, line: Line): boolean {
    if (!more || !this.#details) return true;
    if (head.event === "llm_start") return this.#details.request(more, head, line);
    if (head.event === "chain_end" || head.event === "chain_error") return this.#details.end(more, head, line);
    if (head.event === "llm_end") this.#details.reply(more, head, line);
    return true;
  }
}

/** Returns whether the event could be followed. */
function apply({ outline, decisions }: OpenRun, head: LineHead, line: Line): boolean {
  const { event, step, cursor } = head;
  switch (event) {
    case "llm_start": {
      const decision = skimRequest(cursor, head.timestamp());
      if (!decision || !isSeconds(decision.started_at)) return false;
      outline.scripted ||= decision.scripted;
      outline.steps.push(decision);
      decisions[step] = decision;
      return true;
    }
    case "llm_end": {
      const decision = decisions[skimStart(cursor)];
      if (decision?.reply !== null) return false;
      decision.reply = skimReply(cursor, head.payloadEnd) ?? parsedReply(head, line);
      return decision.reply !== null;
    }
    case "tool_start":
    case "retriever_start":
      outline.steps.push(TOOL_CALL);
      return true;
    case "agent_action":
      return decisions[skimDecision(cursor)] !== undefined;
    case "chain_end":
    case "chain_error": {
      const status = outline.ended_at === null ? skimStatus(cursor) : undefined;
      if (status) outline.status = status;
      outline.ended_at = head.timestamp();
      return status !== undefined && isSeconds(outline.ended_at);
    }
    default:
      return event !== "chain_start" && event !== "llm_error";
  }
}

function parsedReply({ step, payloadStart, payloadEnd }: LineHead, { bytes }: Line): SkimmedDecision["reply"] {
  const payload = eventOf("llm_end", step, bytes.toString("utf8", payloadStart, payloadEnd))?.payload;
  return payload ? { model: payload.model ?? null, usage: payload.usage ?? null } : null;
}
