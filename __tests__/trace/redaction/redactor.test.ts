import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { createRedactor, REDACTED } from "../../../src/trace/redaction/redactor.js";

const { text: redact } = createRedactor();
const SEEDED = { seed: 7, numRuns: 500 };
// Keys are assembled here so that no secret scanner takes this file for a leak.
const body = (length: number) => "Zq81mXw0Lp3Tn6Vb9Rc2Yd5Hf8Jk1As4".repeat(4).slice(0, length);
const KEYS = [
  ...["sk-", "sk-proj-", "sk-ant-api03-", "ghp_", "github_pat_", "glpat-", "xoxb-", "sk_live_", "gsk_", "xai-", "hf_"],
  ...["npm_", "lsv2_pt_", "AIza", "AKID", "ya29."],
]
  .map((prefix) => prefix + body(36))
  .concat(`AKIA${body(16).toUpperCase()}`, `LTAI${body(20)}`, `${"0a1b".repeat(8)}.${body(16)}`)
  .concat(`eyJ${body(20)}.eyJ${body(30)}.${body(43)}`);

/** Each secret is marked «like this». */
const MARKED = [
  "DB_PASSWORD=«p@ss;w0rd&x=1»\nPORT=80",
  "export POSTGRES_PASSWORD=«postgres»",
  "SMTP_PASS=«(x9~Lk»",
  `OPENAI_KEY=«${body(24)}»`,
  "db:\n  password: «swordfish»\n  user: app",
  "password: «correct horse battery»\nuser: app",
  "password: |\n  «line one\n  line two»\nuser: app",
  "password = «hunter2»",
  'secret = "«+Ab1/x=»"',
  'secret = "«\\"quoted»"',
  "密码：“«芝麻开门»”",
  "password: «aB3(x9!k»",
  'api_key = "«abc def»" # note',
  'password: str = "«hunter»"',
  "'password' => '«hunter»',",
  'config["token"] = "«abc»"',
  '{"user":"a","password":"«a\\"b\\\\»","n":1}',
  '{"api_keys": ["«first»", "«second»"], "n": ["x"]}',
  '{"name": "DB_PASSWORD", "value": "«hunter»"}',
  "- name: API_TOKEN\n  value: «abc123»",
  '{"accessToken": "«cut off her»',
  "Authorization: Bearer «abcdef»\nAccept: */*",
  "authorization: Basic «dXNlcjpwYXNz»",
  "sent Basic «dXNlcjpwYXNz» and Bearer «abc123def456».",
  'curl -H "X-Api-Key: «abc123»" -u bob:«hunter» localhost',
  "Cookie: «sid=abc; theme=dark»\nHost: a",
  "login --password «hunter» --token=«abc123» --verbose",
  "mysql -u root -p«hunter2» shop",
  "<db><password>«hunter»</password></db>",
  '<add key="ApiKey" value="«abc»"/>',
  "postgres://app:«p@ss/w0rd»@db:5432/shop",
  "redis://:«hunter»@cache",
  `https://a.test/v1?key=«${body(20)}»&page=2&access_token=«abc»&x=1`,
  "Server=db;Password=«hunter2»;Database=shop",
  "数据库密码：«abc123»，请保密",
  "我的密码是«Abc12345»然后登录",
  "密钥=«abc123»",
  "my password is «hunter2», thanks",
  "**Password:** «hunter2»",
  "账号 admin 密码 «hunter2x9»",
  "密码是：«abc123»。",
  "密码＝«abc123»",
  "密码：　『«芝麻开门»』",
  "DB_PASSWORD=«密码abc密码123»",
  "password: «a1;b=2»",
  "password:\t«hunter2»",
  "password: |\r\n  «line one\r\n  line two»\r\nuser: app",
  'const apiKey =\n    "«abc123»";',
  "curl -X POST \\\n  -ubob:«hunter» localhost",
];

