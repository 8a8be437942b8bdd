// Keys and tokens that their form gives away, wherever they stand.
import { type Rule, tailOf, WORD_START } from "./rule.js";

/** Tells a key from hyphenated words: a long unbroken run, digits among letters, or capitals inside a word. */
const RANDOM = String.raw`(?=[\w-]{0,40}?(?:[A-Za-z\d]{20}|\d[A-Za-z]+\d|\d{5}|[a-z]{3}\d{3}|[a-z\d][A-Z]{2}))`;

/** The anchor, the key up to and including it, and the rest of the key. */
const SHAPES: [anchor: string, head: RegExp, rest: RegExp | string][] = [
  // OpenAI, Anthropic, DeepSeek, Moonshot, DashScope, OpenRouter and most gateways.
  ["-", /sk-/, String.raw`${RANDOM}[\w-]{16}[\w-]*`],
  // GitLab, Slack, xAI, Perplexity, NVIDIA, Tavily, Cerebras, Google OAuth, PyPI.
  ["-", /(?:gl(?:pat|dt|rt|ptt)|xox[abeoprs]|xapp|xai|pplx|nvapi|tvly|csk|GOCSPX)-/, `${RANDOM}[\\w-]{16}[\\w-]*`],
  ["-", /pypi-/, /AgE[\w-]{40}[\w-]*/],
  // GitHub, Groq, Hugging Face, npm, Replicate, Stripe, LangSmith, Pinecone, DigitalOcean, Shopify.
  ["_", /(?:gh[pousr]|gsk|hf|npm|r8|whsec|dop_v1|shpat)_/, /(?=[a-z]{0,30}[A-Z\d]|[a-z]{30})[A-Za-z\d]{24}\w*/],
  ["_", /(?:github_pat|[sr]k_(?:live|test)|lsv2_(?:pt|sk)|ls_|pcsk)_/, String.raw`${RANDOM}\w{16}\w*`],
  // AWS, Google, Alibaba Cloud, Tencent Cloud.
  ["I", /A[KS]I/, /A[A-Z\d]{16}(?![A-Za-z\d])/],
  ["I", /AI/, /za[\w-]{30}[\w-]*/],
  ["I", /LTAI/, /[A-Za-z\d]{12,26}(?![A-Za-z\d])/],
  ["I", /AKI/, /D[A-Za-z\d]{28}[\w-]*/],
  // Google access tokens, SendGrid, Zhipu.
  [".", /ya29\./, /[\w-]{20}[\w.-]*/],
  [".", /SG\./, /[\w-]{16,32}\.[\w-]{16}[\w-]*/],
  [".", /[\da-f]{32}\./, /(?=[a-z]{0,15}[A-Z\d])[A-Za-z\d]{16}(?![A-Za-z\d])/],
  // JSON Web Tokens, signed or encrypted.
  ["J", /(?<![_-])eyJ/, /[\w-]{8}[\w-]*\.[\w-]*\.[\w-]*(?:\.[\w-]+\.[\w-]+)?/],
];

const shapeRules = SHAPES.map(
  ([anchors, head, rest]): Rule => ({
    anchors,
    cue: `(?<=${WORD_START}(${head.source}))${typeof rest === "string" ? rest : rest.source}`,
    find: (_, cue) => [tailOf(cue, cue[1] + cue[0])],
  }),
);

const bearer: Rule = {
  anchors: "B",
  cue: String.raw`earer(?: |%20)((?=[\w.~+/-]{0,40}?(?:\d[A-Za-z]|\d{3})|[A-Za-z]{24})[\w.~+/-]{7}[\w.~+/-]*[\w=]=?)`,
  find: (_, cue) => [tailOf(cue, cue[1] ?? "")],
};

const basic: Rule = {
  anchors: "B",
  cue: String.raw`asic ((?:[A-Za-z\d+/]{4}){2,200}(?:[A-Za-z\d+/]{2}(?:==)?|[A-Za-z\d+/]{3}=?)?)(?![\w+/=])`,
  find: (_, cue) => (/^[!-~]+:[ -~]*$/.test(atob(cue[1] ?? "")) ? [tailOf(cue, cue[1] ?? "")] : []),
};

export const KEY_SHAPE_RULES: Rule[] = [...shapeRules, bearer, basic];
