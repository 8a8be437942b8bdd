import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { cli } from "../support/cli.js";
import { scratch } from "../support/scratch.js";

test("the demo answers why PostgreSQL and flips it, and its commands work afterwards with no key", async () => {
  const cwd = scratch();
  const trace = "logs/demo_trace.jsonl";
  expect((await cli(["demo"], { cwd })).stdout).toMatch(
    /Cause +\(tested\).*one transaction.*After +0 of 10.*Use MongoDB/s,
  );
  expect((await cli(["explain", trace], { cwd })).stdout).toMatch(/Cause +\(tested for "PostgreSQL"\)/);

  const { code, stdout, stderr } = await cli(["why", trace, "--step", "5", "--json"], { cwd });
  expect([code, stderr]).toEqual([0, expect.stringMatching(/^At most \d+ samples of scripted-thorough/)]);
  expect(JSON.parse(stdout)).toMatchObject({
    verdict: "cause",
    causes: [{ text: expect.stringContaining("payments.md"), pieces: [{ step: 2, supplies: "path" }] }],
  });

  writeFileSync(join(cwd, "result.txt"), "\ufeffNo requirements.\r\n");
  const flipped = await cli(["whatif", trace, "--result", "6=@result.txt", "--samples", "4", "--json"], { cwd });
  expect(JSON.parse(flipped.stdout)).toMatchObject({ changed: true, samples: 8 });
  expect(await cli(["whatif", trace, "--replace", "x"], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--with"),
  });
});
