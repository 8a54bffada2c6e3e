// The main tests of browser.test.ts again. Playwright drives only its own build of Firefox, so these use Puppeteer.
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser, Page } from "puppeteer-core";
import { extractText } from "unpdf";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { podfall, scratchFolder } from "../../support/cli.js";
import { CROWD, rowsOf, SHOP } from "../results.js";
import { findBrowser } from "./browsers.js";

const executablePath = findBrowser("firefox-esr", "firefox");
const PATIENCE = { timeout: 60_000 };

describe.skipIf(executablePath === undefined)("in Firefox", () => {
  let browser: Browser;
  let page: Page;
  let cwd: string;
  const faults: string[] = [];

  beforeAll(async () => {
    cwd = scratchFolder({ "shop.pf": SHOP, "crowd.pf": CROWD });
    for (const file of ["shop.pf", "crowd.pf"]) podfall(["run", file], { cwd });
    const extraPrefsFirefox = { "browser.download.folderList": 2, "browser.download.dir": cwd };
    const { launch } = await import("puppeteer-core");
    browser = await launch({ browser: "firefox", executablePath, extraPrefsFirefox, ...PATIENCE });
  });
  afterEach(() => expect(faults.splice(0)).toEqual([]));
  afterAll(() => browser?.close());

  /** In a new tab, since one that has gone Back can leave Puppeteer waiting for its next navigation. */
  async function open(path: string, width = 1280) {
    page = await browser.newPage();
    page.setDefaultTimeout(PATIENCE.timeout);
    page.on("pageerror", (error) => faults.push(String(error)));
    await page.setViewport({ width, height: 900 });
    await page.goto(pathToFileURL(join(cwd, path)).href);
  }
  const textOf = (selector: string) => page.$eval(selector, ({ textContent }) => textContent);
  const ranges = () =>
    page.$$eval("figure", (figures) => [
      ...new Set(figures.map(({ plot }) => `${plot.scales.x.min} ${plot.scales.x.max}`)),
    ]);

  test("the verdict and the chart are those of the tables, and a drag zooms", async () => {
    await open("out/shop/report.html");
    expect(await textOf("#verdict")).toMatch(/Both expectations held\.leaky was OOM-killed; cache was evicted\./);
    const peaks = await page.$eval(
      "#node-memory figure",
      ({ plot }) => plot.data[plot.series.findIndex(({ label }) => label === "Peak")],
    );
    expect(peaks).toEqual(rowsOf(join(cwd, "out/shop/nodes.csv")).map((row) => Number(row.memory_peak_mib)));
    const area = await page.$("#node-memory .u-over");
    await area.scrollIntoView();
    const { x, y, width } = await area.boundingBox();
    await page.mouse.move(x + width * 0.15, y + 50);
    await page.mouse.down();
    await page.mouse.move(x + width * 0.25, y + 50, { steps: 3 });
    await page.mouse.up();
    expect((await ranges()).map((range) => range.split(" ").map(Number))).toEqual([
      [expect.closeTo(180, -1), expect.closeTo(300, -1)],
    ]);
    expect(await textOf("#events tbody")).toMatch(/^2026-08-14 23:54:02OOMKilled/);
  });

  test("the view survives Back and a reload, from a file", async () => {
    const viewOf = async () => ({
      ranges: await ranges(),
      menus: await page.$$eval("select, input", (controls) => controls.map(({ value }) => value)),
      charts: await page.$$eval(".plot", (plots) => plots.map(({ ariaLabel }) => ariaLabel.split(".")[0])),
      events: await textOf("#events tbody"),
    });
    await open("out/crowd/as-is/report.html");
    await page.type("#node-memory input", "worker-3");
    await page.select('[aria-label="Split memory"]', "By pod");
    await page.select("#replicas select", "calm");
    await page.select("#events select", "OOMKilled");
    await page.type("#events input", "worker-1");
    await page.click('[aria-label="Zoom in"]');
    const chosen = await viewOf();
    expect(chosen.charts).toEqual(
      expect.arrayContaining(["Chart: Memory of worker-3, by pod", "Chart: Replicas of calm"]),
    );
    expect(new Set(chosen.events.match(/worker-\d+/g))).toEqual(new Set(["worker-1"]));
    const withoutSearch = {
      ...chosen,
      menus: chosen.menus.map((value) => (value === "worker-3" ? expect.any(String) : value)),
    };
    await page.reload();
    expect(await viewOf()).toEqual(withoutSearch);
    await page.click("header a");
    await page.waitForSelector("#overview", PATIENCE);
    // A page that comes from Firefox's cache fires no load event to wait for.
    await page.evaluate(() => history.back());
    await vi.waitFor(async () => expect(await viewOf()).toEqual(withoutSearch), PATIENCE);
  });

  test("a printed page says what it leaves out, and how it was made", async () => {
    await open("out/crowd/as-is/report.html");
    const events = rowsOf(join(cwd, "out/crowd/as-is/events.csv"));
    const { text } = await extractText(new Uint8Array(await page.pdf(PATIENCE)), { mergePages: true });
    const printed = text.replace(/\s+/g, " ");
    expect(printed).toContain(`Showing 25 of ${events.length} events`);
    expect(printed).toContain("Printed: 2 of 11 charts");
    expect(printed).toContain("podfall run crowd.pf");
  });

  test("a chart is saved as CSV and as PNG", async () => {
    await open("out/shop/report.html");
    const saved = async (label: string, name: string) => {
      await page.click(`#traffic [aria-label$="${label}"]`);
      const path = join(cwd, name);
      await vi.waitUntil(() => existsSync(path) && statSync(path).size > 0, PATIENCE);
      return path;
    };
    const api = rowsOf(join(cwd, "out/shop/workloads.csv")).filter(({ workload }) => workload === "api");
    expect(rowsOf(await saved("as CSV", "traffic-of-api.csv"))).toMatchObject(
      api.map(({ clock, served }) => ({ clock, Served: served })),
    );
    expect(readFileSync(await saved("as PNG", "traffic-of-api.png")).readUInt32BE(20)).toBeGreaterThan(260);
  });

  test("on a phone nothing is wider than the screen, and a wide table says that it scrolls", async () => {
    await open("out/shop/report.html", 390);
    await page.waitForSelector('[aria-label="Workloads"].wide', PATIENCE);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(390);
  });
});
