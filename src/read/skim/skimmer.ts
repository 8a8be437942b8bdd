// Outlines runs during the first pass. It vouches only for a run whose lines are all there, in order, in the tracer's
// own layout and of the size that the seal states. Any other is left to be parsed.
import type { EventOf } from "../../trace/events.js";
import { leadingDecision, modelOf, type RunOutline } from "../../trace/outline.js";
import { eventFault } from "../formats/check-event.js";
import { isSeconds } from "../formats/time.js";
import type { Line } from "../lines/line.js";
import { type LineHead, TAIL_LENGTH } from "../lines/line-head.js";
import { parseLine } from "../lines/parse-line.js";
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
  lines: number;
  bytes: number;
}

export interface Skimmed {
  row: number;
  /** That of its seal. A run with a later line is more than its outline. */
  position: number;
  outline: RunOutline;
}

const TOOL_CALL = { type: "tool_call" } as const;

export class Skimmer {
  /** The runs that have been sealed, for the caller to take away. */
  readonly sealed: Skimmed[] = [];
  readonly #open = new Map<number, OpenRun>();

  /** Takes the line that `head` has just read. `isFirst` says that its run has had no other. */
  add(row: number, isFirst: boolean, head: LineHead, line: Line, position: number): void {
    const run = isFirst ? this.#begin(row, head) : this.#open.get(row);
    if (!run) return;
    const isNext = head.step === ++run.lines;
    if (isNext && head.event !== "seal" && (isFirst || apply(run, head, line))) {
      run.bytes += line.end - line.start;
      return;
    }
    this.drop(row);
    if (!isNext || head.event !== "seal" || skimSize(head.cursor, line.end - TAIL_LENGTH) !== run.bytes) return;
    const first =
      run.outline.model === null && leadingDecision(run.outline.steps.filter((step) => step.type === "llm_decision"));
    if (first) run.outline.model = modelOf(first);
    this.sealed.push({ row, position, outline: run.outline });
  }

  /** Gives up on a run. */
  drop(row: number): void {
    this.#open.delete(row);
  }

  #begin(row: number, head: LineHead): OpenRun | undefined {
    const timestamp = head.timestamp();
    const header = head.event === "chain_start" && isSeconds(timestamp) && skimHeader(head.cursor);
    if (!header) return undefined;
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
    const run = { outline, decisions: [], lines: 0, bytes: 0 };
    this.#open.set(row, run);
    return run;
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
      decision.reply = skimReply(cursor, line.end - TAIL_LENGTH) ?? parsedReply(line);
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
      const status = skimStatus(cursor);
      if (status) outline.status = status;
      outline.ended_at = head.timestamp();
      return status !== undefined && isSeconds(outline.ended_at);
    }
    default:
      return event !== "chain_start" && event !== "llm_error";
  }
}

function parsedReply(line: Line): SkimmedDecision["reply"] {
  const record = parseLine(line).objects[0]?.record;
  if (!record || eventFault(record)) return null;
  const { model = null, usage = null } = (record as unknown as EventOf<"llm_end">).payload;
  return { model, usage };
}
