// The report and its player, as someone at a laptop or a phone uses them.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { before, test } from "node:test";
import { LAPTOP, PHONE, SMALL, bench, blue, changesPicture, choose, difference, drawn, file, here } from "./browser.js";
import { isInWindow, picture, seek, shown, visit } from "./browser.js";

/** @typedef {import("playwright-core").Page} Page */

const MARKUP = "<img src=x onerror=alert(1)> & 'co' + 100%.toml";
const SCENES = ["trapdoor", "heavy_on_light", "pendulum", "car_brakes", "wall_walk", "block_slides", MARKUP];

before(() => {
  writeFileSync(file(MARKUP), readFileSync(here("../../scenes/tour.toml")));
  bench("bench", ...SCENES, "dead_blow", "bounce", "--draws", "3", "--solver", "pgs,penalty", "--rounds", "2", "--no-sweep", "--out", ".");
  bench("view", "cradle", "--out", "view.html");
});

/** @type {(page: Page) => Promise<number>} */
const frame = async (page) => (await drawn(page), Number(await page.inputValue("#scrub")));

test("a report plays, scrubs, steps, orbits and zooms", () =>
  visit("report.html", SMALL, async (page) => {
    assert.equal(await page.locator("h2").first().innerText(), "Which solver to use");
    assert.deepEqual(await page.locator("h3").allInnerTexts(), SCENES);
    assert.equal(await page.locator("img").count(), 0);
    assert.ok((await page.locator("#scene-1 svg").count()) >= 4);

    await choose(page, MARKUP);
    assert.deepEqual(await page.locator("#panes b").allInnerTexts(), ["pgs", "penalty"]);
    const start = await picture(page);
    await changesPicture(page, "playing", async () => {
      await page.click("#play");
      await page.waitForFunction(() => parseFloat(document.querySelector("#clock")?.textContent ?? "") > 0.2);
      await page.click("#play");
    });
    await page.fill("#scrub", "0");
    assert.equal(difference(start, await picture(page)), 0, "scrubbing back did not restore the first picture");
    await changesPicture(page, "scrubbing", () => page.fill("#scrub", "30"));
    await changesPicture(page, "stepping", () => page.click("#forward"));
    assert.equal(await frame(page), 31);
    await changesPicture(page, "orbiting", () => page.dragAndDrop("#panes > :first-child", "#panes > :last-child"));
    await changesPicture(page, "zooming", () => page.mouse.wheel(0, -400));
  }));

test("each overlay changes some built-in scene", () =>
  visit("report.html", SMALL, async (page) => {
    /** @type {Record<string, string>} */
    const scenes = { contacts: "trapdoor", sleep: "trapdoor", disabled: "trapdoor", joints: "pendulum" };
    for (const id of await page.locator("#overlays input").evaluateAll((inputs) => inputs.map((input) => input.id))) {
      await choose(page, scenes[id]);
      await seek(page, 1);
      await changesPicture(page, id, () => page.click(`#${id}`));
    }
    await choose(page, "pendulum");
    assert.ok(await page.isDisabled("#sleep"), "an overlay is offered where it would do nothing");
  }));

test("a replay says what the scene tests, what each solver is and why one missed", async () => {
  for (const device of [LAPTOP, { ...PHONE, viewport: { width: 390, height: 560 } }]) {
    await visit("report.html#replay=heavy_on_light", device, async (page) => {
      const words = await page.innerText("#replay");
      for (const phrase of ["a thousand times lighter", "must be 1.5 m ± 10 mm", "Gauss-Seidel", "too little", "far too soft"]) {
        assert.equal(words.split(phrase).length, 2, `"${phrase}" is not once in: ${words}`);
      }
      const verdicts = page.locator("#panes .verdict");
      assert.deepEqual(await verdicts.allInnerTexts(), ["pass", "miss"]);
      const [pass, miss] = await verdicts.evaluateAll((all) => all.map((badge) => getComputedStyle(badge).backgroundColor));
      assert.notEqual(pass, miss);
    });
  }
});

