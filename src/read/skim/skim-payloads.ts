// The few fields of a payload that an outline needs, read in the order in which the tracer writes them.
// Each function takes a cursor at the payload's start, and gives undefined for any other layout.
import type { Reply, Usage } from "../../trace/chat.js";
import { FORMAT_VERSION, RUN_STATUSES, type RunStatus } from "../../trace/events.js";
import type { DecisionOutline } from "../../trace/outline.js";
import type { Cursor } from "../lines/cursor.js";
import { type Literal, literal } from "../lines/literal.js";

const HEADER = literal(`{"run":{"format":${FORMAT_VERSION}`);
const LABELS = ["root", "name", "run_id"].map((key) => literal(`,"${key}":"`));
const TASK = literal(',"task":"');
const [MODEL, NO_MODEL] = [literal(',"model":"'), literal(',"model":null')];
const [ASKED, NONE_ASKED] = [literal('{"model":"'), literal('{"model":null')];
const [EXACT, INEXACT] = [literal(',"exact":true'), literal(',"exact":false')];
const SCRIPTED = literal(',"scripted":true');
const PARENT = literal(',"parent":');
const START = literal('{"start":');
const DECISION = literal('{"decision":');
const STATUS = RUN_STATUSES.map((status) => ({ status, text: literal(`{"status":"${status}"`) }));
const HARNESS = literal(',"harness":{');
const COMMIT = Buffer.from(',"git_commit');
const [NO_COMMIT, SOME_COMMIT] = [literal('commit":null}'), literal('commit":"')];
const [ANSWER, STATE] = [literal(',"output":"'), literal(',"outputs":')];
const NULL = literal('ns":null');
const BYTES = literal(',"bytes":');
const [INPUT, OUTPUT, CACHED, REASONING] = [
  literal(',"usage":{"input_tokens":'),
  literal(',"output_tokens":'),
  literal(',"cached_tokens":'),
  literal(',"reasoning_tokens":'),
];
/** From a reply's model to the end of its payload. */
const [MIN_REPLY_TAIL, MAX_REPLY_TAIL] = [96, 300];

export function skimHeader(cursor: Cursor): { task: string; model: string | null } | undefined {
  if (!cursor.skip(HEADER)) return undefined;
  for (const label of LABELS) if (cursor.skip(label)) cursor.skipString();
  const task = cursor.skip(TASK) ? cursor.string() : undefined;
  const model = nameOrNull(cursor, MODEL, NO_MODEL);
  return task === undefined || model === undefined ? undefined : { task, model };
}

/** Moves from after the header's `model` past its `harness`. A tool with a `git_commit` of its own defeats it. */
export function skipHarness(cursor: Cursor): boolean {
  if (!cursor.skip(HARNESS) || !cursor.skipToNext(COMMIT)) return false;
  cursor.at -= "commit".length;
  if (cursor.skip(NO_COMMIT)) return true;
  if (!cursor.skip(SOME_COMMIT)) return false;
  cursor.skipString();
  cursor.at += "}".length;
  return true;
}

export interface SkimmedDecision extends DecisionOutline {
  scripted: boolean;
  finished: boolean;
}

export function skimRequest(cursor: Cursor, started_at: number): SkimmedDecision | undefined {
  const model = nameOrNull(cursor, ASKED, NONE_ASKED);
  if (model === undefined || !(cursor.skip(EXACT) || cursor.skip(INEXACT))) return undefined;
  const scripted = cursor.skip(SCRIPTED);
  const inside_step = cursor.skip(PARENT) ? cursor.number() : null;
  return { type: "llm_decision", model, started_at, inside_step, reply: null, scripted, finished: false };
}

/** The `start` of an end event, or -1. */
export function skimStart(cursor: Cursor): number {
  return cursor.skip(START) ? cursor.number() : -1;
}

export function skimReply(cursor: Cursor): Pick<Reply, "model" | "usage"> | undefined {
  if (!cursor.skipToLast(MODEL, MIN_REPLY_TAIL, MAX_REPLY_TAIL)) return undefined;
  const model = cursor.name();
  const usage: Usage = {
    input_tokens: count(cursor, INPUT),
    output_tokens: count(cursor, OUTPUT),
    cached_tokens: count(cursor, CACHED),
    reasoning_tokens: count(cursor, REASONING),
  };
  return model !== undefined && cursor.at + "}}".length === cursor.end ? { model, usage } : undefined;
}

/** The `decision` of an `agent_action`, or -1. */
export function skimDecision(cursor: Cursor): number {
  return cursor.skip(DECISION) ? cursor.number() : -1;
}

export function skimStatus(cursor: Cursor): RunStatus | undefined {
  return STATUS.find(({ text }) => cursor.skip(text))?.status;
}

/** The `output` that follows a status, where the run ended without an error. */
export function skimAnswer(cursor: Cursor): string | undefined {
  const answer = cursor.skip(ANSWER) ? cursor.string() : undefined;
  return cursor.at + "}".length === cursor.end || cursor.skip(STATE) ? answer : undefined;
}

/** The `bytes` of a seal, or -1. */
export function skimSize(cursor: Cursor): number {
  return cursor.skipToLast(BYTES, BYTES.length, cursor.end) ? cursor.number() : -1;
}

function nameOrNull(cursor: Cursor, named: Literal, unnamed: Literal): string | null | undefined {
  if (cursor.skip(named)) return cursor.name();
  return cursor.skip(unnamed) ? null : undefined;
}

/** Where the key is not next, the cursor is sent to where nothing matches. */
function count(cursor: Cursor, key: Literal): number | null {
  const value = cursor.skip(key) ? cursor.number() : undefined;
  if (value !== undefined && value >= 0) return value;
  cursor.at -= NULL.length - "null".length;
  if (value === undefined || !cursor.skip(NULL)) cursor.at = cursor.end;
  return null;
}
