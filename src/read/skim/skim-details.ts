// A run's harness, labels and answer. One agent's runs repeat their harness byte for byte, so it is parsed once.
import { type EventOf, FORMAT_VERSION, type IdRange, type StoredMessage } from "../../trace/events.js";
import { newRun } from "../../trace/new-run.js";
import type { RunDetails } from "../../trace/outline.js";
import type { Harness } from "../../trace/run.js";
import type { LineHead } from "../lines/line-head.js";
import { eventOf, foldAlone } from "./fold-payloads.js";
import { Remembered } from "./remembered.js";
import { skimAnswer, skipHarness } from "./skim-payloads.js";

const BLANK = newRun("", "trace");
const HEADER = `{"run":{"format":${FORMAT_VERSION},"model":null`;
const NO_HARNESS = `,"harness":${JSON.stringify({ prompt: null, tools: null, limits: null, git_commit: null })}`;
/** All that follows the harness where a run has no labels. */
const NO_LABELS = "}}".length;
const TOOLS = Buffer.from('],"tools":[');
const NO_MESSAGES = '{"model":null,"exact":true,"messages":[';
/** The tracer repeats a shorter answer in `chain_end`. */
const LONG_REPLY = 1000;

interface Stated {
  header: EventOf<"chain_start">;
  harness: Harness;
}

export interface OpenDetails {
  details: RunDetails;
  /** Until the first request has completed the harness. */
  stated: Stated | undefined;
  /** The payload of the latest reply that the run's end may refer to. */
  longReply: { step: number; bytes: Buffer } | undefined;
}

/** Each method takes the line that `head` has read, and gives undefined or false where the run has to be parsed. */
export class DetailSkimmer {
  readonly #stated = new Remembered<Stated | undefined>();
  readonly #labels = new Remembered<RunDetails | undefined>();
  readonly #offers = new Remembered<Harness | undefined>();
  readonly #harnesses = new Remembered<Harness | undefined>();

  /** The cursor stands after the header's `model`. */
  begin({ cursor }: LineHead): OpenDetails | undefined {
    const { bytes, at: from, end } = cursor;
    const stated = skipHarness(cursor) && this.#stated.of(bytes, from, cursor.at, statedIn);
    if (!stated) return undefined;
    const labels = end - cursor.at === NO_LABELS ? BLANK : this.#labels.of(bytes, cursor.at, end, labelsIn);
    if (!labels) return undefined;
    const { tags, task_id, trial, reward } = labels;
    const { harness } = stated;
    const details = { tags, task_id, trial, reward, harness, final_output: null, error: null, lost_events: 0 };
    return { details, stated, longReply: undefined };
  }

  /** The tools are remembered apart, since they stay the same where a prompt or a chat's history does not. */
  request(open: OpenDetails, { cursor, payloadStart }: LineHead): boolean {
    const { stated } = open;
    if (!stated) return true;
    const { bytes, end } = cursor;
    const hasTools = cursor.skipToNext(TOOLS);
    const split = hasTools ? cursor.at - TOOLS.length : end;
    const readTools = (text: string): Harness | undefined => harnessIn(NO_MESSAGES + text, stated);
    const offer = hasTools ? this.#offers.of(bytes, split, end, readTools, stated) : stated.harness;
    const readPrompt = (text: string): Harness | undefined => {
      const harness = harnessIn(hasTools ? `${text}]}` : text, stated);
      return harness && offer && hasTools ? { ...harness, tools: offer.tools } : harness;
    };
    const harness = offer && this.#harnesses.of(bytes, payloadStart, split, readPrompt, offer);
    open.stated = undefined;
    if (harness) open.details.harness = harness;
    return harness !== undefined;
  }

  reply(open: OpenDetails, { step, payloadStart, cursor: { bytes, end } }: LineHead): void {
    if (end - payloadStart <= LONG_REPLY) return;
    open.longReply = { step, bytes: Buffer.from(bytes.subarray(payloadStart, end)) };
  }

  /** The cursor stands after the `status`. */
  end({ details, longReply }: OpenDetails, head: LineHead): boolean {
    const { event, step, cursor } = head;
    details.final_output = (event === "chain_end" && skimAnswer(cursor)) || null;
    if (details.final_output !== null) return true;
    const end = eventOf(event as "chain_end", step, head.payload());
    const from = end?.payload.output_from;
    if (from !== undefined && from !== longReply?.step) return false;
    const run = from && longReply ? foldAlone(eventOf("llm_end", from, String(longReply.bytes)), end) : foldAlone(end);
    if (!run) return false;
    details.final_output = run.final_output;
    details.error = run.error;
    return true;
  }
}

function statedIn(text: string): Stated | undefined {
  const header = eventOf("chain_start", 1, `${HEADER}${text}}}`);
  const harness = foldAlone(header)?.harness;
  const prompt = header?.payload.run?.harness.prompt;
  return header && harness && (!prompt || standsAlone(prompt)) ? { header, harness } : undefined;
}

function labelsIn(text: string): RunDetails | undefined {
  return foldAlone(eventOf("chain_start", 1, HEADER + NO_HARNESS + text));
}

function harnessIn(text: string, { header }: Stated): Harness | undefined {
  const request = eventOf("llm_start", 2, text);
  // A subagent's request gives way to the agent's own first one.
  const leads = request?.payload.parent === undefined;
  return leads && request?.payload.messages.every(standsAlone) ? foldAlone(header, request)?.harness : undefined;
}

/** Whether it cannot bring text of other events into the system prompt. */
function standsAlone(entry: IdRange | StoredMessage): boolean {
  return Array.isArray(entry) || entry.message.role === "user" || !(entry.from || entry.extends);
}