test("a law says how often it is broken, and leads to the worst draw", () =>
  visit("report.html", SMALL, async (page) => {
    const { laws, scenes } = JSON.parse(readFileSync(file("results.json"), "utf8"));
    const outcome = laws[0].outcomes[1];
    const cell = page.locator("#laws ~ .box").first().locator("tbody tr").first().locator("td").nth(1);
    assert.equal(await cell.locator(".verdict").innerText(), outcome.broken.length ? `${outcome.broken.length} of 3` : "holds");
    await cell.locator("a").click();
    await shown(page, outcome.worst_draw);
    assert.ok((await isInWindow(page, "#play")) && (await page.innerText("#question")).includes(laws[0].about));

    // Each row of the scenes' table has one fastest, or a tie of two.
    const rows = page.locator("#table ~ .box").first().locator("tr:has(.good)");
    const marks = await rows.evaluateAll((all) => all.map((row) => `${row.querySelectorAll(".best").length}${row.querySelectorAll(".tied").length}`));
    assert.ok(marks.length === scenes.length - 1 && marks.every((mark) => mark === "10" || mark === "02"), `${marks}`);
  }));

test("the panes and Play are in the window together, at any size", async () => {
  for (const name of ["report.html#replay=trapdoor", "view.html"]) {
    await visit(name, LAPTOP, async (page) => {
      for (const [width, height] of [[1280, 800], [1920, 1080], [1024, 600], [360, 640], [740, 360]]) {
        await page.setViewportSize({ width, height });
        if (name !== "view.html") await page.click("nav a[href='#replay']");
        for (const part of ["#play", ".screen", "#question", "#disabled"]) assert.ok(await isInWindow(page, part), `${part} of ${name} at ${width}`);
        assert.ok(await page.locator(".screen").evaluate((screen) => screen.clientHeight > 0.45 * innerHeight), `${name} at ${width}`);
      }
    });
  }
});

test("Play is in the window as soon as a report's replay is", () =>
  visit("report.html", LAPTOP, async (page) => {
    await page.locator(".screen").evaluate((screen) => scrollBy(0, screen.getBoundingClientRect().top - innerHeight + 150));
    assert.ok(await isInWindow(page, "#play"));
  }));

test("the keys work with no click, and leave the rest of the page alone", async () => {
  await visit("view.html", SMALL, async (page) => {
    for (const key of ["ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"]) await page.keyboard.press(key);
    assert.equal(await frame(page), 2);
    await page.keyboard.press("Space");
    assert.equal(await page.innerText("#play"), "Pause");
  });
  await visit("report.html#replay=pendulum", SMALL, async (page) => {
    await page.click("#forward");
    await page.keyboard.press("Space");
    assert.equal(await page.innerText("#play"), "Pause");
    await page.focus("#scene");
    await page.keyboard.press("ArrowRight");
    assert.deepEqual([await page.innerText("#play"), await page.inputValue("#scene")], ["Play", "pendulum"]);

    await page.click("#laws");
    await page.locator("#laws").evaluate((heading) => heading.scrollIntoView());
    const top = await page.evaluate(() => scrollY);
    await page.keyboard.press("Space");
    await page.waitForFunction((top) => scrollY > top, top);
    assert.equal(await page.innerText("#play"), "Play");
  });
});

test("the wheel scrolls a report until the replay is clicked", () =>
  visit("report.html#replay=pendulum", SMALL, async (page) => {
    const top = await page.evaluate(() => scrollY);
    await page.hover("#panes");
    await page.mouse.wheel(0, 100);
    await page.waitForFunction((top) => scrollY > top, top);
  }));

test("the camera follows a car and a character", () =>
  visit("report.html", SMALL, async (page) => {
    for (const [scene, subject] of [["car_brakes", "car"], ["wall_walk", "hero"]]) {
      await choose(page, scene);
      assert.equal(await page.inputValue("#follow"), `Follow ${subject}`);
      const sizes = [];
      for (const share of [0.1, 0.5, 1]) sizes.push((await seek(page, share), blue(await picture(page))));
      await page.selectOption("#follow", "Whole scene");
      const whole = blue(await picture(page));
      assert.ok(Math.min(...sizes) > Math.max(0.8 * Math.max(...sizes), 2 * whole), `${scene}: ${sizes} against ${whole} pixels`);
    }
  }));

