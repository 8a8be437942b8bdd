import { beforeEach, expect, test } from "@jest/globals";
import { ask } from "../../../src/gateway/ask.js";
import { describeRoute, proxyFor } from "../../../src/gateway/http/proxy.js";
import { completion, rawGateway, send } from "../../support/raw-gateway.js";
import { setEnv } from "../../support/set-env.js";

const request = { messages: [{ role: "user", content: "hi" }] };
const P = "http://proxy.test:8080";

beforeEach(() => {
  for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) setEnv({ [name]: undefined });
});

test.each([
  ["https://gw.test", { HTTPS_PROXY: P }, "HTTPS_PROXY"],
  ["https://gw.test", { HTTPS_PROXY: P, https_proxy: "proxy.test:1" }, "https_proxy"],
  ["https://gw.test", { https_proxy: "", ALL_PROXY: "socks5h://proxy.test:1" }, "ALL_PROXY"],
  ["https://gw.test", { http_proxy: P }, undefined],
  ["http://gw.test", { HTTP_PROXY: P }, undefined],
  ["https://localhost", { HTTPS_PROXY: P }, undefined],
  ["https://[::1]", { HTTPS_PROXY: P }, undefined],
  ["https://a.gw.test", { HTTPS_PROXY: P, NO_PROXY: "x, .GW.test" }, undefined],
  ["https://notgw.test", { HTTPS_PROXY: P, NO_PROXY: "gw.test" }, "HTTPS_PROXY"],
  ["https://gw.test", { HTTPS_PROXY: P, NO_PROXY: "gw.test:8443" }, "HTTPS_PROXY"],
  ["https://192.0.2.7", { HTTPS_PROXY: P, no_proxy: "192.0.2.0/24" }, undefined],
  ["https://gw.test", { HTTPS_PROXY: P, no_proxy: "*" }, undefined],
])("%s with %j goes by %s", (url, env, variable) => expect(proxyFor(new URL(url), env)?.variable).toBe(variable));

test("a proxy that is set but not used is explained, and an unusable one refused", () => {
  expect(describeRoute(new URL("http://127.0.0.1"), { HTTPS_PROXY: P })).toMatch(
    /No proxy is in use: HTTPS_PROXY is set/,
  );
  expect(() => proxyFor(new URL("https://gw.test"), { HTTPS_PROXY: "ftp://x" })).toThrow(/HTTPS_PROXY is not the URL/);
});

test("a request goes through the proxy, with the proxy's login", async () => {
  const proxy = await rawGateway((response) => send(response, 200, completion({ content: "via proxy" })));
  setEnv({ http_proxy: proxy.url.replace("//", "//me:pw@") });
  expect((await ask({ ...proxy.model, base_url: "http://gw.invalid" }, request)).text).toBe("via proxy");
  expect(proxy.seen[0]).toMatchObject({
    url: "http://gw.invalid/v1/chat/completions",
    headers: { "proxy-authorization": `Basic ${btoa("me:pw")}` },
  });
});

test.each(["http", "socks5h"])("HTTPS_PROXY at a closed %s port is said to be in use and down", async (scheme) => {
  const proxy = await rawGateway(() => {});
  proxy.close();
  setEnv({ HTTPS_PROXY: proxy.url.replace("http://", `${scheme}://me:hunter2@`) });
  const error = await ask({ ...proxy.model, base_url: "https://gw.invalid" }, request).catch((thrown) => thrown);
  expect(error).toMatchObject({
    code: "proxy_down",
    message: expect.stringMatching(/HTTPS_PROXY\) is in use, and it is down/),
  });
  expect(error.message).not.toContain("hunter2");
});

test("a proxy that refuses the tunnel is named", async () => {
  const proxy = await rawGateway(() => {});
  proxy.server.on("connect", (_, socket) => socket.end("HTTP/1.1 403 Forbidden\r\ncontent-length: 0\r\n\r\n"));
  setEnv({ HTTPS_PROXY: proxy.url });
  await expect(ask({ ...proxy.model, base_url: "https://gw.invalid" }, request)).rejects.toMatchObject({
    code: "proxy_refused",
  });
});
