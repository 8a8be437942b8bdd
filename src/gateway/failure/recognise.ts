import type { FailureCode } from "./failure.js";

// Words outrank the status: relays report a missing model as 503 and an empty balance as 200, 403 or 429.
const BY_WORDS: [FailureCode, RegExp][] = [
  ["oauth_required", /invalid_grant|invalid_client|unsupported_grant_type|oauth.{0,30}(?:token|required|fail)/i],
  [
    "no_balance",
    /insufficient[_ ](?:\w+[_ ])?(?:quota|balance|credits?|funds)|no balance|(?:balance|credits?|quota) (?:is |are )?(?:too low|insufficient|not enough)|out of credits|more credits|arrearage|余额不足|额度不足|额度已用[尽完]|欠费/i,
  ],
  ["rate_limit", /rate.?limit|too many requests|tokens per min|请求过于频繁|限流/i],
  [
    "context_overflow",
    /context[_ ](?:length|window|size)|maximum context|(?:prompt|input) is too long|input (?:token count|length).{0,40}(?:exceeds|should be)|exceeded model token limit|上下文.{0,10}(?:超|过长)|超.{0,10}上下文/i,
  ],
  [
    "unknown_model",
    /model_not_found|(?:unknown|invalid|unsupported|no such)[_ ]model\b(?! (?:output|param))|\bmodel\b:? ?(?:\S{1,100} )?(?:is |was |does |has been )?(?:not (?:found|exists?)|decommissioned)|not a valid model|not_found_error model:|no available channel|no endpoints found for|可用渠道|模型.{0,60}不存在/i,
  ],
  [
    "key_rejected",
    /(?:invalid|incorrect)[_ ](?:x-)?(?:api[_ -]?key|token\b(?! (?:id|count|limit)))|api[_ ]key (?:is )?(?:not valid|invalid|expired)|authentication[_ ](?:error|fail)|无效的?令牌|令牌.{0,6}(?:无效|过期)/i,
  ],
  ["content_filtered", /content[_ ](?:filter|policy|management policy|exists risk)|data_?inspection_?failed|敏感内容/i],
  ["malformed_tool_call", /tool_use_failed/i],
];

const BY_STATUS: Record<number, FailureCode> = {
  401: "key_rejected",
  402: "no_balance",
  403: "forbidden",
  404: "wrong_base_url",
  405: "wrong_base_url",
  407: "proxy_refused",
  408: "server_error",
  413: "context_overflow",
  429: "rate_limit",
  501: "wrong_base_url",
};

/** The kind of failure that a status and the words of an error stand for. */
export function recognise(status: number, signs: string): FailureCode {
  const byWords = BY_WORDS.find(([, words]) => words.test(signs))?.[0];
  if (byWords) return byWords;
  const isOverloaded = status < 300 && /overloaded|server_error|unavailable/i.test(signs);
  return BY_STATUS[status] ?? (status >= 500 || isOverloaded ? "server_error" : "request_rejected");
}
