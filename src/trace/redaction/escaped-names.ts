// Python writes Chinese in JSON as \u escapes, and Go, Gson and .NET write signs such as = and & so.
import { CHINESE_ENDINGS } from "./secret-names.js";

/** Also in JSON inside a JSON string. */
export const UNICODE_ESCAPE = /\\{1,8}u[\da-fA-F]{4}/g;

const hex = (character: string): string =>
  character
    .charCodeAt(0)
    .toString(16)
    .replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
const CHINESE = CHINESE_ENDINGS.split("|").map((name) => [...name].map(hex).join(String.raw`\\{1,8}u`));
/** The last letters of the names of secrets, in short: a false alarm costs only a second scan. */
const NAME_END = `(?:[rwsdeoita][destnyhlgr]s?|[RWSEOTIA][DESTNYHL]S?|${CHINESE_ENDINGS})`;

/** What follows the backslash of an escape that may hide a secret's name, or a sign next to it. */
export const HIDING_ESCAPE = String.raw`u(?:${CHINESE.join("|")}|(?:00(?:2[27]|3[deDE]|[aA]0)|3000|[fF]{2}1[adAD])(?<=${NAME_END}[ :=]{0,3}\\{1,8}u....)|0026(?:key|sig|code|jwt|[Ss]ession|X-))`;
