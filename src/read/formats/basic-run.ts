// The basic format: `step`, `timestamp`, `event` and `payload`, with nothing that ties an end to its start.
import type { RecordedError } from "../../trace/events.js";
import { finishRun } from "../../trace/finish-run.js";
import { isRecord, type JsonObject } from "../../trace/json.js";
import { addDecision, addToolStep, callsOf, newRun, textCall } from "../../trace/new-run.js";
import { EXECUTOR_ONLY } from "../../trace/notes.js";
import { parseReact } from "../../trace/react-text.js";
import type { DecisionStep, Run, Step, ToolStep } from "../../trace/run.js";
import { answerOf, type BasicEvent, replyOf, taskOf } from "./basic-event.js";
import { BasicPrompts } from "./basic-prompts.js";
import { stringOrNull, textOf } from "./loose-chat.js";
import { reprToJson, toolMessageText } from "./python-repr.js";

const STEP_LIMIT = /^Agent stopped due to (?:iteration limit|max iterations)/;

export function basicRun(id: string, events: BasicEvent[]): Run {
  const folder = new BasicFolder(id);
  for (const event of events) folder.add(event);
  return folder.finish();
}

class BasicFolder {
  readonly #run: Run;
  readonly #prompts: BasicPrompts;
  /** The tools that have not ended, oldest first. */
  readonly #tools: ToolStep[] = [];
  /** The latest decision at each level, by the tool it runs inside, and the places of its calls that have not begun. */
  readonly #turns = new Map<number | null, { decision: DecisionStep; waiting?: number[] }>();
  /** How many chains were open when each tool began. */
  readonly #depths = new Map<ToolStep, number>();
  #decision: DecisionStep | undefined;
  #last: BasicEvent | undefined;
  #depth = 0;
  #rooted = false;
  #sawModel = false;

  constructor(id: string) {
    this.#run = newRun(id, "basic");
    this.#prompts = new BasicPrompts(this.#run);
  }

  add(event: BasicEvent): void {
    const run = this.#run;
    const { name, payload } = event;
    if (this.#last) run.lost_events += Math.max(0, event.step - this.#last.step - 1);
    else {
      run.started_at = event.time;
      this.#rooted = name === "chain_start";
    }
    this.#last = event;
    if (name === "chain_start") {
      this.#depth++;
      run.task ??= taskOf(payload);
    } else if (name === "chain_end" || name === "chain_error") this.#chainEnd();
    else if (name === "llm_start") {
      const model = stringOrNull(payload.model ?? payload.model_name);
      this.#decide(event, { model, request: this.#prompts.request(payload) });
    } else if (name === "llm_end" || name === "llm_error") this.#decisionEnd(event);
    else if (name === "agent_action") this.#action(event);
    else if (name === "tool_start") this.#toolStart(event);
    else if (name === "tool_end" || name === "tool_error") this.#toolEnd(event);
  }

  finish(): Run {
    const run = this.#run;
    if (this.#last) this.#outcome(this.#last);
    finishRun(run, { header: null, lossReason: null, lostElsewhere: 0 });
    if (run.steps.length === 0 && run.status !== "unfinished" && run.notes.length === 0) run.notes.push(EXECUTOR_ONLY);
    return run;
  }

  /** A tool that failed under a handler with no `tool_error` has no end, but cannot outlive its chain. */
  #chainEnd(): void {
    this.#depth--;
    while (this.#tools.length > 0 && (this.#depths.get(this.#tools.at(-1) as ToolStep) ?? 0) > this.#depth) {
      this.#tools.pop();
    }
  }

  #outcome({ name, payload, time }: BasicEvent): void {
    const run = this.#run;
    const closed =
      this.#depth <= 0 || (run.lost_events > 0 && isRecord(payload.outputs) && "output" in payload.outputs);
    const answer = name === "llm_end" && !this.#rooted ? parseReact(this.#decision?.reply?.text ?? "")?.answer : null;
    if (name.endsWith("_error")) {
      run.status = "error";
      run.error = errorOf(payload);
    } else if (answer || name === "agent_finish" || (name === "chain_end" && closed)) {
      run.final_output = answer ?? answerOf(payload);
      run.status = STEP_LIMIT.test(run.final_output ?? "") ? "step_limit" : "ok";
    } else return;
    run.ended_at = time;
  }

