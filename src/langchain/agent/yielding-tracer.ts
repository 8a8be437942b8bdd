import type { TracingOptions } from "../../record/recording.js";
import { DecisionTracer } from "../tracer/decision-tracer.js";

/**
 * Of the tracers on one file, the first to see a run records it, with its privacy options. A tracer that the user
 * made comes first, and these follow in order, so that options someone wrote are never replaced by defaults.
 */
const TURNS = { agentWithOptions: 1, runner: 2, agent: 3 };

export type ChainStart = Parameters<DecisionTracer["handleChainStart"]>;

/** A tracer that this library adds by itself. */
export class YieldingTracer extends DecisionTracer {
  readonly #turn: number;

  constructor(owner: keyof typeof TURNS, options: TracingOptions) {
    super(options);
    this.#turn = TURNS[owner];
  }

  override handleChainStart(...event: ChainStart): void | Promise<void> {
    const [, , , parentId] = event;
    return parentId === undefined ? this.#startInTurn(event) : super.handleChainStart(...event);
  }

  /** LangChain calls all handlers in one tick, so each tick waited lets one more kind go first. */
  async #startInTurn(event: ChainStart): Promise<void> {
    for (let tick = 0; tick < this.#turn; tick++) await undefined;
    return super.handleChainStart(...event);
  }
}
