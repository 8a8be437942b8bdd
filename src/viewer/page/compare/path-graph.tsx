import type { VNode } from "preact";
import { groupBy } from "../../../analysis/group-by.js";
import { escapeLine } from "../../../analysis/wording/escape.js";
import { count } from "../../../analysis/wording/units.js";
import type { Entry } from "../library.js";
import { outcomeOf } from "../parts/badges.js";
import { href } from "../route.js";
import { type PathNode, pathTree, type Walk } from "./path-tree.js";

type Node = PathNode<Entry>;

const [ROW, HEIGHT, GAP] = [58, 36, 14];
const [NARROWEST, WIDEST, MARGINS, PAGE] = [190, 290, 96, 1400];
const PRINT_WIDTH = 620;

export function PathGraph({ walks, models }: { walks: Walk<Entry>[]; models: (string | null)[] }): VNode {
  const nodes = pathTree(walks);
  const columns = (nodes.at(-1)?.column ?? 0) + 1;
  const pitch = Math.floor(
    Math.max(NARROWEST, Math.min(WIDEST, (Math.min(innerWidth, PAGE) - MARGINS + GAP) / columns)),
  );
  const wide = pitch - GAP;
  const x = (node: Node | null): number => (node?.column ?? 0) * pitch;
  const y = (node: Node | null): number => ((node?.row ?? -1) + 1) * ROW;
  const width = columns * pitch - GAP;
  const height = nodes.reduce((most, node) => Math.max(most, y(node)), 0) + HEIGHT;
  const box = (node: Node | null): Record<string, string> => ({
    left: `${x(node)}px`,
    top: `${y(node)}px`,
    width: `${wide}px`,
    height: `${HEIGHT}px`,
  });
  function edge(node: Node): string {
    const [from, to, top] = [x(node.parent) + wide / 2, x(node) + wide / 2, y(node.parent) + HEIGHT];
    const bend = (ROW - HEIGHT) / 2;
    if (from === to) return `M${from} ${top}V${y(node)}`;
    return `M${from} ${top}q0 ${bend} ${bend} ${bend}H${to - bend}q${bend} 0 ${bend} ${bend}`;
  }

  return (
    <div class="scrolls">
      <div
        class="graph"
        style={{ width: `${width}px`, height: `${height}px`, "--fit": Math.min(1, PRINT_WIDTH / width) }}
      >
        <svg width={width} height={height} aria-hidden="true">
          {nodes.map((node, index) => (
            <path key={index} d={edge(node)} stroke-width={1 + (11 * node.walks.length) / walks.length} />
          ))}
        </svg>
        <span class="node start" style={box(null)}>
          The task · {count(walks.length, "run")}
        </span>
        {nodes.map((node, index) => {
          const [{ run, turns }] = node.walks;
          const byModel = groupBy(node.walks, (walk) => walk.run.model);
          const { label, tone } = labelOf(node);
          return (
            <a
              key={index}
              class={`node ${tone}`}
              style={box(node)}
              href={href({ run: run.trace_id, step: turns[node.turn]?.step })}
              title={[
                label,
                ...byModel.map((own) => `${own[0].run.model ?? "model unknown"}: ${count(own.length, "run")}`),
              ].join("\n")}
            >
              <span class="label">
                {label.replaceAll("_", "_\u200b")}
                {node.skipped > 0 && <span class="faint">, then {count(node.skipped, "more turn")}</span>}
              </span>
              {byModel.map((own) => (
                <Swatch key={own[0].run.model} index={models.indexOf(own[0].run.model)} text={own.length} />
              ))}
            </a>
          );
        })}
      </div>
    </div>
  );
}

/** A model's colour. */
export function Swatch({ index, text }: { index: number; text?: number }): VNode {
  return <span class={`swatch s${index % 6}`}>{text}</span>;
}

function labelOf({ tools, times, walks }: Node): { label: string; tone: string } {
  if (tools.length > 0) {
    const names = groupBy(tools, (name) => name).map((same) =>
      same.length > 1 ? `${same[0]} (${same.length} at once)` : same[0],
    );
    return { label: escapeLine(names.join(" + ")) + (times > 1 ? ` (${times} in a row)` : ""), tone: "" };
  }
  const outcomes = groupBy(
    walks.map(({ run }) => outcomeOf(run)),
    ([label]) => label,
  );
  const [only] = outcomes.length === 1 ? (outcomes[0] ?? []) : [];
  const answers = new Set(walks.map(({ run }) => run.answer));
  const [answer] = answers;
  if (only?.[1] === "quiet" && answers.size === 1 && answer)
    return { label: `“${escapeLine(answer)}”`, tone: "leaf quiet" };
  if (only) return { label: only[0], tone: `leaf ${only[1]}` };
  return { label: outcomes.map((same) => `${same.length} ${same[0][0]}`).join(", "), tone: "leaf warn" };
}