describe("built-in rules", () => {
  test.each(KEYS)("hide %s wherever it stands", (key) => {
    const places = [
      ["", ""],
      ["a\n", "\nb"],
      ["a\\n", "\\nb"],
      ["密钥", "已过期"],
      ["q%3D", "&a"],
      ["\x1b[31m", " "],
    ];
    for (const [before, after] of places) expect(redact(before + key + after)).toBe(before + REDACTED + after);
  });

  test.each(MARKED)("hide just the secret in %j, also inside JSON strings", (marked) => {
    let [text, expected] = [marked.replace(/[«»]/g, ""), marked.replace(/«[^»]*»/g, REDACTED)];
    for (let depth = 0; depth < 3; depth++) {
      expect(redact(text)).toBe(expected);
      [text, expected] = [JSON.stringify({ text }), JSON.stringify({ text: expected })];
    }
  });

  test.each([
    "task-management-dashboard-settings and sk-learn-classification-pipeline",
    "550e8400-e29b-41d4-a716-446655440000 da39a3ee5e6b4b0d3255bfef95601890afd80709 call_Zq81mXw0Lp3Tn6Vb9Rc2Yd5H",
    '{"max_tokens": 4096, "token": 512, "total_tokens": "12", "next_page_token": "abc123", "password": null}',
    "the password: is required",
    "password: must be longer",
    "Unexpected token: identifier",
    "const token = await getToken();",
    "const apiKey = process.env['OPENAI_API_KEY'];",
    "token = readEnv('A_TOKEN')",
    "interface Login {\n  password: string\n  token?: Token;\n}",
    "connect(password=password, api_key=key)",
    'api_key_env = "TAOTOKEN_API_KEY"',
    // biome-ignore lint/suspicious/noTemplateCurlyInString: a shell variable
    'PASSWORD=${DB_PASSWORD} url="postgres://app:${PW}@db" Authorization: Bearer $TOKEN',
    'input("Password: ") or {"label":"Password:","next":"x"}',
    '{"password": {"type": "string"}}',
    "PWD=/home/app",
    "密码 8-20 位，密码 sha256 加密",
    'def load() -> PrivateKey:\n    """Reads it."""',
    "usage: login --token TOKEN --secret NAME=VALUE",
    "http://localhost:8080/users/a@b.test",
    "Basic economy and Bearer tokens",
    "密码：不能为空，密码是必填项",
    'pem.startsWith("-----BEGIN PRIVATE KEY-----") && pem.endsWith("-----END PRIVATE KEY-----")',
  ])("leave %j alone, also inside a JSON string", (text) => {
    expect(redact(text)).toBe(text);
    expect(redact(JSON.stringify({ text }))).toBe(JSON.stringify({ text }));
  });

  test("hide a private key that is whole, cut at either end, or escaped", () => {
    const [begin, end] = ["BEGIN", "END"].map((word) => `-----${word} RSA PRIVATE KEY-----`);
    const lines = `${body(64)}\n${body(64)}\nAb1=`;
    for (const key of [`${begin}\n${lines}\n${end}`, `${begin}\n${lines}`, `${lines}\n${end}`]) {
      expect(redact(`a b\n${key}\nthe end`)).toBe(`a b\n${REDACTED}\nthe end`);
      expect(redact(JSON.stringify({ pem: key, n: 1 }))).toBe(JSON.stringify({ pem: REDACTED, n: 1 }));
    }
  });

  test("read names and signs that Python or Gson wrote as escapes", () => {
    expect(redact(String.raw`{"\u5bc6\u7801": 123456}`)).toBe(String.raw`{"\u5bc6\u7801": "[redacted]"}`);
    expect(redact(String.raw`"\u5bc6\u7801\uff1aabc123\uff0c"`)).toBe(String.raw`"\u5bc6\u7801\uff1a[redacted]\uff0c"`);
    expect(redact(String.raw`"DB_PASSWORD\u003dab\u00261"`)).toBe(String.raw`"DB_PASSWORD\u003d[redacted]"`);
  });

  test("take a word too long for a variable as the secret, and so read it once", () => {
    expect(redact(`x token是${"a".repeat(170)}`.repeat(2))).toBe("x token是[redacted] token是[redacted]");
  });

  test("turn a numeric password into a JSON string", () => {
    expect(redact('{"password": 123456}')).toBe('{"password": "[redacted]"}');
  });

  test("get through megabytes of hostile text without giving up on it", () => {
    for (const unit of [
      "sk-",
      "token=",
      'token:"',
      "a://b:",
      "-eyJ",
      "<token>",
      "--token ",
      "-----BEGIN PRIVATE KEY-----",
    ]) {
      expect(redact(`start ${unit.repeat(200_000 / unit.length)}`)).toMatch(/^start /);
    }
    expect(redact(`a sk-${"Ab1".repeat(7e6)} b`)).toBe(`a ${REDACTED} b`);
    expect(redact(`a token="${"Ab1".repeat(7e6)}" b`)).toBe(`a token="${REDACTED}" b`);
  });
});

