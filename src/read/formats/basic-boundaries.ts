import { isRecord } from "../../trace/json.js";
import { type BasicEvent, dataOf, taskOf } from "./basic-event.js";

/** Finds where one run of the basic format ends and the next begins, since its lines name no run. */
export class BasicBoundaries {
  #step: number | undefined;
  #root: { keys: string; task: string | null } | undefined;
  #depth = 0;
  #ended = false;
  /** A line is lost, or an error may have skipped a `chain_end`, so the depth cannot be trusted. */
  #unsure = false;
  #newFile = false;

  /** A run goes on into the next file only where the steps do. */
  nextFile(): void {
    this.#newFile = true;
  }

  /** Whether `event` is the first of a run. Give it every event, in order. */
  begins(event: BasicEvent): boolean {
    const { name, step } = event;
    const begins = this.#begins(event);
    if (begins) {
      this.#root = name === "chain_start" ? { keys: inputKeys(event), task: taskOf(event.payload) } : undefined;
      this.#depth = 0;
      this.#ended = false;
      this.#unsure = name !== "chain_start" && step > 1;
    } else if (name === "llm_error" || name === "tool_error" || step > (this.#step ?? 0) + 1) this.#unsure = true;
    if (name === "chain_start") this.#depth++;
    if (name === "chain_end" || name === "chain_error") this.#ended = --this.#depth <= 0;
    else this.#ended = name === "agent_finish" && this.#depth <= 0;
    this.#step = step;
    this.#newFile = false;
    return begins;
  }

  #begins(event: BasicEvent): boolean {
    const last = this.#step;
    if (last === undefined || event.step < last || (this.#newFile && event.step !== last + 1)) return true;
    const unsure = this.#unsure || event.step > last + 1;
    if (event.name !== "chain_start") return event.name === "llm_start" && this.#ended && !unsure;
    const keys = inputKeys(event);
    if (/agent_scratchpad|intermediate_steps/.test(keys)) return false;
    if (this.#ended || (event.step === 1 && last === 1)) return true;
    return unsure && keys === this.#root?.keys && taskOf(event.payload) !== this.#root.task;
  }
}

function inputKeys({ payload }: BasicEvent): string {
  const inputs = dataOf(payload.inputs);
  return isRecord(inputs) ? Object.keys(inputs).join() : "";
}