test("the camera stays above a floor and a ramp", () =>
  visit("report.html", SMALL, async (page) => {
    for (const scene of ["heavy_on_light", "block_slides"]) {
      await choose(page, scene);
      await page.locator("#replay").evaluate((replay) => replay.scrollIntoView());
      // Seen from below, the ground would hide the bodies.
      for (let turn = 0; turn < 4; turn++) {
        await page.mouse.move(300, 400);
        await page.mouse.down();
        await page.mouse.move(300 + 196, 130);
        await page.mouse.up();
        assert.ok(blue(await picture(page)) > 50, `${scene}, after ${turn + 1} quarter turns`);
      }
    }
  }));

test("the address keeps the scene, through Back and a reload", () =>
  visit("report.html", SMALL, async (page) => {
    await choose(page, MARKUP);
    const before = await picture(page);
    for (const away of [() => page.goto("about:blank").then(() => page.goBack()), () => page.reload()]) {
      await away();
      await shown(page, MARKUP);
      assert.equal(await page.inputValue("#scene"), MARKUP);
      assert.equal(difference(before, await picture(page)), 0);
    }
    await page.click("#scene-2 header a");
    await shown(page, "pendulum");
    assert.ok(page.url().endsWith("#replay=pendulum"));
    await page.goBack();
    await shown(page, MARKUP);
  }));

test("a replay comes back after the browser takes its graphics away", () =>
  visit("view.html", SMALL, async (page) => {
    const before = await picture(page);
    await page.evaluate(async () => {
      const canvas = /** @type {HTMLCanvasElement} */ (document.getElementById("canvas"));
      const control = canvas.getContext("webgl2")?.getExtension("WEBGL_lose_context");
      /** @type {(name: string) => Promise<unknown>} */
      const event = (name) => new Promise((done) => canvas.addEventListener(name, () => setTimeout(done)));
      await Promise.all([event("webglcontextlost"), control?.loseContext()]);
      await Promise.all([event("webglcontextrestored"), control?.restoreContext()]);
    });
    assert.equal(difference(before, await picture(page)), 0);
  }));

test("on a phone, a swipe up scrolls and a swipe sideways orbits", () =>
  visit("report.html#replay=trapdoor", PHONE, async (page) => {
    const session = await page.context().newCDPSession(page);
    /** @type {(dx: number, dy: number) => Promise<void>} */
    const swipe = async (dx, dy) => {
      for (let i = 0; i <= 8; i++) {
        const touchPoints = [{ x: 200 + (dx * i) / 8, y: 350 + (dy * i) / 8 }];
        await session.send("Input.dispatchTouchEvent", { type: i ? "touchMove" : "touchStart", touchPoints });
      }
      await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    };
    await changesPicture(page, "swiping sideways", () => swipe(120, 5));
    const [before, top] = [await picture(page), await page.evaluate(() => scrollY)];
    // The page glides on after the finger has left it.
    await page.evaluate(() => addEventListener("scrollend", () => (document.body.dataset.rests = "")));
    await swipe(8, -120);
    await page.waitForSelector("body[data-rests]");
    assert.ok((await page.evaluate(() => scrollY)) > top + 50);
    await page.evaluate((top) => scrollTo(0, top), top);
    assert.equal(difference(before, await picture(page)), 0);
  }));

test("every figure has its heading in sight, and every chart its legend", async () => {
  await visit("report.html", PHONE, async (page) => {
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= 390), "the page is wider than the phone");
    const unnamed = await page.locator("tr:not(.remark) > td").evaluateAll((cells) =>
      cells.filter((cell) => {
        const heading = cell.closest("table")?.tHead?.rows[0].cells[/** @type {HTMLTableCellElement} */ (cell).cellIndex];
        return getComputedStyle(cell, "::before").content !== `"${heading?.textContent}"` || cell.getBoundingClientRect().right > 390;
      }).length,
    );
    assert.equal(unnamed, 0);
    for (const figure of await page.locator("figure:has(polyline)").all()) {
      assert.deepEqual(await figure.locator(".legend span").allInnerTexts(), ["pgs", "penalty"]);
    }
  });
  await visit("report.html", SMALL, async (page) => {
    await page.locator("#table ~ .box tbody tr").nth(5).evaluate((row) => row.scrollIntoView());
    assert.ok(await isInWindow(page, "#table ~ .box thead th:last-child"));
  });
});
