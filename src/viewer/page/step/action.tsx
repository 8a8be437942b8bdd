import type { VNode } from "preact";
import type { ChainToolCall } from "../../../analysis/chain/types.js";
import type { ToolStep } from "../../../trace/run.js";
import { Basis } from "../parts/badges.js";
import { Text } from "../parts/text.js";
import type { Story } from "../run/story.js";
import { Arguments } from "./arguments.js";
import { indented } from "./indented.js";

export function Action({ story: { run }, step }: { story: Story; step: ChainToolCall }): VNode {
  const { output, artifact } = run.steps[step.step - 1] as ToolStep;
  return (
    <>
      <section>
        <h3>
          Arguments, and where they came from <Basis kind="observed" />
        </h3>
        <Arguments runId={run.trace_id} step={step} />
        <details>
          <summary>The input as the tool got it</summary>
          <div class="box">
            <Text text={indented(step.input)} code />
          </div>
        </details>
      </section>
      <section>
        <h3>{step.rejected ? "The tool did not run. The model was told" : "Result"}</h3>
        {output === null ? (
          <p class="faint">{step.paused ? "Paused, waiting for input" : "None recorded"}</p>
        ) : (
          <div class="box">
            <Text text={indented(output)} limit={4000} />
          </div>
        )}
      </section>
      {artifact !== null && (
        <section>
          <h3>Artifact</h3>
          <div class="box">
            <Text text={JSON.stringify(artifact, null, 2)} code />
          </div>
        </section>
      )}
    </>
  );
}
