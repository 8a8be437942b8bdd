import { escapeText } from "../../analysis/wording/escape.js";
import { redact } from "../redact.js";
import { Lines } from "../story/lines.js";
import { renderTable } from "../table.js";
import { PLAIN, paletteOf, type Terminal } from "../terminal.js";
import type { Block, Tone } from "./blocks.js";

export function toTerminal(blocks: Block[], terminal: Terminal = PLAIN): string {
  const { bold, green, yellow, red, dim } = paletteOf(terminal);
  const paint = (tone: Tone | undefined): ((text: string) => string) =>
    tone ? { good: green, warning: yellow, bad: red, quiet: dim }[tone] : String;

  function render(block: Block): string {
    if ("code" in block) return escapeText(redact(block.code)).replace(/^/gm, "  ");
    if ("rows" in block) {
      const columns = block.columns.map((column, index) => ({
        ...column,
        title: redact(column.title),
        cell: (row: number) => redact(block.rows[row]?.[index] ?? ""),
        paint: (cell: string, row: number) => paint(block.tones?.[row])(cell),
      }));
      return renderTable(columns, [...block.rows.keys()], terminal).join("\n");
    }
    const lines = new Lines(terminal);
    if ("heading" in block) lines.line("", block.heading, bold);
    else if ("text" in block) lines.line("", block.text, paint(block.tone));
    else for (const item of block.items) lines.line("- ", item);
    return lines.toString();
  }

  const leadsIn = (block: Block | undefined): boolean =>
    block !== undefined && ("heading" in block || ("text" in block && block.text.endsWith(":")));
  return blocks
    .map((block, index) => (index === 0 || leadsIn(blocks[index - 1]) ? "" : "\n") + render(block))
    .join("\n");
}
