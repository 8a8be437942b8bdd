import { escapeLine, escapeText } from "../../analysis/wording/escape.js";
import { REPORT_MARK } from "../../analysis/wording/report-mark.js";
import { redact } from "../redact.js";
import type { Block } from "./blocks.js";

export function toMarkdown(blocks: Block[]): string {
  return [REPORT_MARK, ...blocks.map(render)].join("\n\n");
}

function render(block: Block): string {
  if ("heading" in block) return `${"#".repeat(block.level ?? 2)} ${inline(block.heading)}`;
  if ("text" in block) return inline(block.text);
  if ("items" in block) return block.items.map((item) => `- ${inline(item)}`).join("\n");
  if ("code" in block) {
    const code = escapeText(redact(block.code));
    const fence = "`".repeat((code.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length + 1), 3));
    return `${fence}text\n${code}\n${fence}`;
  }
  const row = (cells: string[]): string => `| ${cells.join(" | ")} |`;
  return [
    row(block.columns.map(({ title }) => inline(title))),
    row(block.columns.map(({ align }) => (align ? "---:" : "---"))),
    ...block.rows.map((cells) => row(cells.map(inline))),
  ].join("\n");
}

/** Text that stays text: no markup, HTML, link or mention can start in it. */
function inline(text: string): string {
  return escapeLine(redact(text))
    .replace(/[\\`*[\]|~$#]|(?<![\p{L}\d])_|_(?![\p{L}\d])|^[-+=]|[.)](?<=^\d{1,9}.)|:(?=\/\/)|(?<=\bwww)\./giu, "\\$&")
    .replace(/[&<>]/g, (character) => ({ "&": "&amp;", "<": "&lt;", ">": "&gt;" })[character] ?? "")
    .replaceAll("@", "@<!-- -->");
}