describe("the user's additions", () => {
  test("a configured key is hidden as typed, in a URL and in JSON", () => {
    const key = 'a+b/c"d 12345';
    const { text } = createRedactor({ secrets: [` ${key}\n`] });
    expect(text(`x${key} ${encodeURIComponent(key)} ${JSON.stringify(key)}`)).toBe(
      'x[redacted] [redacted] "[redacted]"',
    );
  });

  test("a dummy key shreds nothing", () => {
    const prose = "ollama found an EMPTY box: x, not-needed";
    expect(createRedactor({ secrets: ["ollama", "EMPTY", "x", "", "not-needed"] }).text(prose)).toBe(prose);
  });

  test("a pattern hides every match, and JSON survives a greedy one", () => {
    const { text } = createRedactor({ patterns: [/ACME-[^,]+/, /1\d{10}/y] });
    expect(text('{"a":"ACME-1","phone":13800138000}')).toBe('{"a":"[redacted]","phone":"[redacted]"}');
  });

  test("a function's result is used, and its failure hides everything", () => {
    expect(createRedactor({ redact: (text) => text.replace("Ann", "A.") }).text("Hi Ann")).toBe("Hi A.");
    for (const broken of [() => JSON.parse("{"), () => undefined, () => Promise.reject(new Error("late"))]) {
      expect(createRedactor({ redact: broken as never }).text("Hi Ann")).toBe(REDACTED);
    }
  });
});

describe("any text", () => {
  const pieces = ["password", "token", "Cookie", "密码", "=", ": ", '"', "'", "\\", "\n", " ", ",", "a1", "1234", "["];
  const piece = fc.constantFrom(...pieces, "://u:", "@h", "--", "Bearer ", "}", REDACTED, ...KEYS.slice(0, 2));
  const soup = fc.array(piece, { maxLength: 14, size: "max" }).map((parts) => parts.join(""));
  const { text } = createRedactor({ patterns: [/a1.../, /act/] });

  test("is unchanged by a second pass", () => {
    fc.assert(
      fc.property(soup, (input) => text(text(input)) === text(input)),
      SEEDED,
    );
  });

  test("stays JSON if it was", () => {
    const data = fc.dictionary(
      soup,
      fc.oneof(
        soup,
        fc.integer(),
        fc.array(soup),
        soup.map((s) => JSON.stringify({ s })),
      ),
    );
    fc.assert(
      fc.property(data, (value) => typeof JSON.parse(text(JSON.stringify(value))) === "object"),
      SEEDED,
    );
  });

  test("loses a key that stands as a word in it", () => {
    const hides = (a: string, key: string, b: string) => !redact(`${a} ${key} ${b}`).includes("LAST");
    fc.assert(
      fc.property(
        soup,
        fc.constantFrom(...KEYS).map((key) => `${key.slice(0, -4)}LAST`),
        soup,
        hides,
      ),
      SEEDED,
    );
  });
});
