import { DecisionTracer } from "../tracer/decision-tracer.js";

type ChainStart = Parameters<DecisionTracer["handleChainStart"]>;

/** The tracer that `runTask` or a replay adds to one invocation. */
export class RunnerTracer extends DecisionTracer {
  /** LangChain's id for the run, and the file that it began in. */
  root: { id: string; file: string | null } | undefined;

  override handleChainStart(...event: ChainStart): void | Promise<void> {
    this.root ??= { id: event[2], file: this.traceFile };
    return super.handleChainStart(...event);
  }

  /** The agent's author chose none of this tracer's options, so what the agent's own keeps out stays out of any file. */
  protected override heedsAll(): boolean {
    return true;
  }
}
