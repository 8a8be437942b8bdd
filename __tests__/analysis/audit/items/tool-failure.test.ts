import { expect, test } from "@jest/globals";
import { hasFailed } from "../../../../src/analysis/audit/items/tool-failure.js";

test.each([
  "Error: no such card\nat pay",
  '{"error": "denied"}',
  '{"error": 404}',
  "错误：订单不存在",
  "【错误】余额不足\n请充值",
  "读取失败：没有权限\n详情见日志",
  "10 个失败",
  "未找到该订单",
])("%j is a failure", (output) => expect(hasFailed({ error: null, output })).toBe(true));

test.each([
  "本文介绍如何处理错误。\n第一节",
  "错误处理指南\n第一节",
  "如何处理 TypeError：\n先看堆栈",
  "检查完成，没有错误",
  "测试通过，0 个失败",
  "未找到相关结果",
  "No results",
  '{"error":0,"data":1}',
  '{"failed": 0, "passed": 5}',
  '{"error": {}}',
])("%j is none", (output) => expect(hasFailed({ error: null, output })).toBe(false));
