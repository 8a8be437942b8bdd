import { expect, test } from "@jest/globals";
import { isSameModel } from "../../../../src/analysis/audit/items/model.js";

test.each([
  ["gpt-4o", "gpt-4o-2024-08-06"],
  ["gpt-4", "gpt-4-0613"],
  ["openai/gpt-4o", "GPT-4o"],
  ["anthropic/claude-3.5-sonnet", "us.anthropic.claude-3-5-sonnet-20241022-v2:0"],
  ["mistral-large-latest", "mistral-large-2411"],
  ["gemini-2.0-flash", "models/gemini-2.0-flash-001"],
  ["doubao-seed-1.6", "doubao-seed-1-6-250615"],
  ["llama3", "llama3:latest"],
])("%s may be served as %s", (asked, served) => expect(isSameModel(asked, served)).toBe(true));

test.each([
  ["gpt-4o", "gpt-4o-mini"],
  ["gpt-4o", "gpt-4o-mini-2024-07-18"],
  ["gpt-4o-2024-08-06", "gpt-4o-2024-05-13"],
  ["claude-sonnet-4", "claude-sonnet-4-5-20250929"],
  ["qwen3:32b", "qwen3:8b"],
  ["glm-4", "glm-4.5"],
])("%s may not be served as %s", (asked, served) => expect(isSameModel(asked, served)).toBe(false));
