// Outlines runs during the first pass. It vouches only for a run whose lines are all there, in order, in the tracer's
// own layout and of the size that the seal states. Any other is left to be parsed.
import { leadingDecision, modelOf, type RunDetails, type RunOutline } from "../../trace/outline.js";
import { isSeconds } from "../formats/time.js";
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
  row: number;
  outline: RunOutline;
  /** By the `step` of their `llm_start`. */
  decisions: (SkimmedDecision | undefined)[];
  more: OpenDetails | undefined;
  lines: number;
  bytes: number;
}

interface Skimmed {
  row: number;
  /** That of its seal. A run with a later line is more than its outline. */
  position: number;
  outline: RunOutline;
  details: RunDetails | undefined;
}

/** Runs that never end must not fill the heap, so one is left to be parsed once this many others have begun. */
const MAX_OPEN = 8192;
const TOOL_CALL = { type: "tool_call" } as const;

export class Skimmer {
  /** The runs that have been sealed, for the caller to take away. */
  readonly sealed: Skimmed[] = [];
  /** By row, going round. */
  readonly #open = new Array<OpenRun | undefined>(MAX_OPEN).fill(undefined);
  readonly #details: DetailSkimmer | undefined;

  constructor(detailed: boolean) {
    this.#details = detailed ? new DetailSkimmer() : undefined;
  }

  /** Takes the line of `size` bytes that `head` has just read. `isFirst` says that its run has had no other. */
  add(row: number, isFirst: boolean, head: LineHead, size: number, position: number): void {
    if (isFirst) this.#open[row % MAX_OPEN] = this.#begin(row, head);
    const run = this.#open[row % MAX_OPEN];
    if (run?.row !== row) return;
    const isNext = head.step === ++run.lines;
    if (isNext && head.event !== "seal" && (isFirst || (apply(run, head) && this.#addDetails(run, head)))) {
      run.bytes += size;
      return;
    }
    this.drop(row);
    if (isNext && head.event === "seal" && skimSize(head.cursor) === run.bytes) this.#seal(run, position);
  }

  /** Gives up on a run. */
  drop(row: number): void {
    if (this.#open[row % MAX_OPEN]?.row === row) this.#open[row % MAX_OPEN] = undefined;
  }

  #seal({ row, outline, more }: OpenRun, position: number): void {
    const first = leadingDecision(outline.steps.filter((step) => step.type === "llm_decision"));
    if (first) outline.model ??= modelOf(first);
    this.sealed.push({ row, position, outline, details: more?.details });
  }

  #begin(row: number, head: LineHead): OpenRun | undefined {
    const timestamp = head.timestamp();
    const header = head.event === "chain_start" && isSeconds(timestamp) && skimHeader(head.cursor);
    if (!header) return undefined;
    const more = this.#details?.begin(head);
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
    return { row, outline, decisions: [], more, lines: 0, bytes: 0 };
  }

  /** Returns whether the event could be followed. */
  #addDetails({ more }: OpenRun, head: LineHead): boolean {
    if (!more || !this.#details) return true;
    if (head.event === "llm_start") return this.#details.request(more, head);
    if (head.event === "chain_end" || head.event === "chain_error") return this.#details.end(more, head);
    if (head.event === "llm_end") this.#details.reply(more, head);
    return true;
  }
}

/** Returns whether the event could be followed. */
function apply({ outline, decisions }: OpenRun, head: LineHead): boolean {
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
    case "llm_end":
    case "llm_error": {
      const decision = decisions[skimStart(cursor)];
      if (decision?.finished !== false) return false;
      const reply = (event === "llm_end" && skimReply(cursor)) || parsedReply(event, head);
      decision.reply = reply ?? null;
      decision.finished = true;
      return reply !== undefined;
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
      return event !== "chain_start";
  }
}

/** Null for a call that failed before any reply, and undefined for a damaged payload. */
function parsedReply(event: "llm_end" | "llm_error", head: LineHead): SkimmedDecision["reply"] | undefined {
  const payload = eventOf(event, head.step, head.payload())?.payload;
  return payload && (payload.generations ? { model: payload.model ?? null, usage: payload.usage ?? null } : null);
}
