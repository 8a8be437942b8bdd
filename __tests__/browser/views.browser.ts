import { join } from "node:path";
import { beforeAll, expect, test } from "@jest/globals";
import { cli } from "../support/cli.js";
import { scratch } from "../support/scratch.js";
import { barriers, sees, texts, visit } from "./visit.js";

const CAUSE = "An order, its stock change and its ledger entry must commit in one transaction.";
const cwd = scratch();
const report = join(cwd, "logs/demo_report.html");
let id;
beforeAll(async () => {
  id = JSON.parse((await cli(["demo", "--json"], { cwd })).stdout).run.trace_id;
});
const RUNS = "a.run-line:not(.group)";

test("runs are grouped, searched, filtered and sorted, and the list is kept while one is open", async () => {
  const { page } = await visit(report);
  expect(await texts(page, ".group")).toEqual([expect.stringMatching(/choose between.*3 runs · 3 paths/s)]);
  await page.getByTitle("Sort by steps").click();
  await sees(page, ".heads", "Steps ↓");
  expect(await texts(page, `${RUNS} .c-steps`)).toEqual(["7", "5", "1"]);
  await page.getByLabel("Tool").selectOption("read_file");
  await sees(page, "output", "2 of 3 runs");
  await page.getByTitle("Sort by steps").focus();
  await page.keyboard.press("/");
  await page.keyboard.type("LEDGER entry");
  await sees(page, "output", "1 of 3 runs");
  await page.getByLabel("Group repeats").uncheck();
  await page.keyboard.press("j");
  await page.locator(`${RUNS}:focus`).press("Enter");
  await sees(page, "h1", id.slice(0, 8));
  await page.keyboard.press("Escape");
  await sees(page, "output", "1 of 3 runs");
});

test("a run opens on its task, answer and tested cause, with the sentence highlighted and the rates plotted", async () => {
  const { page } = await visit(report, { hash: `#run=${id}` });
  expect((await texts(page, ".cards")).join()).toMatch(
    /choose between.*Use PostgreSQL.*one transaction.*No step failed/s,
  );
  expect(await texts(page, ".context mark")).toEqual([CAUSE]);
  expect(await page.locator(".dot").evaluateAll((dots) => dots.map(({ style }) => style.left))).toEqual(["100%", "0%"]);
  expect(await page.locator(".message").count()).toBe(1);
  await page.getByRole("button", { name: "All 8 messages" }).click();
  await sees(page, ".message", "1 of 8");
  expect(await page.locator(".message").count()).toBe(8);
});

test("the copied whatif command runs, and flips the decision", async () => {
  const { page } = await visit(report, { hash: `#run=${id}&step=7` });
  await page.getByTitle("Copy the whatif command").click();
  await sees(page, "button", "Copied");
  const command = await page.evaluate(() => navigator.clipboard.readText());
  const [, ...args] = command.match(/'[^']*'|\S+/g).map((word) => word.replaceAll("'", ""));
  expect((await cli(args, { cwd: join(cwd, "logs") })).stdout).toMatch(/After +0 of 10/);
});

test("keys and the timeline move through the steps, and an argument leads to where it stood", async () => {
  const { page } = await visit(report, { hash: `#run=${id}` });
  await page.getByRole("img", { name: "Timeline" }).click({ position: { x: 0, y: 20 } });
  await sees(page, ".kind", "Step 1 · Decision");
  for (const key of ["End", "k", "ArrowUp"]) await page.keyboard.press(key);
  await sees(page, ".kind", "Step 5 · Decision");
  expect(await texts(page, ".chip")).toEqual([
    expect.stringMatching(/chosen:\s*read_file/),
    "list_directory",
    "search_files",
  ]);
  await sees(page, "h3", /Reason\s*stated/);
  await page.getByRole("link", { name: "from the result of step 2" }).click();
  await sees(page, "mark.target", /^requirements\/payments\.md$/);
  await page.reload();
  await sees(page, ".message:has(mark.target)", "step 2 · list_directory");
});

test("compare draws the paths by weight, and sets the chosen runs side by side from where they part", async () => {
  const { page } = await visit(report);
  await page.locator(".group").click();
  await sees(page, ".parting", "at turn 1");
  const widths = await page
    .locator(".graph path")
    .evaluateAll((paths) => paths.map((path) => path.getAttribute("stroke-width")));
  expect(new Set(widths).size).toBe(2);
  expect(await page.locator(".node.leaf").count()).toBe(3);
  const column = (await texts(page, ".aligned th")).findIndex((text) => text.includes("guesser"));
  await page.getByRole("checkbox").nth(column).uncheck();
  await sees(page, ".parting", "at turn 3");
  expect(await texts(page, ".aligned .call")).toEqual([expect.stringContaining("payments.md")]);
  await page.locator(".aligned .call a").click();
  await sees(page, ".kind", "Step 5");
});

test.each([
  ["light", 1360],
  ["dark", 1360],
  ["light", 375],
])("no view has a serious accessibility finding or runs off the side: %s, %i px", async (colorScheme, width) => {
  const { page } = await visit(report, { colorScheme, viewport: { width, height: 860 } });
  for (const hash of [
    "view=runs",
    `run=${id}`,
    `run=${id}&step=5&mark=3-0-12`,
    `run=${id}&step=6`,
    "view=compare",
    "view=audit",
  ]) {
    await page.goto(`${page.url().split("#")[0]}#${hash}`);
    expect(await barriers(page)).toEqual([]);
    expect(await page.locator("main").evaluate((main) => main.scrollWidth - main.clientWidth)).toBe(0);
  }
});

test("the theme can be switched, and print is light", async () => {
  const { page } = await visit(report);
  const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  await page.getByLabel("Switch between light and dark").click();
  expect(await paper()).not.toBe("rgb(255, 255, 255)");
  await page.emulateMedia({ media: "print" });
  expect(await paper()).toBe("rgb(255, 255, 255)");
});
