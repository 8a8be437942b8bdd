import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { escapeLine } from "../../../analysis/wording/escape.js";
import { toolName } from "../../../trace/chat.js";
import type { Finding } from "../../../trace/finding.js";
import { expandRanges } from "../../../trace/ranges.js";
import type { DecisionStep, Run } from "../../../trace/run.js";
import { Icon } from "../parts/icon.js";
import { type Mark, Text } from "../parts/text.js";

export function ToolsOffered({ run, step, findings }: { run: Run; step: DecisionStep; findings: Finding[] }): VNode {
  const blamed = findings
    .flatMap(({ causes }) => causes.flatMap(({ pieces }) => pieces))
    .filter(({ kind }) => kind === "tool_description");
  const [opened, setOpened] = useState(blamed[0]?.tool ?? null);
  const ids = step.request?.tools ? expandRanges(step.request.tools) : null;
  const tools = ids?.flatMap((id) => run.tools[id]?.tool ?? []) ?? [];
  const tool = tools.find((each) => toolName(each) === opened);
  const description = String(tool?.function?.description ?? "");
  const marks = blamed.flatMap(({ tool: name, text }): Mark[] => {
    const start = name === opened ? description.indexOf(text) : -1;
    return start < 0 ? [] : [{ start, end: start + text.length, kind: "cause" }];
  });
  return (
    <section>
      <h3>
        Tools offered{" "}
        {tools.length > 0 && step.calls.length === 0 && step.reply && <span class="aside">it chose none</span>}{" "}
        {ids && ids.length > tools.length && <span class="badge warn">some are missing from the trace</span>}
      </h3>
      {tools.length === 0 && (
        <p class="faint">{ids?.length === 0 ? "None" : "Unknown: no list of tools was recorded."}</p>
      )}
      <div class="chips">
        {tools.map(toolName).map((name) => {
          const isChosen = step.calls.some((call) => call.tool === name);
          return (
            <button
              key={name}
              type="button"
              class={isChosen ? "chip chosen" : "chip"}
              aria-expanded={name === opened}
              onClick={() => setOpened(name === opened ? null : name)}
            >
              {isChosen && (
                <>
                  <Icon name="good" />
                  <span class="unseen">chosen: </span>
                </>
              )}
              {escapeLine(name)}
            </button>
          );
        })}
      </div>
      {tool && (
        <div class="box">
          <Text text={description} marks={marks} />
          <details>
            <summary>Schema</summary>
            <Text text={JSON.stringify(tool.function?.parameters ?? tool, null, 2)} limit={4000} code />
          </details>
        </div>
      )}
    </section>
  );
}
