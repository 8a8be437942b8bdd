// Each contender is `async (sinkUrl) => open`, run once per process.
// `open(traceFile)` starts one sample and returns { callbacks, close }.
// Peers keep their default settings; only the destination is changed.
import { registerHooks } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import { BaseCallbackHandler } from "@langchain/core/callbacks/base";
import { consumeCallback } from "@langchain/core/callbacks/promises";

/** Waits for LangChain's FIFO queue of background callbacks. */
const drain = () => new Promise((resolve) => consumeCallback(async () => resolve(), false));
const session = (callbacks, flush) => ({ callbacks, close: () => drain().then(flush) });

/** OTel's forceFlush does not wait for a batch that is already on its way, so wait for open requests too. */
async function flushOtel(provider) {
  await provider.forceFlush();
  const busy = () => process.getActiveResourcesInfo().includes("TCPSocketWrap");
  for (let i = 0; busy() && i < 10_000; i++) await sleep(1);
}

async function langsmith(sinkUrl) {
  const { Client } = await import("langsmith");
  const { LangChainTracer } = await import("@langchain/core/tracers/tracer_langchain");
  const client = new Client({ apiUrl: sinkUrl, apiKey: "bench" });
  return () => session([new LangChainTracer({ client })], () => client.awaitPendingTraceBatches());
}

async function openinference(sinkUrl) {
  const { NodeTracerProvider, BatchSpanProcessor } = await import("@opentelemetry/sdk-trace-node");
  const { OTLPTraceExporter } = await import("@opentelemetry/exporter-trace-otlp-proto");
  const { LangChainInstrumentation } = await import("@arizeai/openinference-instrumentation-langchain");
  const exporter = new OTLPTraceExporter({ url: `${sinkUrl}/v1/traces` });
  const provider = new NodeTracerProvider({ spanProcessors: [new BatchSpanProcessor(exporter)] });
  provider.register();
  new LangChainInstrumentation().manuallyInstrument(await import("@langchain/core/callbacks/manager"));
  // It patches the callback manager, so there is no handler to pass.
  return () => session([], () => flushOtel(provider));
}

export const contenders = {
  none: async () => () => session([]),

  async noop() {
    class Noop extends BaseCallbackHandler {
      name = "noop";
    }
    return () => session([new Noop()]);
  },

  langsmith,

  async langfuse(sinkUrl) {
    const { NodeTracerProvider } = await import("@opentelemetry/sdk-trace-node");
    const { LangfuseSpanProcessor } = await import("@langfuse/otel");
    const { CallbackHandler } = await import("@langfuse/langchain");
    const processor = new LangfuseSpanProcessor({ baseUrl: sinkUrl, publicKey: "bench", secretKey: "bench" });
    const provider = new NodeTracerProvider({ spanProcessors: [processor] });
    provider.register();
    return () => session([new CallbackHandler()], () => flushOtel(provider));
  },

  openinference,

  async product() {
    // As a peer dependency would, the product shares the harness's copy of @langchain/core.
    const hooks = registerHooks({
      resolve: (specifier, context, next) =>
        next(specifier, specifier.startsWith("@langchain/core") ? { ...context, parentURL: import.meta.url } : context),
    });
    const { DecisionTracer } = await import("../../../dist/handler.js");
    hooks.deregister();
    return (traceFile) => {
      const tracer = new DecisionTracer({ traceFile });
      return { callbacks: [tracer], close: () => tracer.close() };
    };
  },
};
