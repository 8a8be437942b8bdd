// Generated text for the redactor: with a planted secret, with none, and odd.
import fc from "fast-check";

const one = (...values) => fc.constantFrom(...values);
const of = (alphabet, minLength, maxLength) => fc.string({ unit: one(...alphabet), minLength, maxLength, size: "max" });
const ALNUM = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

/** Both stand in every planted secret, one near each end, and nowhere else. */
export const MARKS = ["q7Zx4", "9Wk2j"];
const secretOf = (alphabet, least = 0) =>
  fc
    .tuple(
      of(alphabet, 0, 2),
      fc.oneof({ weight: 9, arbitrary: of(alphabet, least, least + 12) }, of(alphabet, 150, 230)),
    )
    .map(([head, middle]) => `${head}${MARKS[0]}${middle}${MARKS[1]}`);
const token = secretOf(ALNUM, 26);
/** As password generators make them. One that begins with a sign such as `$` or `{` reads as code. */
const password = fc.tuple(of(ALNUM, 1, 2), secretOf(`${ALNUM}!@%^*-_+=/~$#?`)).map((parts) => parts.join(""));
const inUrl = password.map(encodeURIComponent).filter(({ length }) => length < 250);
const quoted = secretOf(`${ALNUM}!@#%^&*()-_+=[]{};:,.<>/?|~ 密，é`).filter((text) => !/^[)\]{};,:+. ]/.test(text));

const name = one(
  ...["password", "Password", "passwd", "db_password", "dbPassword", "client_secret", "secret", "api_key", "apiKey"],
  ...["api-key", "access_token", "accessToken", "token", "spring.datasource.password", "aws_secret_access_key"],
);
const envName = one("DB_PASSWORD", "PGPASSWORD", "JWT_SECRET", "OPENAI_API_KEY", "GITHUB_TOKEN", "SMTP_PASS");
const chineseName = one("密码", "数据库密码", "密碼", "口令", "密钥", "API密钥", "访问令牌");
const prefix = one("sk-", "sk-proj-", "sk-ant-api03-", "ghp_", "glpat-", "xoxb-", "sk_live_", "hf_", "gsk_", "AIza");
const key = fc.tuple(prefix, token).map((parts) => parts.join(""));

/** A template whose gaps are arbitraries. It is named by its text, so that a failure says which form it was. */
const form = (parts, ...gaps) =>
  fc.tuple(...gaps).map((values) => ({ form: parts.join("…"), text: String.raw({ raw: parts }, ...values) }));

const line = fc.oneof(
  form`${one("", "export ", "set ", "ENV ", "  - ")}${envName}=${password}`,
  form`${envName}=a${secretOf(`${ALNUM}&;,:.()[]<>|密`)}`,
  form`${one("password", "  db_password")}: ${password}${one(",", ";", "&", ":", ".", ")", "|")}${password}`,
  form`${envName}=${one("密码", "é", "！", "#", "(")}${password}`,
  form`${one("", "export ", "$env:")}${envName}${one("=", " = ")}"${quoted}"${one("", " # note")}`,
  form`${envName}='${quoted}'`,
  form`docker run -e ${envName}=${token} app`,
  form`${one("", "  ", "- ", "\t")}${name}${one(": ", ":  ", ":\t", " = ", "=", " : ")}${password}${one("", " # note")}`,
  form`  ${name}: ${one("|", ">-")}\n    ${password}`,
  form`${one("", "const ", "self.", "  ")}${name}${one(": ", " = ", " := ", "=")}"${quoted}"${one("", ";", ",")}`,
  form`{"user": "a", "${fc.oneof(name, chineseName)}"${one(":", ": ", " : ", ":\n  ")}"${quoted}"}`,
  form`{'${name}': '${quoted}', 'n': 1}`,
  form`- name: ${envName}\n  value: ${token}`,
  form`<${name}>${password}</password>`,
  form`${one("Authorization", "authorization", "Proxy-Authorization")}: ${one("Bearer", "bearer", "Token")} ${token}`,
  form`${one("X-Api-Key", "x-goog-api-key", "PRIVATE-TOKEN", "X-Auth-Token")}: ${token}`,
  form`${one("Cookie", "Set-Cookie")}: theme=dark; sid=${token}; Path=/`,
  form`${one("postgres", "mongodb+srv", "https", "amqp")}://${one("app", "", "a.b", "a%40b")}:${inUrl}@db.test:5432/x`,
  form`https://a.test/v1?${one("", "page=2&")}${one("key", "api_key", "access_token", "sig")}=${token}${one("", "&x=1")}`,
  form`curl ${one("", "-sS ", "-X POST \\\n  ")}${one("-u ", "--user ", "--user=", "-u")}bob:${inUrl} https://a.test`,
  form`curl -H ${one('"', "'")}Authorization: Bearer ${token}" https://a.test`,
  form`${one("mysql", "mysqldump")} -u root -p${token} shop`,
  form`login --${one("password", "api-key", "token")}${one(" ", "=")}${password} --verbose`,
  form`Server=db;${one("Password", "Pwd")}=${token};Database=shop`,
  form`${one("", "我的")}${chineseName}${one("：", ":", ": ", "=", "＝", "：　", "是", "为", "是：", "　：")}${token}${one("", "，请保密", "。", "然后登录")}`,
  form`账号 admin ${one("密码", "密码 ")}${token}`,
  form`  ${name}${one(":", " =")}\n    "${token}",`,
  form`${name}${one("：", "＝", "： ", ":\u00a0", "：　")}${token}`,
  form`${chineseName}：${one("“", "「", "‘", "＂", "【", "『", "`")}${token}${one("”", "")}`,
  form`${one("", "key ", "密钥", "（", "“", "\u200b", "\ud83d", "=")}${key}${one("", "。", "）", ".", "\udc00")}`,
  form`-----BEGIN ${one("", "RSA ", "OPENSSH ")}PRIVATE KEY-----\n${token}\n${token}${one("", "\n-----END PRIVATE KEY-----")}`,
);

