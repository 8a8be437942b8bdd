import type { Recording } from "../../record/recording.js";
import { type RunEnd, RunRecorder, type RunStart } from "../../record/run-recorder.js";

/** How to record for a client that holds these keys. */
export type RecordingFor = (secrets: string[]) => Recording;

const MAX_SECRETS = 32;

/** A run that is ended and sealed whenever none of its conversations is under way, and goes on if one does. */
export class ProxiedRun {
  readonly recorder: RunRecorder;
  readonly #recordingFor: RecordingFor;
  #secrets: string[];
  #underWay = 0;
  #outcome: { end: RunEnd; at: number } | undefined;

  constructor(recordingFor: RecordingFor, secrets: string[], start: RunStart) {
    const recording = recordingFor(secrets);
    this.#recordingFor = recordingFor;
    this.#secrets = secrets;
    this.recorder = new RunRecorder(recording);
    this.recorder.start(start, recording.gitCommit);
  }

  /** A client can change keys in the midst of a run. */
  hide(secrets: string[]): void {
    if (secrets.every((secret) => this.#secrets.includes(secret))) return;
    this.#secrets = [...new Set([...secrets, ...this.#secrets])].slice(0, MAX_SECRETS);
    const { include, redactor } = this.#recordingFor(this.#secrets);
    this.recorder.privacy.tighten(include, redactor());
  }

  enter(): void {
    this.#underWay++;
    this.recorder.ended = false;
  }

  /** The run ends as the conversation did that was heard from last, at the time `at`. */
  leave(end: RunEnd, at: number): void {
    const outcome = this.#outcome && this.#outcome.at > at ? this.#outcome : { end, at };
    this.#outcome = --this.#underWay > 0 ? outcome : undefined;
    if (this.#underWay === 0) this.recorder.end(outcome.end, outcome.end.status !== "ok");
  }
}
