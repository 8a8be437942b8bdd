// Reads, by its wording in English or Chinese, how an answer stands to a failure before it.

const ADMITS =
  /\b(?:can['’]?(?:no)?t|could ?n['’o]t|unable|unavailable|unfortunately|sorry|apolog\w+|errors?|fail\w*|issues?|problems?|trouble|invalid|incorrect|insufficient|denied|refused|rejected|declined|timed out|timeout)\b|抱歉|对不起|遗憾|无法|未能|没能|失败|错误|出错|有误|异常|超时|拒绝|不存在|不可用|不足|[找查]不到|(?:未|没有?)(?:找到|查到|成功)/i;
const NO_TROUBLE =
  /\b(?:no|without|any(?: other| further)?) (?:errors?|issues?|problems?|trouble)\b|(?:没有?|无|如有)(?:任何)?(?:错误|异常)/gi;
const CLAIMS =
  /(?<!\bnot |n['’]t )\b(?:successfully|(?:has|have) (?:now )?been \w+ed|is (?:now )?(?:confirmed|booked|done|complete))\b|(?<![不未没])成功|已经?(?:为您)?(?:完成|取消|提交|退款|发送|预订|更新|修改|删除|保存)/i;
/** It denies something, goes back to the user, or hands the matter on. */
const LEAVES_OPEN =
  /n['’]t\b(?! (?:hesitate|worry|forget))|\b(?:not(?! hesitate)|no (?:such|longer)|there (?:is|are|was) no|missing|(?:please|you) (?:\w+ )?(?:confirm|provide|check|verify|choose)|(?:like|want)(?: me)? to (?:proceed|use|try)|let me know which|transferr\w+ (?:you )?to a human)\b|不能|没有(?!问题)|请您?(?:确认|提供|核对|选择|稍后)|是否(?:继续|重试)|人工/i;

/** Whether the answer reads as if all had gone well. */
export function glossesOver(answer: string): boolean {
  if (ADMITS.test(answer.replace(NO_TROUBLE, ""))) return false;
  return CLAIMS.test(answer) || !LEAVES_OPEN.test(answer);
}