const prose = fc
  .oneof(
    form`The ${one("password", "token", "secret", "API key")} ${one("is required", "has expired", "was reset", "is wrong")}.`,
    form`${one("请输入", "忘记", "重置")}${chineseName}${one("。", "：", "，谢谢", "：不能为空", "是必填项", " 已更新", "　")}`,
    form`order ${fc.uuid()} at ${fc.date({ noInvalidDate: true }).map((date) => date.toISOString())}`,
    form`commit ${of("0123456789abcdef", 40, 40)} by call_${of(ALNUM, 24, 24)}`,
    form`{"max_tokens": ${fc.nat()}, "token": ${fc.nat(99_999)}, "next_page_token": "${of(ALNUM, 8, 40)}"}`,
    form`const ${one("token", "apiKey", "password")} = ${one("await load()", "process.env.KEY", "config.value", "null")};`,
    form`  ${name}${one(": ", "?: ")}${one("string", "str", "$SECRET", "{{ vault }}", "null", '""')}`,
    form`${one("PORT", "HOST", "LOG_LEVEL", "MAX_TOKENS", "CACHE_DIR")}=${of(ALNUM, 1, 20)}`,
    form`https://a.test:8080/${of("abcxyz019/", 0, 20)}?page=${fc.nat()}&q=a%20b#top`,
    form`${fc.lorem({ mode: "sentences" })}`,
    form`${of("的一是为不了人我在有他这中大来上，。：；！？（）“”０１ＡＢ　", 0, 40)}`,
  )
  .map(({ text }) => text);

const inJson = (text) => JSON.stringify({ text });
const escaping = (pattern) => (text) =>
  inJson(text).replace(pattern, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
/** How text is carried, up to twice over. Python, Go and Gson each escape more than JSON asks. */
const CARRIERS = {
  plain: String,
  crlf: (text) => text.replaceAll("\n", "\r\n"),
  json: inJson,
  python: escaping(/[^ -~]/g),
  gson: escaping(/[<>&=']/g),
  php: (text) => inJson(text).replaceAll("/", "\\/"),
};
const carriers = fc.tuple(one(...Object.keys(CARRIERS)), one("plain", "plain", "json"));
const around = fc.array(prose, { maxLength: 2 });
const carried = (lines, by) => by.reduce((text, carrier) => CARRIERS[carrier](text), lines.join("\n"));

/** A secret of a documented kind on a line of its own, among ordinary lines. */
export const planted = fc.tuple(around, line, around, carriers).map(([before, { form, text }, after, by]) => ({
  form,
  by,
  line: text,
  text: carried([...before, text, ...after], by),
}));

export const ordinary = fc.tuple(fc.array(prose, { maxLength: 5 }), carriers).map(([lines, by]) => carried(lines, by));

/** What the rules look for, and what may trip them. */
export const FRAGMENTS = [
  ...[
    "password",
    "token",
    "Cookie",
    "a_key",
    "密码",
    "\\u5bc6\\u7801",
    "name",
    "value",
    "Bearer ",
    "Basic ",
    "curl ",
    "mysql ",
  ],
  ...[
    "=",
    ":",
    ": ",
    "：",
    "＝",
    "是",
    '"',
    "'",
    '"""',
    "`",
    "“",
    "”",
    "\\",
    '\\"',
    "\\n",
    "\\u",
    "\\u003d",
    "\n",
    "\r",
    " ",
    "　",
  ],
  ...[
    ",",
    ";",
    "&",
    "[",
    "]",
    "{",
    "}",
    "<",
    ">",
    "</",
    "|",
    "-",
    "--",
    "-u ",
    "-p",
    "_",
    ".",
    "://",
    "@",
    "/",
    "$",
    "%",
  ],
  ...["a", "a1", "1234", "Ab1".repeat(14), "a".repeat(170), "sk-", "eyJ", "[redacted]", "\ud83d", "\udc00", "😀", "\0"],
  ...["-----BEGIN PRIVATE KEY-----", "-----END PRIVATE KEY-----", "data:image/png", ";base64,"],
];

export const odd = fc
  .array(
    fc.oneof(
      { weight: 12, arbitrary: one(...FRAGMENTS) },
      line.map(({ text }) => text),
      fc.string({ unit: "binary", maxLength: 3 }),
    ),
    {
      maxLength: 24,
      size: "max",
    },
  )
  .map((parts) => parts.join(""));
