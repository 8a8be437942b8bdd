import { DynamicStructuredTool, type StructuredTool, type ToolRunnableConfig } from "@langchain/core/tools";
import { changeDiff, differenceTitle } from "../analysis/check/wording.js";
import { DecisionTracerError } from "../errors/decision-tracer-error.js";
import type { ChatGateway } from "../langchain/model/chat-gateway.js";
import { checkRecording } from "../langchain/replay/check-recording.js";
import { gatewayDouble } from "../langchain/replay/gateway-double.js";
import { Playback } from "../langchain/replay/playback.js";
import { recordedAnswer } from "../langchain/replay/recorded-steps.js";
import { recordedResult } from "../langchain/replay/recorded-tool.js";
import type { ReplayDifference } from "../langchain/replay/types.js";
import { createRedactor } from "../trace/redaction/redactor.js";
import type { Run } from "../trace/run.js";

export type ReplayModel = ChatGateway & {
  /** Throws if a request differed, also where the agent caught that error, or if a recorded call was never made. */
  assertDone(): void;
};

type Described = Pick<StructuredTool, "name" | "description" | "schema"> & { returnDirect?: boolean };

/** A chat model that gives a run's replies in turn, and throws at the first request that differs from the recording. */
export function replayModel(run: Run): ReplayModel {
  checkRecording(run);
  const playback = new Playback(run, { settings: false });
  playback.skip(({ type }) => type === "tool_call");
  let first: ReplayDifference | null = null;
  // Labelled as a script, so that no trace takes these replies for a model's.
  const model = gatewayDouble("scripted-replay", (request) => {
    const { step, difference } = playback.decision(request, "sent");
    first ??= difference;
    if (first || !step) throw differs(first as ReplayDifference);
    return recordedAnswer(step);
  });
  const assertDone = (): void => {
    const difference = first ?? playback.missing();
    if (difference) throw differs(difference);
  };
  return Object.assign(model, { assertDone });
}

/** Tools that give a run's recorded results. They have the names, descriptions and schemas of `tools`, else the recorded ones. */
export function replayTools(run: Run, tools: Described[] = recordedTools(run)): StructuredTool[] {
  checkRecording(run);
  const playback = new Playback(run);
  return tools.map(({ name, description, schema, returnDirect }) => {
    const tool: StructuredTool = new DynamicStructuredTool({
      name,
      description,
      schema,
      returnDirect,
      async func(input: unknown, _manager: unknown, config?: ToolRunnableConfig): Promise<unknown> {
        const { step, difference } = playback.tool("tool", name, config?.toolCall?.args ?? input, true);
        if (difference || !step) throw differs(difference as ReplayDifference);
        return recordedResult(step, tool, config);
      },
    });
    return tool;
  });
}

function recordedTools({ harness, steps }: Run): Described[] {
  const used = new Set(steps.flatMap((step) => (step.type === "tool_call" && step.kind === "tool" ? step.tool : [])));
  const offered =
    harness.tools?.flatMap((tool) => tool.function ?? []) ??
    [...used].map((name) => ({ name, description: "", parameters: undefined }));
  return offered.map(({ name, description = "", parameters }) => ({
    name,
    description,
    // LangChain's validator writes into the schema.
    schema: structuredClone(parameters ?? { type: "object" }) as Described["schema"],
  }));
}

function differs(difference: ReplayDifference): DecisionTracerError {
  const fix = "If the change is meant, record the run again.";
  return new DecisionTracerError({
    code: "replay_differs",
    kind: "run",
    problem: createRedactor().text(`${differenceTitle(difference)}\n${changeDiff(difference)}\n`),
    fix,
  });
}
