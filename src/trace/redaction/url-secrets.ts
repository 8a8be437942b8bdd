import { type Rule, tailOf } from "./rule.js";
import { isSecretValue } from "./secret-names.js";

const PART = String.raw`[^\s"'\\<>]`;

const CUES: [anchors: string, cue: string][] = [
  // A password may hold an unescaped @ or /, which a port followed by a path must not be taken for.
  [
    ":",
    String.raw`(?:\\{0,8}/){2}[^\s"'\\<>/:[]{0,128}:(?!\d{1,5}[/?#,]|\$\{)(${PART}{1,256}?)(?=@(?![^\s"'/?,@]{0,128}@|[\w/+-]{0,64}\w@)[\w[$/])`,
  ],
  // A token in place of the user name.
  [":", String.raw`//([A-Za-z\d_-]{32,256})(?=@)`],
  // Names that mean a secret in a query only.
  [
    "=",
    String.raw`(?<=[?&;](?:key|sig|code|jwt|[Ss]ession_?[Ii]d|(?:X-\w{3,4}-)?[Ss]ignature)=)(?=[A-Za-z_-]{0,40}[\d%])([\w%+/=.~-]{16}[\w%+/=.~-]*)`,
  ],
  [
    "-",
    String.raw`(?<=\s-)(?:u ?|-user[ =])(?<=curl (?:[^\n]|(?<=\\\r?)\n){1,600})\\?["']?[\w.@-]{1,64}:(${PART}{1,256})`,
  ],
  ["-", String.raw`(?<=\s-)p(?<=mysql\w{0,8} [^\n]{1,200})\\?["']?(${PART}{1,256})`],
  // Slack, Discord, Feishu and Telegram put the secret in the path.
  [
    ".",
    String.raw`(?<=slack\.|discord\.|feishu\.|telegram\.)(?:com/services/|com/api/webhooks/|cn/open-apis/bot/v2/hook/|org/bot)([\w/:-]{24,256})`,
  ],
];

/** Secrets in URLs, and in the command lines that take a login. */
export const URL_RULES: Rule[] = CUES.map(([anchors, cue]) => ({
  anchors,
  cue,
  find: (_, match) => (isSecretValue(match[1] ?? "", "password") ? [tailOf(match, match[1] ?? "")] : []),
}));
