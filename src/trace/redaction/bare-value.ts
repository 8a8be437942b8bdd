// A value without quotes: a secret in an env, YAML or INI file, but a variable in code and a word in prose.
import { matchAt, nextIndex, REDACTED, type Span } from "./rule.js";
import { isSecretNumber, isSecretValue, type SecretKind, secretKind } from "./secret-names.js";

export interface Naming {
  name: string;
  kind: SecretKind;
  /** `tight` is `a=b` or `--a b`, where a word is a literal; `spaced` is `a = b`; `prose` is "a is b". */
  form: "tight" | "spaced" | "colon" | "prose";
  /** Nothing but indentation stands before the name. */
  startsLine: boolean;
}

/** Enough of a value to judge it by. Reading no further keeps the work linear. */
const HEAD_LENGTH = 160;
const QUOTE_OR_ESCAPE = String.raw`\\{1,16}[nrt"']|["'](?![A-Za-z\d])`;
const WORD_END = new RegExp(String.raw`[\s\x60\u3000-\u303f\uff00-\uffef]|${QUOTE_OR_ESCAPE}|</`, "g");
/** Inside a line, as in a query or a connection string, the next field ends a value too. */
const FIELD_END = new RegExp(String.raw`${WORD_END.source}|[&;,][\w .-]{1,40}[=:]`, "g");
/** In an env file, only a space, a Chinese stop or the end of an enclosing string ends a value. */
const ENV_VALUE_END = new RegExp(String.raw`[\s\x60。，；）]|${QUOTE_OR_ESCAPE}`, "g");
const LINE_END = /[\r\n]|\\{1,16}[nr]|\\{0,16}"(?![\w-])(?<!=\\{0,16}")|'(?!\w)| #/g;
const AT_LINE_END = /[ \t]{0,80}(?:$|[\r\n#]|\\+[nr]|\\*"|[\u3000-\u303f\uff00-\uffef])/y;
const SCHEME = /(?:bearer|basic|token|bot|apikey|negotiate|ntlm) +/iy;
const KEYWORD =
  /^(?:true|false|null|nil|none|undefined|yes|no|on|off|n\/a|str|string|text|number|int|bool|boolean|bytes|any|unknown|never|void|object|secretstr|await|new|this|self|async|function|typeof|yield|lambda)$/i;
const PROSE =
  /^(?:an?|the|is|are|was|has|not|must|should|can|cannot|will|may|if|to|for|of|or|and|in|it|your|you|please|see|use|used|enter|this|that|required|optional|missing|invalid|incorrect|wrong|expired|empty|unset|set|ok|valid|changed|failed|denied|hidden|permission|too|at)$/i;
const PATH = String.raw`[!&*@]*[A-Za-z_$][\w$]*(?:(?:[?!]?\.|::|->)#?[A-Za-z_$][\w$]*)*`;
/** A call, an index, a generic type, a property path or a negation. */
const EXPRESSION = new RegExp(
  [
    String.raw`^${PATH}[([](?:["'{)\]]|/[*^]|!?[\w$.?]*(?:$|[,()[\]=]))`,
    `^${PATH}<[A-Za-z_]+(?:$|[>,<[.])`,
    String.raw`^[!&*]*[A-Za-z_$]+\d?(?:(?:[?!]?\.|::|->)#?[A-Za-z_$]+\d?)+!?(?:$|[,;)}|?])`,
    "^!+(?:[01]|[a-z][A-Za-z]*)(?:$|[,;)}])",
  ].join("|"),
);
/** A variable, a placeholder, the next flag or a file's path. */
const REFERENCE = /^(?:\$[{(]|\{\{|<[\w -]+>|-{2}|(?:~|\.\.?)\/|\/[a-z]+(?:\/|\s|$)|\/Users\/)/;
/** A key that its issuer has masked already, down to the few characters that tell the user which key it was. */
const MASKED = /^\*{4,}[\w-]{0,4}(?:$|\s)/;
/** A structure, a regular expression or a YAML tag. */
const SYNTAX = /^(?:[{([]|\/[\w-]{0,20}[\^[\\(]|[!&*][a-z_]+\s)/;
const ENV_NAME = /^[A-Z\d_]+$/;
const IDENTIFIER = /^[!_$]*[A-Za-z][A-Za-z_$]*(?:\$\d+)?$/;

export function bareValue(text: string, index: number, naming: Naming): Span[] {
  const start = index + (matchAt(SCHEME, text, index)?.[0].length ?? 0);
  const head = text.slice(start, start + HEAD_LENGTH);
  const isEnvLine = naming.form === "tight" && naming.startsLine && ENV_NAME.test(naming.name);
  if (head.startsWith(REDACTED) || REFERENCE.test(head) || (!isEnvLine && SYNTAX.test(head))) return [];
  if (MASKED.test(head)) return [];
  const isYamlLine = naming.form === "colon" && naming.startsLine && text[index - 1] === " ";
  const wordEnd = isEnvLine ? ENV_VALUE_END : isYamlLine ? WORD_END : FIELD_END;
  const word = head.slice(0, nextIndex(wordEnd, head, 0));
  const isCookie = naming.kind === "cookie" && /^[\w.-]+=[^=>]/.test(head);
  if (isCookie || /^(?:Digest|OAuth|AWS4-\S+) \w+=/.test(head))
    return [{ start, end: nextIndex(LINE_END, text, start) }];
  // In a Chinese sentence no space ends the value.
  const ownWord = isEnvLine ? word : word.replace(/[\u4e00-\u9fff].*/, "");
  const value = ownWord.replace(/[,;:.)\]}>]{1,8}$/, "");
  if (!/[A-Za-z\d]/.test(value) || !(isEnvLine || /^[!-~]/.test(value)) || KEYWORD.test(value)) return [];
  if (EXPRESSION.test(ownWord) && (!isEnvLine || /^(?:os|process)\./.test(ownWord))) return [];
  if (!isSecretValue(value, naming.kind)) return [];
  // No variable or word is this long.
  if (ownWord.length === HEAD_LENGTH) return [{ start, end: nextIndex(wordEnd, text, start) }];
  const end = start + value.length;
  if (/^-?[\d.]+$/.test(value)) return isSecretNumber(value, naming.kind) ? [{ start, end }] : [];
  const isPhrase = naming.kind === "password" && naming.form === "colon" && naming.startsLine;
  if (isPhrase && !PROSE.test(value) && /^[^\s"'\\]+(?: [A-Za-z\d]+){1,12}(?:$|[\r\n]|\\+n)/.test(head)) {
    return [{ start, end: nextIndex(LINE_END, text, start) }];
  }
  const endsLine = matchAt(AT_LINE_END, text, end) !== null;
  const hasScheme = start > index && !PROSE.test(value);
  return hasScheme || !IDENTIFIER.test(value) || isLiteralWord(value, naming, { endsLine, next: text[end] })
    ? [{ start, end }]
    : [];
}

/** Whether letters alone, which could be a variable or prose, are the secret itself. */
function isLiteralWord(word: string, naming: Naming, place: { endsLine: boolean; next?: string }): boolean {
  const { name, kind, form, startsLine } = naming;
  if (form === "prose") return false;
  const isVariable = secretKind(word) !== undefined;
  if (form === "tight") return ENV_NAME.test(name) || !(/[,)}]/.test(place.next ?? "") || word === name);
  if (!place.endsLine || PROSE.test(word) || word === name) return false;
  if (form === "spaced") return startsLine && !isVariable && !word.includes("_");
  return kind === "password" || (!isVariable && (startsLine || word.length >= 16));
}
