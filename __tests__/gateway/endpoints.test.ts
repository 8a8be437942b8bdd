import { expect, test } from "@jest/globals";
import { endpoints, likelyBaseUrl, shownUrl } from "../../src/gateway/endpoints.js";

test.each([
  ["https://gw.test/api", "https://gw.test/api/v1/chat/completions"],
  ["https://gw.test/", "https://gw.test/v1/chat/completions"],
  ["https://gw.test/api/paas/v4/", "https://gw.test/api/paas/v4/chat/completions"],
  ["https://gw.test/v1beta/openai", "https://gw.test/v1beta/openai/chat/completions"],
  ["https://gw.test/vendor", "https://gw.test/vendor/v1/chat/completions"],
  ["https://gw.test/x/chat/completions?api-version=1", "https://gw.test/x/chat/completions?api-version=1"],
])("%s posts to %s", (base, chat) => {
  expect(endpoints(base).chat.href).toBe(chat);
  expect(endpoints(base).models.href).toBe(chat.replace("chat/completions", "models"));
});

test("a shown URL has no credentials or query", () => {
  expect(shownUrl(new URL("http://me:pw@gw.test:81/v1?key=k"))).toBe("http://gw.test:81/v1");
});

test.each([
  ["https://taotoken.net/console", "https://taotoken.net/api"],
  ["https://gw.test", "https://gw.test/api"],
  ["https://gw.test/dashboard", "https://gw.test"],
])("the likely base URL for %s is %s", (base, likely) => expect(likelyBaseUrl(base)).toBe(likely));
