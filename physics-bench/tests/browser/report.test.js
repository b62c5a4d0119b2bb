// Opens what physics-bench writes in headless Chromium, and checks its animations with the Khronos validator.
// PHYSICS_BENCH names the program, and CHROMIUM the browser.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */
/** @type {{ validateBytes: (bytes: Uint8Array) => Promise<{ issues: { messages: { severity: number }[] }, info: { animationCount: number } }> }} */
const validator = createRequire(import.meta.url)("gltf-validator");

/** @type {(path: string) => string} */
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const program = process.env.PHYSICS_BENCH ?? here("../../../target/debug/physics-bench");
const folder = mkdtempSync(join(tmpdir(), "physics-bench-"));
const TOUR = here("../../scenes/tour.toml");
const MARKUP = "<img src=x onerror=alert(1)> & 'co'.toml";

/** @type {import("playwright-core").Browser} */
let browser;

/** @type {(...words: string[]) => void} */
const bench = (...words) => void execFileSync(program, words, { cwd: folder, stdio: ["ignore", "ignore", "inherit"] });

before(async () => {
  const executablePath = process.env.CHROMIUM ?? "/usr/bin/chromium";
  browser = await chromium.launch({ executablePath, args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"] });
});

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

/**
 * Opens a page offline, and fails if it logs a problem, raises a dialog or asks for any other file.
 * @param {string} file
 * @param {(page: Page) => Promise<void>} check
 */
async function visit(file, check) {
  const page = await browser.newPage({ viewport: { width: 1000, height: 700 }, offline: true });
  const address = pathToFileURL(join(folder, file)).href;
  /** @type {string[]} */
  const problems = [];
  page.setDefaultTimeout(120_000);
  page.on("console", (message) => (message.type() === "error" || /GL_INVALID|WebGL: /.test(message.text())) && problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("dialog", (dialog) => (problems.push("a dialog"), dialog.dismiss()));
  page.on("request", (request) => request.url() === address || problems.push(request.url()));
  await page.goto(address);
  await page.waitForSelector("#panes[data-scene]");
  await check(page);
  assert.deepEqual(problems, []);
  await page.close();
}

/**
 * The replay's picture, once it has been drawn.
 * @param {Page} page
 * @returns {Promise<Buffer>}
 */
async function picture(page) {
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  return page.locator(".screen").screenshot();
}

/** @type {(page: Page, what: string, act: () => Promise<unknown>) => Promise<void>} */
async function changesPicture(page, what, act) {
  const before = await picture(page);
  await act();
  assert.ok(!before.equals(await picture(page)), `${what} left the picture as it was`);
}

test("a report plays, scrubs, steps, orbits and zooms", async () => {
  writeFileSync(join(folder, MARKUP), readFileSync(TOUR));
  bench("bench", "bouncing_ball", "column", MARKUP, "--solver", "pgs,xpbd", "--rounds", "2", "--out", ".");
  await visit("report.html", async (page) => {
    assert.equal(await page.locator("h2").first().innerText(), "Which solver to use");
    assert.deepEqual(await page.locator("h3").allInnerTexts(), ["bouncing_ball", "column", MARKUP]);
    assert.equal(await page.locator("img").count(), 0);
    assert.ok((await page.locator("#scene-1 svg").count()) >= 4);

    await page.selectOption("#scene", "replay-2");
    await page.waitForSelector("#panes[data-scene=replay-2]");
    assert.deepEqual(await page.locator("#panes b").allInnerTexts(), ["pgs", "xpbd"]);
    const start = await picture(page);
    await changesPicture(page, "playing", async () => {
      await page.click("#play");
      await page.waitForFunction(() => parseFloat(document.querySelector("#clock")?.textContent ?? "") > 0.2);
      await page.click("#play");
    });
    await page.fill("#scrub", "0");
    assert.ok(start.equals(await picture(page)), "scrubbing back did not restore the first picture");
    await changesPicture(page, "scrubbing", () => page.fill("#scrub", "30"));
    await changesPicture(page, "stepping", () => page.click("#forward"));
    assert.equal(await page.inputValue("#scrub"), "31");
    await changesPicture(page, "showing contacts", () => page.check("#contacts"));
    await page.fill("#scrub", `${await page.getAttribute("#scrub", "max")}`);
    await changesPicture(page, "hiding sleep", () => page.uncheck("#sleep"));
    await changesPicture(page, "orbiting", () => page.dragAndDrop("#panes > :first-child", "#panes > :last-child"));
    await changesPicture(page, "zooming", () => page.mouse.wheel(0, -400));
    await changesPicture(page, "another scene", async () => {
      await page.selectOption("#scene", "replay-0");
      await page.waitForSelector("#panes[data-scene=replay-0]");
    });
  });
});

test("view writes a replay of its own", async () => {
  bench("view", "cradle", "--out", "view.html");
  await visit("view.html", (page) => changesPicture(page, "scrubbing", () => page.fill("#scrub", "40")));
});

test("animations pass the Khronos validator", async () => {
  for (const [file, steps] of [["tour.glb", "240"], ["tour.gltf", "5"], ["still.glb", "0"]]) {
    bench("run", TOUR, "--steps", steps, "--gltf", file);
    const { issues, info } = await validator.validateBytes(new Uint8Array(readFileSync(join(folder, file))));
    assert.deepEqual(issues.messages.filter((message) => message.severity <= 1), []);
    assert.equal(info.animationCount, steps === "0" ? 0 : 1);
  }
});