  #decide({ time }: BasicEvent, known: Partial<DecisionStep>): DecisionStep {
    // A tool that is still open has either lost its end or is calling a model. Only a line's absence shows which.
    if (this.#run.lost_events > 0) this.#tools.length = 0;
    const inside_step = this.#tools.at(-1)?.step ?? null;
    const decision = addDecision(this.#run, { inside_step, parent_step: inside_step, started_at: time, ...known });
    this.#turns.set(inside_step, { decision });
    this.#decision = decision;
    return decision;
  }

  #decisionEnd(event: BasicEvent): void {
    this.#sawModel = true;
    const open = this.#decision?.finished === false ? this.#decision : undefined;
    const step = open ?? this.#decide(event, { started_at: null });
    end(step, event);
    step.reply = replyOf(event.payload);
    if (!step.reply) return;
    step.calls = callsOf(step.reply);
    this.#prompts.said("assistant", step.reply.text, step.step);
  }

  #action(event: BasicEvent): void {
    // Where the model's events were logged too, its reply already holds the action.
    if (this.#sawModel) return;
    const { tool, tool_input, input, log } = event.payload;
    const calls = [textCall(textOf(tool), reprToJson(textOf(tool_input ?? input)))];
    this.#decide(event, { reply: replyOf({ text: textOf(log) }), calls, finished: true });
  }

  #toolStart({ payload, time }: BasicEvent): void {
    const tool = textOf(payload.tool ?? payload.name) || "unknown";
    const input = reprToJson(textOf(payload.input ?? payload.tool_input ?? payload.input_str));
    // Tools that begin with no decision between them run side by side.
    const open = this.#tools.at(-1);
    const inside_step = open && this.#turns.has(open.step) ? open.step : (open?.inside_step ?? null);
    const step = addToolStep(this.#run, { tool, input, inside_step, parent_step: inside_step, started_at: time });
    this.#tools.push(step);
    this.#depths.set(step, this.#depth);

    const turn = this.#turns.get(inside_step);
    if (!turn) return;
    const { decision } = turn;
    turn.waiting ??= [...decision.calls.keys()];
    const place = turn.waiting.findIndex((at) => decision.calls[at]?.tool === tool);
    const unrecorded = turn.waiting.length === 0 && !parseReact(decision.reply?.text ?? "");
    let [index = -1] = place < 0 ? [] : turn.waiting.splice(place, 1);
    // A native tool call leaves no mark in a reply's text: the tool that follows is the only record of it.
    if (index < 0 && unrecorded && this.#run.lost_events === 0) index = decision.calls.push(textCall(tool, input)) - 1;
    if (index < 0) return;
    step.decision_step = decision.step;
    step.call_index = index;
  }

  #toolEnd(event: BasicEvent): void {
    const { tool, name, output } = event.payload;
    const level = this.#tools.at(-1)?.inside_step;
    const named = this.#tools.findLastIndex((step) => step.tool === (tool ?? name));
    const at = named >= 0 ? named : this.#tools.findIndex((step) => step.inside_step === level);
    const [step] = at < 0 ? [] : this.#tools.splice(at, 1);
    if (!step) return;
    end(step, event);
    if (output === undefined) return;
    step.output = toolMessageText(textOf(output));
    this.#prompts.said("tool", step.output, step.step);
  }
}

function end(step: Step, { name, time, payload }: BasicEvent): void {
  step.finished = true;
  if (time !== null && step.started_at !== null) step.latency_ms = Math.round((time - step.started_at) * 1000);
  if (name.endsWith("_error")) step.error = errorOf(payload);
}

function errorOf({ error, message }: JsonObject): RecordedError {
  if (!isRecord(error)) return { name: "Error", message: textOf(error ?? message) };
  return { name: stringOrNull(error.name ?? error.type) ?? "Error", message: textOf(error.message ?? error) };
}
