import type { ChatTool } from "../trace/chat.js";
import {
  type EventName,
  FORMAT_VERSION,
  type Limits,
  type Payload,
  type RunHeader,
  type RunStatus,
  type StoredMessage,
} from "../trace/events.js";
import type { JsonObject } from "../trace/json.js";
import { EventLog } from "./event-log.js";
import { MessagePool, type Written } from "./message-pool.js";
import { type Origin, Privacy } from "./privacy.js";
import type { Recording } from "./recording.js";
import { replayScope } from "./replay-scope.js";
import { same, snapshot } from "./snapshot.js";
import { ToolPool } from "./tool-pool.js";

/** What is known of an agent before it calls its model. */
export interface StatedHarness {
  model: string | null;
  systemPrompt?: string | undefined;
  tools?: ChatTool[] | undefined;
  limits?: Limits;
}

export interface RunStart
  extends Pick<RunHeader, "root" | "name" | "run_id" | "tags" | "thread_id" | "resume" | "partial"> {
  task?: string | undefined;
  /** The input apart from its messages and task. */
  inputs?: unknown;
  metadata?: Record<string, unknown> | undefined;
  harness?: StatedHarness | undefined;
  /** The first prompt already holds results and replies, as that of a lone call from a text agent does. */
  midConversation?: boolean;
}

export interface RunEnd {
  status: RunStatus;
  output?: unknown;
  /** The final state apart from its messages and output. */
  outputs?: unknown;
  error?: unknown;
}

/** An answer up to this long is repeated in `chain_end`, where people look for it. */
const MAX_REPEATED_OUTPUT = 1000;

/** Records one run: its start and end, and what its steps share. `StepRecorder` adds the steps. */
export class RunRecorder {
  readonly privacy: Privacy;
  readonly messages: MessagePool;
  readonly tools: ToolPool;
  ended = false;
  readonly #log: EventLog;
  #params: { value: unknown; step: number } | undefined;
  #latest: Written | undefined;

  constructor(recording: Recording) {
    this.privacy = new Privacy(recording.include, recording.redactor());
    this.messages = new MessagePool(this.privacy);
    this.tools = new ToolPool(this.privacy);
    const replay = replayScope();
    const isOffline = replay !== undefined && !replay.parent;
    const { signingKey, listeners } = recording;
    this.#log = new EventLog({
      file: isOffline ? null : recording.file(),
      signingKey,
      listeners: isOffline ? listeners.filter((listener) => listener === replay.onEvent) : listeners,
    });
  }

  start(start: RunStart, gitCommit: string | null): void {
    const { privacy } = this;
    const { task, harness, inputs, metadata, tags, name, thread_id } = start;
    const system = harness?.systemPrompt;
    const [prompt = null] = system ? this.messages.store([{ role: "system", content: system }], true) : [];
    const tools = harness?.tools?.map((tool) => this.tools.add(tool)) ?? null;
    if (start.midConversation) privacy.retold();
    const shownTask =
      task === undefined ? undefined : privacy.text(start.partial || start.root === "tool" ? "mixed" : "prompts", task);
    const altered = privacy.takeMarks();
    const run: RunHeader = {
      format: FORMAT_VERSION,
      root: start.root,
      name: name && privacy.text("label", name),
      run_id: start.run_id,
      task: shownTask,
      model: harness?.model ? privacy.text("label", harness.model) : null,
      harness: {
        prompt: prompt as StoredMessage | null,
        tools,
        limits: harness?.limits ?? null,
        git_commit: gitCommit,
      },
      tags: tags?.length ? (privacy.json("label", tags) as string[]) : undefined,
      metadata: metadata && (privacy.json("label", metadata) as JsonObject),
      thread_id: thread_id && privacy.text("label", thread_id),
      replay_of: replayScope()?.parent ?? undefined,
      resume: start.resume,
      partial: start.partial,
      excluded: privacy.excluded,
    };
    const payload: Payload<"chain_start"> = {
      run,
      inputs: inputs === undefined ? undefined : privacy.json("mixed", inputs),
      altered,
    };
    this.write("chain_start", payload, task ? { role: "user", content: task } : undefined);
  }

  end({ status, output, outputs, error }: RunEnd, threw: boolean): void {
    const { privacy } = this;
    this.ended = true;
    const recorded = threw || error !== undefined ? privacy.error("mixed", error) : undefined;
    if (threw && recorded) return void this.write("chain_error", { status, error: recorded });
    const latest = this.#latest;
    const payload: Payload<"chain_end"> = { status, error: recorded };
    if (latest && latest.content === output && latest.content.length > MAX_REPEATED_OUTPUT)
      payload.output_from = latest.step;
    else if (output !== undefined) payload.output = privacy.asText(this.originOf(output), output);
    if (outputs !== undefined) payload.outputs = privacy.json("mixed", outputs);
    this.write("chain_end", payload);
  }

  /** Whether a final output is the model's own words, a tool's, or something that code made. */
  originOf(output: unknown): Origin {
    const latest = this.#latest;
    if (typeof output !== "string" || !latest?.content.includes(output) || latest.role === "user") return "mixed";
    return latest.role === "assistant" ? "replies" : "tool_io";
  }

  /** Writes an event with the marks its values have gathered. `holds` is what later messages can take from it. */
  write<Name extends EventName>(
    event: Name,
    payload: Payload<Name>,
    holds?: Omit<Written, "step" | "altered">,
  ): number {
    const marks = this.privacy.takeMarks();
    if (marks) payload.altered = [...new Set([...(payload.altered ?? []), ...marks])];
    const before = this.#log.losses;
    const step = this.#log.write(event, payload);
    if (holds) {
      const { role, content, tool_calls, reasoning_content } = holds;
      this.#latest = { step, altered: payload.altered, role, content, tool_calls, reasoning_content };
      this.messages.offer(this.#latest);
    }
    const isLost = this.#log.losses !== before;
    // An event after the end continues the chain, and is sealed again.
    if (this.ended) this.#log.seal();
    if (isLost || this.ended) this.forget();
    return step;
  }

  /** Writes `llm_start`, with its settings in place or as a reference to the last that had the same. */
  writeRequest(payload: Payload<"llm_start">, params: Record<string, unknown>): number {
    const earlier = this.#params;
    if (earlier && same(earlier.value, params)) {
      payload.params_from = earlier.step;
      return this.write("llm_start", payload);
    }
    payload.altered = this.privacy.takeMarks();
    payload.params = this.privacy.params(params);
    payload.params_altered = this.privacy.takeMarks();
    const remembered = { value: snapshot(params), step: 0 };
    this.#params = remembered;
    remembered.step = this.write("llm_start", payload);
    return remembered.step;
  }

  /** Counts an event that could not be put together. */
  lose(reason: string): void {
    this.privacy.takeMarks();
    this.#log.lose(reason);
    this.forget();
  }

  /** Frees what is kept to avoid storing things twice. Recording can go on. */
  forget(): void {
    this.messages.forget();
    this.tools.forget();
    this.#params = undefined;
    this.#latest = undefined;
  }
}
