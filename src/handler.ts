export { DecisionTracer } from "./langchain/tracer/decision-tracer.js";
export type { TracingOptions } from "./record/recording.js";
export type { TraceEvent } from "./trace/events.js";
