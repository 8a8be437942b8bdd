// Tells a value that had to be copied from somewhere from one that a model may compose, compute or choose.
import type { Json } from "../../trace/json.js";
import type { ToolStep } from "../../trace/run.js";
import { readsAsFailure } from "../audit/items/tool-failure.js";
import type { Evidence } from "./source.js";

const ID_NAME = /(?:^| )(?:ids?|uuid|guid|sku|sha|e ?mail|[a-z]+ (?:numbers?|no))$|编号|单号/;
const PATH_NAME = /(?:^| )(?:paths?|files?|file ?names?|filepath|dir|directory|folder)$|路径/;
const FREE_NAME =
  /\b(?:query|q|pattern|regex|glob|search|keywords?|expression|text|content|message|body|title|summary|thought|reason|command|date|time|version|line|page|request|idempotency)(?: (?:id|key|number|no))?$/;
const CREATES = /^(?:create|write|save|make|mkdir|touch|new|add|insert|register|export|generate)\b/;
const NEW_PLACE = /\b(?:new|dest|destination|target|to|output|out)\b/;
const DATE_OR_AMOUNT =
  /^\d{4}[-/.年]\d\d?[-/.月]\d|^\d\d?[-/.]\w{1,3}[-/.]\d{2,4}$|^\d{8}T\d|^[$€£¥]|^[\d.,]+[a-z%]{1,3}$/i;
const MAX_LENGTH = 300;

/** Whether a word has the form of an id wherever it stands: a code with several digits, or an e-mail address. */
export function looksLikeIdentifier(word: string): boolean {
  if (word.length > MAX_LENGTH || DATE_OR_AMOUNT.test(word)) return false;
  if (/^[\w.+-]+@[\w-]+(?:\.[\w-]+)+$/.test(word)) return true;
  return /^#?[\w-]{6,}$/.test(word) && /[a-z]/i.test(word) && /\d{5}|[A-Z]-?\d{3}|\d[a-zA-Z]+\d+[a-zA-Z]/.test(word);
}

/** Judges a value that stood nowhere. `stood` says whether some other text did. */
export function madeUp(
  step: ToolStep,
  key: string,
  value: Json,
  stood: (text: string) => boolean,
): Evidence["made_up"] {
  if (typeof value !== "string" && typeof value !== "number") return null;
  const text = String(value).trim();
  const name = wordsIn(key);
  const tool = wordsIn(step.tool);
  if (text.length > MAX_LENGTH || !/[\p{L}\d]/u.test(text) || FREE_NAME.test(name)) return null;
  if (key === "input" && /search|calc|query/.test(tool)) return null;

  if (PATH_NAME.test(name) || /^[\p{L}\w./\\~-]*[/\\][\p{L}\w.-]+\.[a-z]\w{0,5}$/u.test(text)) {
    // A guess that proved right, or the name of a file to be made, misleads nobody.
    const worked = step.output !== null && !step.error && !readsAsFailure(step.output);
    if (worked || CREATES.test(tool) || NEW_PLACE.test(name) || /[*?]/.test(text)) return null;
    const parts = text.split(/[/\\]/).filter((part) => /[\p{L}\d]/u.test(part));
    return parts.every(stood) ? null : "path";
  }

  const isNamedId =
    ID_NAME.test(name) && !/\s/.test(text) && text.length >= 3 && !/^(?:none|null|n\/a|all)$/i.test(text);
  if (!isNamedId && !looksLikeIdentifier(text)) return null;
  const noun = name.replace(/ ?(?:id|number|name)$/, "");
  if (CREATES.test(tool) && (noun === "" || tool.replace(CREATES, "").trim() === noun)) return null;
  return variants(text).some(stood) ? null : "identifier";
}

/** The ways in which a person writes the same id: without its `#`, its prefix letters or its separators. */
export function variants(id: string): string[] {
  const bare = id.replace(/^\W+/, "");
  const digits = /^[a-z]{1,3}-?(\d{5,})$/i.exec(bare)?.slice(1) ?? [];
  const spaced = [bare.replace(/[_-]/g, " "), bare.replace(/^([a-z]+)(\d)/i, "$1 $2")];
  return [bare, bare.replace(/[_-]/g, ""), ...spaced, ...digits].filter((other) => other !== id);
}

function wordsIn(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[_.-]+/g, " ")
    .toLowerCase();
}
