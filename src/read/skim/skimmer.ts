// Outlines runs during the first pass. It vouches only for a run whose lines are all there, in order, in the tracer's
// own layout and of the size that the seal states. Any other is left to be parsed.
import { leadingDecision, modelOf, type RunOutline } from "../../trace/outline.js";
import { isSeconds } from "../formats/time.js";
import type { Line } from "../lines/line.js";
import { LineHead } from "../lines/line-head.js";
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

interface SkimmedRun {
  outline: RunOutline;
  /** By the `step` of their `llm_start`. */
  decisions: (SkimmedDecision | undefined)[];
  more: OpenDetails | undefined;
  lines: number;
  bytes: number;
  /** The position of its first line, and that of its seal or else 0. A run with other lines is more than its outline. */
  first: number;
  last: number;
  /** For the index to fill in. */
  row: number;
}

/** For each line of a batch, the run that it was added to, if any, and its step. */
interface Owners {
  runs: (SkimmedRun | undefined)[];
  steps: Int32Array;
}

/** Runs that never end must not fill the heap. The oldest past this many are left to be parsed. */
const MAX_OPEN = 2000;
const TOOL_CALL = { type: "tool_call" } as const;

export class Skimmer {
  /** The runs that have been sealed, for the caller to take away. */
  readonly sealed: SkimmedRun[] = [];
  readonly #head = new LineHead();
  /** Entries are emptied, not deleted: a Map's discarded tables would keep every run alive until a full collection. */
  #open = new Map<string, SkimmedRun | undefined>();
  readonly #details: DetailSkimmer | undefined;

  constructor(detailed: boolean) {
    this.#details = detailed ? new DetailSkimmer() : undefined;
  }

  /** `start` is the position of the lines' file. */
  addLines(lines: Line[], start: number): Owners {
    const head = this.#head;
    const runs = new Array<SkimmedRun | undefined>(lines.length);
    const steps = new Int32Array(lines.length);
    let run: SkimmedRun | undefined;
    for (let at = 0; at < lines.length; at++) {
      const line = lines[at] as Line;
      if (!head.read(line)) continue;
      const position = start + line.offset;
      if (head.step === 1) run = this.#begin(head, line, position);
      else {
        if (run?.outline.trace_id !== head.traceId) run = this.#open.get(head.traceId);
        if (run && !this.#follow(run, head, line, position)) run = undefined;
      }
      const goesOn = head.step > 1 && run?.last === 0;
      if (!goesOn) this.#setOpen(head.traceId, run);
      runs[at] = run;
      steps[at] = head.step;
    }
    return { runs, steps };
  }

  #setOpen(id: string, run: SkimmedRun | undefined): void {
    this.#open.set(id, run?.last === 0 ? run : undefined);
    if (this.#open.size > 2 * MAX_OPEN) this.#open = new Map([...this.#open].filter(([, one]) => one).slice(-MAX_OPEN));
  }

  /** Returns whether the run is still whole. */
  #follow(run: SkimmedRun, head: LineHead, line: Line, position: number): boolean {
    if (run.last > 0 || head.step !== ++run.lines) return false;
    if (head.event !== "seal") {
      run.bytes += line.end - line.start;
      return apply(run, head) && this.#addDetails(run, head);
    }
    if (skimSize(head.cursor) !== run.bytes) return false;
    const { outline } = run;
    const first =
      outline.model === null && leadingDecision(outline.steps.filter((step) => step.type === "llm_decision"));
    if (first) outline.model = modelOf(first);
    run.last = position;
    this.sealed.push(run);
    return true;
  }

  #begin(head: LineHead, line: Line, first: number): SkimmedRun | undefined {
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
    return { outline, decisions: [], more, lines: 1, bytes: line.end - line.start, first, last: 0, row: -1 };
  }

  /** Returns whether the event could be followed. */
  #addDetails({ more }: SkimmedRun, head: LineHead): boolean {
    if (!more || !this.#details) return true;
    if (head.event === "llm_start") return this.#details.request(more, head);
    if (head.event === "chain_end" || head.event === "chain_error") return this.#details.end(more, head);
    if (head.event === "llm_end") this.#details.reply(more, head);
    return true;
  }
}

/** Returns whether the event could be followed. */
function apply({ outline, decisions }: SkimmedRun, head: LineHead): boolean {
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
      decision.reply = skimReply(cursor) ?? parsedReply(head);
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

function parsedReply(head: LineHead): SkimmedDecision["reply"] {
  const payload = eventOf("llm_end", head.step, head.payload())?.payload;
  return payload ? { model: payload.model ?? null, usage: payload.usage ?? null } : null;
}
