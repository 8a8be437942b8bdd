import { matchAt, type Rule, type Span } from "./rule.js";

const LABEL = "[A-Z\\d ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}";
const MAX_BLOCK_LENGTH = 32_768;
const BASE64 = String.raw`(?:[A-Za-z\d+/=]|\\/)`;
const BREAK = String.raw`(?:\s|\\{1,8}[nrt])`;
/** Between two lines of a key there may also be quotes, a comment sign or a line number. */
const GAP = String.raw`(?:${BREAK}|\\{0,8}["']|[,#*>|:]|\+(?=\s)|\d{1,7}(?=[\s:|])){1,60}`;
const HEADER = String.raw`(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\"]{1,100}`;
const CUT_BODY = new RegExp(
  `(?:(?:${GAP})?(?:${HEADER}|${BASE64}{16,8192})){1,500}(?:${BREAK}{1,2}${BASE64}{1,15}(?![^\\n"\\\\]))?`,
  "y",
);
const PLAIN_BODY = /^[\w\s+/=\\.]+$/;
const END = new RegExp(`-{4,5} ?END ${LABEL}`, "y");

/** The block that a BEGIN line opens. Code that only names the line has no body, and is left alone. */
function findBlock(text: string, cue: RegExpExecArray): Span[] {
  const start = cue.index - (cue[1] ?? "").length;
  const bodyStart = cue.index + cue[0].length;
  const dashes = text.indexOf("----", bodyStart);
  const end = dashes >= 0 && dashes - bodyStart < MAX_BLOCK_LENGTH && matchAt(END, text, dashes);
  if (end) {
    const body = text.slice(bodyStart, dashes);
    const isKey = /[A-Za-z\d+/]{40}/.test(body) || (PLAIN_BODY.test(body) && /\w{3}/.test(body));
    if (isKey) return [{ start, end: dashes + end[0].length }];
  }
  const cut = matchAt(CUT_BODY, text, bodyStart);
  return cut ? [{ start, end: bodyStart + cut[0].length }] : [];
}

const LINES_BEFORE = new RegExp(
  String.raw`(?<=((?:(?<!\\)[A-Za-z\d+/=]{40,80}${BREAK}{1,12}){1,200}(?:[A-Za-z\d+/=]{1,39}${BREAK}{1,12})?))`,
  "y",
);

/** The end of a block whose start was cut off, as on the second page of a file. */
function findBlockEnd(text: string, cue: RegExpExecArray): Span[] {
  const dashes = cue.index - "-----END PRI".length - (cue[1] ?? "").length;
  const lines = matchAt(LINES_BEFORE, text, dashes)?.[1];
  return lines ? [{ start: dashes - lines.length, end: cue.index + cue[0].length }] : [];
}

export const PRIVATE_KEY_RULES: Rule[] = [
  { anchors: "B", cue: `(?<=(-{4,5} ?B))EGIN ${LABEL}`, find: findBlock },
  { anchors: "I", cue: String.raw`(?<=-----END ([A-Z\d ]{0,30})PRI)VATE KEY-----`, find: findBlockEnd },
];
