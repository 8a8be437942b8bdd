import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { afterAll, afterEach, beforeAll, expect } from "@jest/globals";
import { launchChromium } from "./chromium.mjs";

const axe = createRequire(import.meta.url)("axe-core");
let browser;
const visits = [];
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser?.close());
afterEach(async () => {
  const done = visits.splice(0);
  for (const { page } of done) await page.context().close();
  expect(done.flatMap(({ faults }) => faults)).toEqual([]);
});

/** Opens a report or a served page. A console error, a dialog or a request to anywhere else fails the test. */
export async function visit(place, { hash = "", ...options } = {}) {
  const url = place.startsWith("http") ? place : pathToFileURL(place).href;
  const permissions = ["clipboard-read", "clipboard-write"];
  const page = await (
    await browser.newContext({ viewport: { width: 1360, height: 860 }, permissions, ...options })
  ).newPage();
  const faults = [];
  visits.push({ page, faults });
  page.setDefaultTimeout(15_000);
  page.on("console", (message) => ["error", "warning"].includes(message.type()) && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => {
    const asked = request.url().split("#")[0];
    if (asked !== url && !(place === url && asked === `${url}data`)) faults.push(`requested ${asked}`);
  });
  await page.goto(url + hash);
  await page.waitForSelector("main");
  return { page, faults };
}

/** Serious and critical accessibility findings. */
export async function barriers(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate("axe.run({ preload: false })");
  return violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
}

export const texts = (page, selector) => page.locator(selector).allInnerTexts();

/** Waits until something that matches holds the text. */
export const sees = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
