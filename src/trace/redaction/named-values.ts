// Values that their name gives away: assignments, JSON and YAML fields, headers, flags and XML elements.
import { bareValue, type Naming } from "./bare-value.js";
import { quotedValue } from "./quoted-value.js";
import { matchAt, type Rule, type Span, tailOf } from "./rule.js";
import { isSecretNumber, isSecretValue, NAME_ENDING, type SecretKind, secretKind } from "./secret-names.js";

const QUOTE = String.raw`\\{0,15}["']`;
const NAME = String.raw`[\w.\u4e00-\u9fff-]`;
/** A cheap first test, which the colons of times and stack frames fail. */
const AFTER_NAME = String.raw`(?<=[^\d][^])`;
const NAME_BEFORE = new RegExp(
  String.raw`(?<=((?:(?:[Aa][Pp][Ii]|[Aa]ccess|[Ss]ecret|[Uu]nexpected) )?(?!(?<=\\)[nrt])${NAME}{1,64}))`,
  "y",
);
const LINE_START = /(?<=(?:^|[\r\n]|\\[nr]|: ?\\*")[ \t]{0,40}(?:- |export )?)/y;
/** The rest of `:=`, `=>` or 是：, a type annotation, a line break before a string, spaces and a string prefix. */
const LEAD =
  /(?:[=>]|\*\*(?= )|(?<=[是为])[:：])?(?: ?[A-Za-z&]{3,12} ?= ?(?=\\*["']))?(?:(?:\r?\n|(?:\\{1,8}r)?\\{1,8}n) {1,40}(?=\\*["'](?!\\*["'])))?(?:[ \t\u00a0\u3000]|\\{1,8}t){0,40}(?:[brfu](?=\\*["']))?/y;
/** After `"Password: "` the quote closes a string, where it seems to open one. */
const AFTER_STRING =
  /[)\]};,:]{0,20}(?:$|\s|\\+n|\.\w+\()|[)\]};,:]{1,20}\\*["'{[]|[,+](?:\s|[\w$.]{1,40}(?:[,);]|\+\\*["']))/y;
const LIST_GAP = /[[,](?:\s|\\+n){0,80}/y;
const BLOCK_SCALAR =
  /[|>][+-]?((?:\r?\n|(?:\\{1,8}r)?\\{1,8}n) {1,40})((?:(?:[^\r\n\\"]{1,8192}|\\{1,8}[^\s\\nr"])(?:\1(?=\S))?){1,1000})/y;
const JSON_NUMBER = /-?\d{1,200}(?=\s{0,40}(?:[,}]|\\+n))/y;

function namingAt(text: string, nameEnd: number, form: Naming["form"]): Naming | undefined {
  const name = matchAt(NAME_BEFORE, text, nameEnd)?.[1] ?? "";
  const kind = secretKind(name);
  return kind && { name, kind, form, startsLine: matchAt(LINE_START, text, nameEnd - name.length) !== null };
}

function findAssigned(text: string, cue: RegExpExecArray): Span[] {
  const [, gap = "", nameQuote = ""] = cue;
  const sign = text[cue.index - 1] ?? "";
  const lead = matchAt(LEAD, text, cue.index)?.[0] ?? "";
  const form = "是为".includes(sign)
    ? "prose"
    : !"=＝".includes(sign)
      ? "colon"
      : gap + lead === ""
        ? "tight"
        : "spaced";
  const naming = namingAt(text, cue.index - 1 - gap.length, form);
  const isTernary =
    sign === ":" && /^ $/.test(gap) && /\? \S+ :$/.test(text.slice(Math.max(0, cue.index - 80), cue.index));
  if (!naming || isTernary) return [];
  const start = cue.index + lead.length;
  if (nameQuote === "") return valueAt(text, start, naming, lead.startsWith(">"));
  const number = matchAt(JSON_NUMBER, text, start)?.[0];
  if (number !== undefined) {
    return isSecretNumber(number, naming.kind) ? [{ start, end: start + number.length, quote: nameQuote }] : [];
  }
  // After a quoted name, letters without quotes are nearly always a variable.
  const hasDigit = /^[^\s,]*\d/.test(text.slice(start, start + 12));
  return literalsAt(text, start, naming.kind) ?? (hasDigit ? bareValue(text, start, naming) : []);
}

/** The value after a name that has no quotes. */
function valueAt(text: string, start: number, naming: Naming, quotedOnly = false): Span[] {
  const opening = /^\\*["'`]/.exec(text.slice(start, start + 16))?.[0];
  const isTriple = opening !== undefined && text.startsWith(opening.repeat(3), start);
  if (opening && !isTriple && matchAt(AFTER_STRING, text, start + opening.length)) return [];
  const block = matchAt(BLOCK_SCALAR, text, start);
  if (block) return isSecretValue(block[2] ?? "", naming.kind) ? [tailOf(block, block[2] ?? "")] : [];
  return literalsAt(text, start, naming.kind) ?? (quotedOnly ? [] : bareValue(text, start, naming));
}

/** The secrets in a string literal or a list of them; undefined where neither starts here. */
function literalsAt(text: string, index: number, kind: SecretKind): Span[] | undefined {
  const literals: Span[] = [];
  if (text[index] === "[") {
    for (let gap = matchAt(LIST_GAP, text, index); gap; ) {
      const item = quotedValue(text, gap.index + gap[0].length);
      if (!item) break;
      literals.push(item);
      gap = matchAt(LIST_GAP, text, item.after);
    }
  } else {
    const literal = quotedValue(text, index);
    if (literal) literals.push(literal);
  }
  if (literals.length === 0) return undefined;
  return literals.filter(({ start, end }) => isSecretValue(text.slice(start, end), kind));
}

/** A rule whose cue captures the name, or its end, and stops where the value starts. */
function findAfter(form: Naming["form"]): Rule["find"] {
  return (text, cue) => {
    const name = cue[1] ?? "";
    const kind = secretKind(name);
    return kind ? valueAt(text, cue.index + cue[0].length, { name, kind, form, startsLine: false }) : [];
  };
}

function findElement(_: string, cue: RegExpExecArray): Span[] {
  const [, name = "", value = ""] = cue;
  const kind = secretKind(name);
  const isSecret = kind && (/^\d+$/.test(value) ? isSecretNumber(value, kind) : isSecretValue(value, kind));
  return isSecret ? [tailOf(cue, value)] : [];
}

export const NAMED_VALUE_RULES: Rule[] = [
  {
    anchors: ":=：＝是为",
    cue: String.raw`${AFTER_NAME}(?<=${NAME_ENDING}((?:(${QUOTE})\]?|\*\*)?[ \t\u3000]{0,40})[^])(?!(?<=[:=]):|(?<==)=)`,
    find: findAssigned,
  },
  // A name and a value as two fields, as in Kubernetes, HAR files and XML attributes.
  {
    anchors: ":=",
    cue: String.raw`(?<=[e"'][^])(?<=(?:[Nn]ame|[Kk]ey)(?:${QUOTE})?[:=] ?(?:${QUOTE})?([\w.-]{0,48}${NAME_ENDING})(?:${QUOTE})?,?(?:\s|\\{1,8}[nr]){0,40}(?:${QUOTE})?[Vv]alue(?:${QUOTE})?[^]) ?`,
    find: findAfter("tight"),
  },
  {
    anchors: "-",
    cue: String.raw`(?<![\w-]-)-((?!no-)[\w-]{0,40}${NAME_ENDING})(?: |${QUOTE}, ?(?=${QUOTE}))(?![A-Z_][A-Z_=/-]{0,60}(?![\w!@%^*+~$#?=/-]|\\{1,8}[/u])|(?:to|or|and|is|flag|option)(?![^\s.,;:)"']))`,
    find: findAfter("tight"),
  },
  { anchors: "w", cue: "ord is:? (?<=([Pp]assword) is:? )", find: findAfter("prose") },
  // Chinese needs no sign between a name and its value, so the value must look like a password.
  {
    anchors: "密",
    cue: String.raw`[码碼](?<=(..)) ?(?=\w[!-~]{7})(?=[!-~]{0,30}\d)(?=[!-~]{0,30}[a-z])`,
    find: findAfter("prose"),
  },
  {
    anchors: "<",
    cue: String.raw`([\w:.-]{0,40}${NAME_ENDING})(?: [^<>]{0,200})?>(?:<!\[CDATA\[)?([^<]{1,8192}?)(?=(?:\]\]>)?<\\{0,8}/)`,
    find: findElement,
  },
];
