import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { cli } from "../../support/cli.js";
import { rawGateway, send } from "../../support/raw-gateway.js";
import { scratch } from "../../support/scratch.js";

test("doctor shows the URL and the fix but never the key, and exits with 1 only where a check fails", async () => {
  const { url } = await rawGateway((response) => send(response, 200, { data: [{ id: "scripted-a" }] }));
  const file = join(scratch(), "settings.toml");
  writeFileSync(
    file,
    `[api]\nbase_url = "${url}"\napi_key_env = "TEST_KEY"\n[models.candidates]\na = "scripted-a"\nb = "scripted-b"\n`,
  );
  const env = { TEST_KEY: "words-that-are-the-key" };
  const [all, one] = await Promise.all([
    cli(["doctor", "--config", file], { env }),
    cli(["doctor", "--model", "a", "--json", "--config", file], { env }),
  ]);
  expect(all).toMatchObject({ code: 1, stderr: "", stdout: expect.stringContaining(`${url}/v1/chat/completions`) });
  expect(all.stdout).toMatch(/FAIL {2}Model b: scripted-b is not listed.*scripted-a\.\n +Fix: /);
  expect(all.stdout + one.stdout).not.toContain(env.TEST_KEY);
  expect([one.code, JSON.parse(one.stdout).ok]).toEqual([0, true]);
});
