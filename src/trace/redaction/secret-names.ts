// The names under which secrets are kept, and the values that are no secret even there.
import { REDACTED } from "./rule.js";

/**
 * A `password` may be any word or number. A number under a `token` is a count. A `key` is any of the names, such as
 * `CACHE_KEY` or `auth`, that only sometimes hold a secret, so its value must look random.
 */
export type SecretKind = "password" | "token" | "cookie" | "key";

const ENDINGS = "pass(?:word|wd|phrase|code)?|pwd|secret|token|key|auth(?:orization)?|cookie|credential";
export const CHINESE_ENDINGS = "密码|密碼|口令|密钥|秘钥|密鑰|私钥|令牌";

/** How every secret name ends, in any case. The scan is case-sensitive, and Node 20 has no inline flags. */
export const NAME_ENDING = `(?:(?:${ENDINGS.replace(/[a-z]/g, (c) => `[${c}${c.toUpperCase()}]`)})[sS]?|${CHINESE_ENDINGS})`;

const HAS_ENDING = new RegExp(`$(?<=${NAME_ENDING})`, "y");
const KINDS: [SecretKind | undefined, RegExp][] = [
  ["password", /(?:pass(?:word|wd|phrase|code)s?|pwd|secret|密码|密碼|口令)$/],
  ["password", /(?:^|_)(?:db|smtp|e?mail|ftp|ssh|redis|mysql|pg|mongo|rabbitmq|user|admin|root|auth|proxy)_?pass$/],
  // Cursors, and the tokens of tokenizers and parsers.
  [undefined, /(?:page|paging|pagination|next|continuation|cursor|sync|cancel|cancellation|idempotency)_?token$/],
  [undefined, /(?:^|_)(?:[be]os|pad|unk|sep|cls|mask|stop|start|end|first|last|prev|max|per|unexpected)_?token$/],
  [
    "token",
    /(?:token|authorization|credentials?|secrets|(?:api|access|auth|refresh)_?tokens|密钥|秘钥|密鑰|私钥|令牌)$/,
  ],
  ["token", /(?:api|access|secret|private|signing|encryption|master|license|account|subscription|app|auth)_?keys?$/],
  ["cookie", /cookies?$/],
  [undefined, /(?:public|pub|primary|foreign|cache|sort|partition|idempotency|object|row|s3|storage)_?key$/],
  ["key", /(?:._key|(?:^|_)(?:auth|pass))$/],
];
const MAX_NAME_LENGTH = 64;

export function secretKind(name: string): SecretKind | undefined {
  HAS_ENDING.lastIndex = name.length;
  if (!HAS_ENDING.test(name)) return undefined;
  const words = name
    .slice(-MAX_NAME_LENGTH)
    .replace(/(?<=[a-z\d])(?=[A-Z])|[-. ]/g, "_")
    .toLowerCase();
  return KINDS.find(([, pattern]) => pattern.test(words))?.[0];
}

const VARIABLE = String.raw`\$\{[^}]*\}+|\$\(.*|\$[A-Z_][A-Z\d_]*|\$[a-z_][A-Za-z_]*|%\w+%|%s|\{\{.*|#?\{[\w.]*\}|<[\w -]+>`;
const STAND_IN = new RegExp(
  String.raw`^(?:(?:Bearer|Basic|[Tt]oken) ?)?(?:${VARIABLE}|[*.…•\s]*|\[omitted\]|sk-\.{3}|your[\w-]*(?:key|token|here))$`,
);
const VARIABLE_NAME = /^[A-Z][A-Z\d]*(?:_[A-Z\d]+)*_(?:KEY|TOKEN|SECRET|PASSWORD)$/;
const FETCH_MODE = /^(?:include|omit|same-origin|use-credentials)$/;
const MAX_STAND_IN_LENGTH = 200;

/** Whether a literal value under a name of this kind is to be hidden. */
export function isSecretValue(value: string, kind: SecretKind): boolean {
  if (kind === "key") return /^[\w+/=.:-]{16}/.test(value) && /\d[A-Za-z]{1,8}\d/.test(value) && !/\s/.test(value);
  if (value.length > MAX_STAND_IN_LENGTH) return true;
  // What a parser or a model calls a token is often a sign or a syllable.
  if (kind === "token" && value.length < 3) return false;
  if (kind === "cookie" && !/[=\d]/.test(value)) return false;
  return !(value === REDACTED || STAND_IN.test(value) || VARIABLE_NAME.test(value) || FETCH_MODE.test(value));
}

/** Whether a number under a name of this kind is a secret, such as a PIN, rather than a count. */
export function isSecretNumber(digits: string, kind: SecretKind): boolean {
  return kind !== "key" && digits.length >= (kind === "password" ? 4 : 10);
}
