// What the tests share: the program, a folder for its output, and headless Chromium.
// PHYSICS_BENCH names the program, and CHROMIUM the browser.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {import("playwright-core").BrowserContextOptions} Device */

/** @type {(path: string) => string} */
export const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const program = process.env.PHYSICS_BENCH ?? here("../../../target/debug/physics-bench");
const folder = mkdtempSync(join(tmpdir(), "physics-bench-"));

/** @type {(name: string) => string} */
export const file = (name) => join(folder, name);
/** @type {(...words: string[]) => void} */
export const bench = (...words) => void execFileSync(program, words, { cwd: folder, stdio: "pipe" });

export const LAPTOP = { viewport: { width: 1280, height: 800 } };
export const SMALL = { viewport: { width: 800, height: 560 } };
export const PHONE = { viewport: { width: 390, height: 760 }, isMobile: true, hasTouch: true };

/** @type {import("playwright-core").Browser} */
let browser;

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
 * @template T
 * @param {string} name A file, perhaps with a fragment.
 * @param {Device} device
 * @param {(page: Page) => Promise<T>} check
 * @returns {Promise<T>}
 */
export async function visit(name, device, check) {
  const page = await browser.newPage({ ...device, offline: true });
  const [path, fragment] = name.split("#");
  const address = pathToFileURL(file(path)).href;
  /** @type {string[]} */
  const problems = [];
  page.setDefaultTimeout(120_000);
  page.on("console", (message) => (message.type() === "error" || /GL_INVALID|WebGL: (?!CONTEXT_LOST)/.test(message.text())) && problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("dialog", (dialog) => (problems.push("a dialog"), dialog.dismiss()));
  page.on("request", (request) => request.url().split("#")[0] === address || problems.push(request.url()));
  try {
    await page.goto(fragment ? `${address}#${fragment}` : address);
    await page.waitForSelector("#panes[data-scene]");
    const outcome = await check(page);
    assert.deepEqual(problems, []);
    return outcome;
  } finally {
    await page.close();
  }
}

/** @type {(page: Page, scene: string) => Promise<unknown>} */
export const shown = (page, scene) => page.waitForFunction((scene) => document.getElementById("panes")?.dataset.scene === scene, scene);

/** @type {(page: Page, scene: string) => Promise<void>} */
export async function choose(page, scene) {
  await page.selectOption("#scene", scene);
  await shown(page, scene);
}

/** @type {(page: Page, share: number) => Promise<void>} */
export async function seek(page, share) {
  await page.fill("#scrub", `${Math.round(share * Number(await page.getAttribute("#scrub", "max")))}`);
}

/** @type {(page: Page) => Promise<unknown>} */
export const drawn = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

/**
 * What the replay draws, without the words and the controls over it: red, green, blue and opacity for each pixel.
 * @param {Page} page
 * @returns {Promise<Buffer>}
 */
export async function picture(page) {
  await drawn(page);
  const png = await page.locator(".screen").screenshot({ style: "#panes > *, .controls { visibility: hidden }" });
  const pixels = await page.evaluate(async (base64) => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))]));
    const context = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(image.width, image.height).getContext("2d"));
    context.drawImage(image, 0, 0);
    return new TextDecoder("utf-16").decode(Uint16Array.from(context.getImageData(0, 0, image.width, image.height).data));
  }, png.toString("base64"));
  return Buffer.from(pixels, "latin1");
}

/**
 * How many pixels differ by enough to see.
 * @type {(a: Buffer, b: Buffer) => number}
 */
export function difference(a, b) {
  assert.equal(a.length, b.length);
  let count = 0;
  for (let i = 0; i < a.length; i += 4) count += Number(Math.abs(a[i] - b[i]) + Math.abs(a[i + 1] - b[i + 1]) + Math.abs(a[i + 2] - b[i + 2]) > 30);
  return count;
}

/**
 * How many pixels have the blue of the first solver.
 * @param {Buffer} pixels
 * @returns {number}
 */
export function blue(pixels) {
  let count = 0;
  for (let i = 0; i < pixels.length; i += 4) count += Number(pixels[i + 2] > pixels[i] + 50);
  return count;
}

/** @type {(page: Page, what: string, act: () => Promise<unknown>) => Promise<void>} */
export async function changesPicture(page, what, act) {
  const before = await picture(page);
  await act();
  assert.ok(difference(before, await picture(page)) > 10, `${what} left the picture as it was`);
}

/** @type {(page: Page, selector: string) => Promise<boolean>} */
export const isInWindow = (page, selector) =>
  page.locator(selector).first().evaluate((element) => {
    const { top, bottom, left, right, height } = element.getBoundingClientRect();
    return height > 0 && top >= -1 && left >= 0 && bottom <= innerHeight && right <= innerWidth;
  });
