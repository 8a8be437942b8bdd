import { hash } from "node:crypto";
import pLimit, { type LimitFunction } from "p-limit";
import { loadPricer } from "../../analysis/cost/pricer.js";
import { totalsOf } from "../../analysis/cost/totals.js";
import { redactorOf } from "../../analysis/redact-run.js";
import { DecisionTracerError } from "../../errors/decision-tracer-error.js";
import { messageOf } from "../../errors/message-of.js";
import { readApiKey } from "../../gateway/api-key.js";
import { ask } from "../../gateway/ask.js";
import type { ResolvedModel } from "../../settings/resolve-model.js";
import { DEFAULT_CONCURRENCY, type Settings, type SettingsOptions } from "../../settings/settings.js";
import { type ChatRequest, isScriptedId, type Reply, type Usage } from "../../trace/chat.js";
import type { RecordedError } from "../../trace/events.js";
import type { Spent } from "../../trace/finding.js";
import { addDecision, newRun } from "../../trace/new-run.js";
import type { Redactor } from "../../trace/redaction/redactor.js";
import { safeJson } from "../../trace/redaction/safe-json.js";
import type { Run } from "../../trace/run.js";
import { type Action, actionOf } from "./action.js";
import { Notebook } from "./notebook.js";

export interface Estimate {
  models: string[];
  /** The most samples that will be taken, and what they would come to at the size of the recorded request. */
  samples: number;
  input_tokens: number;
  cost_usd: number | null;
}

export interface ExperimentOptions extends SettingsOptions {
  /** Calls in flight at once. Default: 4. */
  concurrency?: number;
  /** Whether samples and findings are kept beside the trace. Default: true. */
  store?: boolean;
  /** Ends the experiment early. It still resolves, with what it has. */
  signal?: AbortSignal;
  /** Called once, before the first call. */
  onEstimate?: (estimate: Estimate) => void;
  onProgress?: (samples: number) => void;
}

/** A request, and the model that it is for. */
export interface Question {
  target: ResolvedModel;
  request: ChatRequest;
}

const MAX_ATTEMPTS = 3;
/** Failures that the same request can get past. */
const PASSING =
  /^(?:rate_limit|server_error|timeout|connection_lost|malformed_tool_call|no_choices|request_rejected|\w+_reply|reply_cut_off)$/;
const BYTES_PER_TOKEN = 4;
const USUAL_OUTPUT_TOKENS = 200;

/** Asks models for one experiment. It runs no tool, and a failed call is never a sample. */
export class Sampler {
  readonly notebook: Notebook;
  /** Why sampling has stopped, once it has. */
  error: RecordedError | null = null;
  readonly #redactor: Redactor;
  readonly #settings: Settings;
  readonly #options: ExperimentOptions;
  readonly #limit: LimitFunction;
  readonly #repeats = new Map<string, number>();
  readonly #paid: { target: ResolvedModel; usage: Usage | null }[] = [];
  readonly #counts = { samples: 0, reused_samples: 0, failed_calls: 0 };

  /** `name` tells this experiment from others on the same run. */
  constructor(run: Run, name: string, settings: Settings, options: ExperimentOptions) {
    this.notebook = new Notebook(run, digest([run.trace_id, name]), options.store ?? true);
    this.#redactor = redactorOf({ settings });
    this.#settings = settings;
    this.#options = options;
    this.#limit = pLimit(options.concurrency ?? DEFAULT_CONCURRENCY);
  }

  /** Checks the keys, and tells the caller what `samples` of each question can cost. */
  async announce(questions: Question[], samples: number, recorded: Usage | null | undefined): Promise<void> {
    for (const { target } of questions) readApiKey(target);
    if (!this.#options.onEstimate) return;
    const calls = questions.map(({ target, request }) => {
      const input_tokens =
        recorded?.input_tokens ?? Math.ceil(Buffer.byteLength(JSON.stringify(request)) / BYTES_PER_TOKEN);
      const output_tokens = recorded?.output_tokens ?? USUAL_OUTPUT_TOKENS;
      return { target, usage: { input_tokens, output_tokens, cached_tokens: null, reasoning_tokens: null } };
    });
    const { usage, cost_usd } = await this.#total(calls);
    this.#options.onEstimate({
      models: [...new Set(questions.map(({ target }) => target.id))],
      samples: samples * questions.length,
      input_tokens: samples * (usage?.input_tokens ?? 0),
      cost_usd: cost_usd === null ? null : samples * cost_usd,
    });
  }

  /** Rejects once the experiment must stop; `error` then says why. */
  async sample(question: Question): Promise<Action> {
    const asked = digest([question.target.base_url, question.target.id, question.request]);
    const repeat = (this.#repeats.get(asked) ?? 0) + 1;
    this.#repeats.set(asked, repeat);
    const key = `${asked}:${repeat}`;
    let action = this.notebook.earlier.get(key);
    if (action) this.#counts.reused_samples++;
    else {
      action = this.redacted(actionOf(await this.#limit(() => this.#ask(question))));
      this.notebook.addSample(key, action);
    }
    this.#counts.samples++;
    this.#options.onProgress?.(this.#counts.samples);
    return action;
  }

  /** As many of `count` samples as can be had. */
  async samples(question: Question, count: number): Promise<Action[]> {
    const settled = await Promise.allSettled(Array.from({ length: count }, () => this.sample(question)));
    return settled.flatMap((result) => {
      if (result.status === "fulfilled") return result.value;
      if (result.reason === this.error) return [];
      throw result.reason;
    });
  }

  redacted<Value>(value: Value): Value {
    return safeJson(value, this.#redactor, new Set()) as Value;
  }

  async spent(): Promise<Spent> {
    const { usage, cost_usd } = await this.#total(this.#paid);
    return { ...this.#counts, usage, cost_usd };
  }

  async #ask({ target, request }: Question): Promise<Reply> {
    const { signal } = this.#options;
    for (let attempt = 1; ; attempt++) {
      if (signal?.aborted)
        this.error ??= { name: "AbortError", code: "aborted", message: "The experiment was interrupted." };
      if (this.error) throw this.error;
      try {
        const onPartialReply = ({ usage }: Reply): unknown => usage && this.#paid.push({ target, usage });
        const reply = await ask(target, request, { signal, onPartialReply });
        this.#paid.push({ target, usage: reply.usage });
        return reply;
      } catch (error) {
        if (signal?.aborted) continue;
        this.#counts.failed_calls++;
        const own = DecisionTracerError.find(error);
        if (attempt < MAX_ATTEMPTS && PASSING.test(own?.code ?? "")) continue;
        this.error ??= {
          name: own?.name ?? "Error",
          code: own?.code,
          message: own?.problem ?? messageOf(error),
          fix: own?.fix,
        };
      }
    }
  }

  /** Priced as the calls of a run would be. */
  async #total(calls: { target: ResolvedModel; usage: Usage | null }[]): Promise<Pick<Spent, "usage" | "cost_usd">> {
    const run = newRun("", "trace");
    run.scripted = calls.every(({ target }) => isScriptedId(target.id));
    const blank = { text: "", reasoning: null, tool_calls: [], finish_reason: null, model: null };
    const steps = calls.map(({ target, usage }) => addDecision(run, { model: target.id, reply: { ...blank, usage } }));
    const price = await loadPricer(run, { settings: this.#settings });
    return totalsOf(steps.map((step) => ({ usage: step.reply?.usage ?? null, cost_usd: price(step) })));
  }
}

function digest(value: unknown): string {
  return hash("sha256", JSON.stringify(value), "hex").slice(0, 24);
}
