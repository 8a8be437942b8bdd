import { isRecord, type Json } from "../../trace/json.js";
import { excerpt } from "../chain/excerpt.js";
import type { Digest } from "./digest.js";
import { align } from "./divergence.js";
import { callsKey, type TurnCall, toolsKey } from "./turns.js";
import type { Difference } from "./types.js";

type Found = Omit<Difference, "run">;

const MAX_ARGUMENTS = 5;

/** How `other` differs from `base`, in words. */
export function differencesFrom(base: Digest, other: Digest): Found[] {
  const found: Found[] = [];
  const [more, fewer] = [
    surplus(other.tool_sequence, base.tool_sequence),
    surplus(base.tool_sequence, other.tool_sequence),
  ];
  if (other.tool_sequence.length > 0 && (more || fewer)) {
    found.push({
      kind: "tools",
      text: [more && `also called ${more}`, fewer && `left out ${fewer}`].filter(Boolean).join(", and "),
    });
  } else if (!fewer && base.turns.map(toolsKey).join() !== other.turns.map(toolsKey).join()) {
    found.push({ kind: "order", text: "called the same tools in another order, or grouped them into other turns" });
  }
  const pairs = align([base.turns, other.turns]).flatMap(([was, now]) =>
    was && now && toolsKey(was) === toolsKey(now) && callsKey(was) !== callsKey(now) ? [{ was, now }] : [],
  );
  const texts = pairs.flatMap(({ was, now }) =>
    now.calls.flatMap((call, index) =>
      argumentChanges(was.calls[index] as TurnCall, call).map((text) => `at step ${now.step}, ${text}`),
    ),
  );
  for (const text of texts.slice(0, MAX_ARGUMENTS)) found.push({ kind: "arguments", text });
  if (texts.length > MAX_ARGUMENTS)
    found.push({ kind: "arguments", text: `gave ${texts.length - MAX_ARGUMENTS} more arguments other values` });
  if (other.answerKey !== base.answerKey)
    found.push({ kind: "answer", text: other.answer ? `answered: ${other.answer}` : "gave no final answer" });
  return found;
}

/** The tools that `a` called more often than `b`, with how many times more. */
function surplus(a: string[], b: string[]): string {
  const counts = new Map<string, number>();
  for (const tool of a) counts.set(tool, (counts.get(tool) ?? 0) + 1);
  for (const tool of b) counts.set(tool, (counts.get(tool) ?? 0) - 1);
  const shared = new Set(b);
  return [...counts]
    .flatMap(([tool, count]) => (count < 1 ? [] : count > 1 || shared.has(tool) ? `${tool} ×${count}` : tool))
    .join(", ");
}

function argumentChanges(was: TurnCall, now: TurnCall): string[] {
  const fields = (given: Json): Map<string, string> =>
    new Map(
      Object.entries(isRecord(given) ? given : { input: given }).map(([name, value]) => [name, JSON.stringify(value)]),
    );
  const [before, after] = [fields(was.arguments), fields(now.arguments)];
  const shown = (text: string | undefined): string => (text === undefined ? "nothing" : excerpt(text, 60));
  return [...new Set([...after.keys(), ...before.keys()])]
    .filter((name) => before.get(name) !== after.get(name))
    .map((name) => `gave ${now.tool} ${name} = ${shown(after.get(name))}, not ${shown(before.get(name))}`);
}
