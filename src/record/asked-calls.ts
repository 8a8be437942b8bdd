/** A tool call that a model asked for, and how far it has got. */
export interface AskedCall {
  /** Can be empty, and can repeat across turns. */
  id: string;
  tool: string;
  input: string;
  /** The event that began the decision, and the call's place in its reply. Unknown for a call from before a pause. */
  decision: number | undefined;
  index: number | undefined;
  state: "asked" | "running" | "failed" | "answered";
  /** The event that began its latest attempt. */
  start?: number;
  output?: unknown;
}

/** A result as the model is given it. */
export interface Answer {
  id: string;
  tool: string | undefined;
  output: unknown;
  failed: boolean;
}

/** Calls that nothing ever answers, as with structured output, are let go past this many. Parallel branches all count. */
const MAX_LEFT_OVER = 1024;

/** Joins tool executions and results to the decisions that asked for them, within one agent. */
export class AskedCalls {
  #calls: AskedCall[] = [];

  get waiting(): boolean {
    return this.#calls.some(({ state }) => state !== "answered");
  }

  /** Puts a decision's calls first, so that an id means its latest use. */
  ask(calls: AskedCall[]): void {
    const leftOver = this.#calls.filter(({ state }) => state === "asked" || state === "running");
    this.#calls = calls.concat(leftOver.slice(0, MAX_LEFT_OVER));
  }

  add(call: AskedCall): void {
    this.#calls.unshift(call);
  }

  /** The calls of a decision that have not begun. */
  notBegun(decision: number | undefined): AskedCall[] {
    return this.#calls.filter((call) => call.decision === decision && call.state === "asked");
  }

  /** The call that this execution carries out or tries again: by id, then by arguments, then in order. */
  forStart(id: string | undefined, tool: string | undefined, input: string): AskedCall | undefined {
    return this.#best((call) => {
      if (call.state !== "asked" && call.state !== "failed") return 0;
      const fits = tool === undefined ? input === call.input || call.id === "" : tool === call.tool;
      if (id && call.id ? id !== call.id : !fits) return 0;
      const isRepeat = input === call.input || (id !== undefined && id !== "");
      if (call.state === "failed" && !isRepeat) return 0;
      return 1 + (tool === call.tool ? 4 : 0) + (input === call.input ? 2 : 0) + (call.state === "asked" ? 1 : 0);
    });
  }

  /** The call that a result belongs to. Where ids do not tell, one that is known to have given it comes first. */
  forAnswer({ id, tool, output, failed }: Answer): AskedCall | undefined {
    return this.#best((call) => {
      if (id !== call.id || (id === "" && tool !== undefined && tool !== call.tool)) return 0;
      if (call.state === "answered") return call.output === output ? 4 : 0;
      if (call.state === "asked") return 1;
      return failed ? (call.state === "failed" ? 3 : 2) : 0;
    });
  }

  #best(score: (call: AskedCall) => number): AskedCall | undefined {
    let best: AskedCall | undefined;
    let highest = 0;
    for (const call of this.#calls) {
      const value = score(call);
      if (value <= highest) continue;
      best = call;
      highest = value;
    }
    return best;
  }
}
