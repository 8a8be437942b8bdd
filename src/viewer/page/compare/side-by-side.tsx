import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { answerOf } from "../../../analysis/chain/reasoning.js";
import { align } from "../../../analysis/compare/divergence.js";
import { isSameRow, type Turn, toolsKey } from "../../../analysis/compare/turns.js";
import { leaves, pathText } from "../../../analysis/evidence/tool-evidence.js";
import { escapeLine } from "../../../analysis/wording/escape.js";
import { count, shortId } from "../../../analysis/wording/units.js";
import type { Entry } from "../library.js";
import { Model, Outcome } from "../parts/badges.js";
import { useSome } from "../parts/some.js";
import { type Mark, Text } from "../parts/text.js";
import { href } from "../route.js";
import { Swatch } from "./path-graph.js";
import type { Walk } from "./path-tree.js";

type Row = (Turn | null)[];

export function SideBySide({ walks, models }: { walks: Walk<Entry>[]; models: (string | null)[] }): VNode {
  // The last turn of a run is its ending, which has a row of its own.
  const rows = useMemo(() => align(walks.map(({ turns }) => turns.slice(0, -1))), [walks]);
  const parting = rows.findIndex((row) => !isSameRow(row));
  const [showsShared, setShowsShared] = useState(false);
  const first = showsShared ? 0 : parting < 0 ? rows.length : parting;
  const [shown, more] = useSome(rows.slice(first), 60);

  return (
    <div class="scrolls tall">
      <table class="aligned" style={{ "--columns": walks.length }}>
        <thead>
          <tr>
            {walks.map(({ run }) => (
              <th key={run.trace_id} scope="col">
                <span class="facts tight">
                  <Swatch index={models.indexOf(run.model)} />
                  <Model of={run} />
                </span>
                <span class="facts">
                  <a href={href({ run: run.trace_id })}>
                    <code>{shortId(run.trace_id)}</code>
                  </a>
                  <Outcome of={run} />
                </span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {first > 0 && (
            <tr class="across">
              <td colSpan={walks.length}>
                <button type="button" class="link" onClick={() => setShowsShared(true)}>
                  Show {count(first, "turn")} that all share
                </button>
              </td>
            </tr>
          )}
          {shown.map((row, index) => [
            first + index === parting && (
              <tr key="parting" class="across parting">
                <td colSpan={walks.length}>First divergence, at turn {parting + 1}</td>
              </tr>
            ),
            <tr key={first + index}>
              {walks.map(({ run }, column) => (
                <Cell key={run.trace_id} runId={run.trace_id} row={row} turn={row[column] ?? null} />
              ))}
            </tr>,
          ])}
          {more && (
            <tr class="across">
              <td colSpan={walks.length}>{more}</td>
            </tr>
          )}
          <tr class="across">
            <td colSpan={walks.length}>{parting < 0 ? "Answers, after the same calls" : "Answers"}</td>
          </tr>
          <tr>
            {walks.map(({ run }) => {
              const answer = answerOf(run.open());
              return (
                <td key={run.trace_id}>
                  {answer ? <Text text={answer} limit={240} /> : <span class="faint">No answer</span>}
                </td>
              );
            })}
          </tr>
        </tbody>
      </table>
    </div>
  );
}

/** Marks the tool where others call another, and each value that others calling the same tool do not give. */
function Cell({ runId, row, turn }: { runId: string; row: Row; turn: Turn | null }): VNode {
  if (!turn)
    return (
      <td class="gap">
        <span class="unseen">No such turn</span>
      </td>
    );
  const alike = row.filter((other): other is Turn => other !== null && toolsKey(other) === toolsKey(turn));
  const linesOf = ({ calls }: Turn, index: number): string[] =>
    leaves(calls[index]?.arguments ?? {}).map(([path, value]) => `${pathText(path)}: ${JSON.stringify(value)}`);
  return (
    <td class={alike.length < row.filter(Boolean).length ? "differs" : undefined}>
      {turn.calls.map(({ tool }, index) => {
        const others = alike.map((other) => new Set(linesOf(other, index)));
        const marks: Mark[] = [];
        let text = "";
        for (const line of linesOf(turn, index)) {
          const start = text.length + line.indexOf(": ") + 2;
          text += `${line}\n`;
          if (line.length < 120 && others.some((lines) => !lines.has(line)))
            marks.push({ start, end: text.length - 1, kind: "source" });
        }
        return (
          <div key={index} class="call">
            <a href={href({ run: runId, step: turn.step })}>
              <code>{escapeLine(tool)}</code>
            </a>
            {index === 0 && <span class="faint"> step {turn.step}</span>}
            {text && <Text text={text} marks={marks} limit={160} code />}
          </div>
        );
      })}
    </td>
  );
}
