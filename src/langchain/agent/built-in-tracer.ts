import { DecisionTracer } from "../tracer/decision-tracer.js";

/** An agent's own tracer. It leaves a run to any other on the same file, whose privacy options must then hold. */
export class BuiltInTracer extends DecisionTracer {
  override handleChainStart(...event: Parameters<DecisionTracer["handleChainStart"]>): void | Promise<void> {
    const [, , , parentId] = event;
    if (parentId !== undefined) return super.handleChainStart(...event);
    // LangChain starts all handlers in one tick, so the others have been called by the next.
    return Promise.resolve().then(() => super.handleChainStart(...event));
  }
}
