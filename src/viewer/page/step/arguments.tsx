import type { VNode } from "preact";
import type { ChainToolCall } from "../../../analysis/chain/types.js";
import type { Evidence } from "../../../analysis/evidence/source.js";
import { escapeLine } from "../../../analysis/wording/escape.js";
import { useSome } from "../parts/some.js";
import { Text } from "../parts/text.js";
import { href } from "../route.js";

const GAPS = {
  redacted: "secrets were redacted",
  marker: "values were replaced",
  omitted: "text was left out",
  missing: "lines are missing",
  media: "the context has media",
  not_recorded: "no context was recorded",
};

/** Each value of a call, with a link to the place where it stood. */
export function Arguments({ runId, step }: { runId: string; step: ChainToolCall }): VNode {
  const [shown, more] = useSome(step.evidence, 40);
  if (shown.length === 0) return <p class="faint">No values</p>;
  function origin({ source, made_up }: Evidence): VNode {
    if (made_up) return <span class="badge warn">made up: nowhere in the context</span>;
    if (source === null) return <span class="faint">not in the context</span>;
    if (source.kind === "unknown") return <span class="faint">unknown: {GAPS[source.because]}</span>;
    if (source.kind === "schema") return <span class="muted">from the tool's schema ({source.field})</span>;
    const result = source.step === null ? "a tool result" : `the result of step ${source.step}`;
    const place = { task: "the task", user: "the user", system: "the system prompt", tool_result: result }[source.kind];
    const mark = [source.message, source.start, source.end].join("-");
    return <a href={href({ run: runId, step: step.decision_step, mark })}>from {place}</a>;
  }
  return (
    <>
      <table class="arguments">
        <tbody>
          {shown.map((each) => (
            <tr key={each.argument}>
              <th scope="row">
                <code>{escapeLine(each.argument)}</code>
              </th>
              <td>
                <Text text={JSON.stringify(each.value)} limit={200} code />
              </td>
              <td>{origin(each)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </>
  );
}
