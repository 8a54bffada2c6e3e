import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser, Page } from "playwright-core";
import { extractText } from "unpdf";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { comparisonPage } from "../../../src/output/pages/comparison-page.js";
import { studyPage } from "../../../src/output/pages/study-page.js";
import { podfall, scratchFolder } from "../../support/cli.js";
import { CROWD, rowsOf, SHOP } from "../results.js";
import { findBrowser } from "./browsers.js";
import { COMPARISON, SIZING } from "./sample-data.js";

const MARKUP = "</script><img src=x onerror=alert(1)><!--";
const executablePath = findBrowser("chromium", "chromium-browser");

describe.skipIf(executablePath === undefined)("in Chromium", () => {
  let browser: Browser;
  let page: Page;
  let cwd: string;
  const faults: string[] = [];

  beforeAll(async () => {
    cwd = scratchFolder({
      "shop.pf": SHOP,
      "crowd.pf": CROWD,
      "grid.pf": `scenario "Grid" { duration 5m; warmup 1m }
        param cpu = 500m; param share = 10%; param workers = 2
        node w { count workers; capacity cpu=4, memory=8Gi; cost 12 }
        deployment web { replicas 4; traffic 10; requests cpu=cpu, memory=8Gi * share; usage cpu=10m, memory=10Mi }
        expect ready(web) == 4`,
      "churn.pf": `scenario "Churn" { duration 20m }
        node n { capacity cpu=4, memory=4Gi; system memory=200Mi }
        deployment api { replicas 3; usage memory=ramp(100Mi, 300Mi, over: 5m) }
        at 4m restart api; at 10m restart api; at 16m restart api`,
      "cases.pf": `${SHOP.replace('"Shop"', `"${MARKUP}"`)}\ncase "${MARKUP}" { }\ncase "roomy" { patch node n1 { capacity memory=8Gi } }`,
    });
    podfall(["run", "shop.pf"], { cwd });
    podfall(["run", "cases.pf"], { cwd });
    podfall(["run", "crowd.pf"], { cwd });
    podfall(["run", "churn.pf"], { cwd });
    const vary = ["cpu=750m..1500m:250m", "share=10%,20%,80%", "workers=1..3"].flatMap((each) => ["--vary", each]);
    podfall(["sweep", "grid.pf", ...vary, "--seeds", "1", "--jobs", "1"], { cwd });
    podfall(["weakest", "grid.pf", "--for", "web", "--lasting", "1m", "--budget", "8", "--jobs", "1"], { cwd });
    writeFileSync(join(cwd, "size.html"), studyPage({ ...SIZING, notes: [MARKUP] }));
    writeFileSync(
      join(cwd, "compare.html"),
      comparisonPage({ ...COMPARISON, memory: [{ ...COMPARISON.memory[0], name: MARKUP }] }),
    );
    browser = await (await import("playwright-core")).chromium.launch({ executablePath });
    page = await browser.newPage();
    page.on("pageerror", (error) => faults.push(String(error)));
    page.on("console", (message) => faults.push(message.text()));
    page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
  });
  afterEach(() => expect(faults.splice(0)).toEqual([]));
  afterAll(() => browser?.close());

  async function open(path: string, width = 1280) {
    await page.setViewportSize({ width, height: 900 });
    await page.goto("about:blank");
    await page.goto(pathToFileURL(join(cwd, path)).href);
  }
  const drawn = (selector: string): Promise<Record<string, number[]>> =>
    page
      .locator(`${selector} figure`)
      .first()
      .evaluate(({ plot }) =>
        Object.fromEntries(plot.series.map(({ label }, at) => [at === 0 ? "x" : label, plot.data[at]])),
      );
  const ranges = () =>
    page
      .locator("figure")
      .evaluateAll((figures) => [...new Set(figures.map(({ plot }) => `${plot.scales.x.min} ${plot.scales.x.max}`))]);

  test("the first screen says who fell and why", async () => {
    await open("out/shop/report.html");
    expect(await page.innerText("#verdict")).toMatch(
      /✓\s+Both expectations held\.\s+leaky was OOM-killed; cache was evicted\./,
    );
    expect(await page.innerText("#story")).toContain("It reached its own memory limit of 64Mi.");
    expect(await page.innerText("#falls .chosen")).toMatch(/1\s+cache.*chosen\s+Burstable\s+yes/);
  });

  test("what is plotted is what the tables hold", async () => {
    await open("out/shop/report.html");
    const nodes = rowsOf(join(cwd, "out/shop/nodes.csv"));
    const api = rowsOf(join(cwd, "out/shop/workloads.csv")).filter(({ workload }) => workload === "api");
    const column = (rows: Record<string, string>[], name: string) => rows.map((row) => Number(row[name]));
    const memory = await drawn("#node-memory");
    expect(memory).toMatchObject({
      x: column(nodes, "time_s"),
      Peak: column(nodes, "memory_peak_mib"),
      Allocatable: column(nodes, "memory_allocatable_mib"),
    });
    const topOfStack = Object.values(memory)[1];
    expect(topOfStack).toEqual(column(nodes, "memory_used_mib").map((mib) => expect.closeTo(mib, 1.7)));
    expect(await drawn("#traffic")).toMatchObject({
      x: column(api, "time_s"),
      Offered: column(api, "traffic"),
      Served: column(api, "served"),
    });
    await page.selectOption("#replicas select", "api");
    expect(await drawn("#replicas")).toMatchObject({ Ready: column(api, "ready"), Wanted: column(api, "desired") });
  });

  test("memory splits by pod, as containers.csv has it, and names the pods of the time that is shown", async () => {
    await open("out/churn/report.html");
    await page.getByLabel("Split memory").selectOption("By pod");
    await page.reload();
    const whole = await drawn("#node-memory");
    const used = rowsOf(join(cwd, "out/churn/nodes.csv")).map((row) => expect.closeTo(+row.memory_used_mib, 0));
    expect(Object.values(whole)[1]).toEqual(used);
    expect(Object.keys(whole)).toContain("Other pods");
    await page.focus("#node-memory .plot");
    for (const key of ["+", "+", "+"]) await page.keyboard.press(key);
    const shown = rowsOf((await saved("#node-memory", "as CSV")).path);
    const containers = rowsOf(join(cwd, "out/churn/containers.csv")).filter(
      ({ time_s, memory_mib }) => +memory_mib > 0 && shown.some((row) => row.time_s === time_s),
    );
    expect(new Set(containers.map(({ pod }) => pod)).size).toBeGreaterThan(2);
    expect(Object.keys(shown[0])).not.toContain("Other pods (MiB)");
    for (const { time_s, pod, memory_mib } of containers)
      expect(+shown.find((row) => row.time_s === time_s)[`${pod} (MiB)`]).toBeCloseTo(+memory_mib, 0.9);
  });

  test("dragging, the buttons and the keys zoom every chart and the event list", async () => {
    await open("out/shop/report.html");
    const area = page.locator("#node-memory .u-over");
    await area.scrollIntoViewIfNeeded();
    const { x, y, width } = await area.boundingBox();
    await page.mouse.move(x + width * 0.15, y + 50);
    await page.mouse.down();
    await page.mouse.move(x + width * 0.25, y + 50, { steps: 3 });
    await page.mouse.up();
    expect((await ranges()).map((range) => range.split(" ").map(Number))).toEqual([
      [expect.closeTo(180, -1), expect.closeTo(300, -1)],
    ]);
    expect(await page.innerText("#events tbody")).toMatch(/^2026-08-14 23:54:02\s+OOMKilled/);
    await page.getByRole("button", { name: "Whole run" }).click();
    expect(await ranges()).toEqual(["0 1200"]);
    await page.focus("#node-memory .plot");
    await page.keyboard.press("+");
    expect(await ranges()).toEqual(["300 900"]);
    for (const key of ["ArrowRight", "ArrowRight"]) await page.keyboard.press(key);
    expect(await page.innerText("#node-memory .moment")).toBe("2026-08-14 23:55:10");
    expect(await page.innerText("#node-memory .legend")).toMatch(/db\s+80[01]Mi/);
  });

  test("the event list filters by words and by kind", async () => {
    await open("out/shop/report.html");
    const events = rowsOf(join(cwd, "out/shop/events.csv"));
    await page.fill("#events input", "API-2");
    expect(await page.locator("#events tbody tr").count()).toBe(events.filter(({ pod }) => pod === "api-2").length);
    await page.fill("#events input", "");
    await page.selectOption("#events select", "Evicted");
    expect(await page.locator("#events tbody .name:nth-child(3)").allInnerTexts()).toEqual(["cache"]);
  });

  test("the cases page leads to each case and back", async () => {
    await open("out/cases/report.html");
    expect(await page.innerText("#verdict")).toContain('Expectations failed in 1 of 2 cases: "roomy"');
    await page.getByRole("link", { name: MARKUP }).first().click();
    await page.getByRole("link", { name: "All cases" }).click();
    expect(await page.title()).toBe(`${MARKUP} · podfall`);
  });

  const CROWD_PAGE = "out/crowd/as-is/report.html";
  const viewOf = async () => ({
    ranges: await ranges(),
    menus: await page.locator("select").evaluateAll((menus) => menus.map(({ value }) => value)),
    charts: await page.locator(".plot").evaluateAll((plots) => plots.map(({ ariaLabel }) => ariaLabel.split(".")[0])),
    filter: await page.inputValue("#events input"),
    events: await page.innerText("#events tbody"),
  });

  test("the view survives Back and a reload, from a file, and a pasted address changes it", async () => {
    await open(CROWD_PAGE);
    const opening = await viewOf();
    await page.locator("#node-memory select").first().selectOption({ index: 4 });
    await page.selectOption("#replicas select", "calm");
    await page.selectOption("#events select", "OOMKilled");
    await page.fill("#events input", "leak");
    await page.getByRole("button", { name: "Zoom in" }).click();
    const chosen = await viewOf();
    const node = chosen.menus[1].split(" ")[0];
    expect(chosen.charts).toEqual(expect.arrayContaining([`Chart: Memory of ${node}`, "Chart: Replicas of calm"]));
    const address = page.url();
    expect(address).toContain(`node-memory=${node}`);
    await page.getByRole("link", { name: "All cases" }).click();
    await page.waitForSelector("#overview");
    await page.goBack();
    expect(await viewOf()).toEqual(chosen);
    await page.reload();
    expect(await viewOf()).toEqual(chosen);
    await Promise.all([page.waitForEvent("load"), page.evaluate('location.hash = "from=9&to=x&replicas=gone"')]);
    expect(await viewOf()).toEqual(opening);
  });

  test("a whole name in a filter matches only itself", async () => {
    await open(CROWD_PAGE);
    const deaths = rowsOf(join(cwd, "out/crowd/as-is/events.csv")).filter(({ event }) => event === "OOMKilled");
    const exact = deaths.filter(({ node }) => node === "worker-1").length;
    const loose = deaths.filter(({ node }) => node.includes("worker-1")).length;
    expect(loose).toBeGreaterThan(exact);
    await page.fill("#falls input", "worker-1");
    expect(await page.innerText("#falls output")).toContain(`of ${exact} that match (named worker-1)`);
    await page.fill("#falls input", "worker-1*");
    expect(await page.innerText("#falls output")).toContain(`of ${loose} that match`);
  });

  test("a zoom keeps a death open, and the last Show more keeps the focus in the list", async () => {
    await open(CROWD_PAGE);
    await page.locator("#falls summary").nth(3).click();
    await page.getByRole("button", { name: "Zoom out" }).click();
    expect(await page.locator("#falls details[open]").count()).toBe(3);
    const more = page.locator("#falls > button");
    while (await more.isVisible()) await more.press("Enter");
    expect(await page.evaluate(() => document.activeElement.closest("#falls") !== null)).toBe(true);
  });

  test("a printed page says what it leaves out, and how it was made", async () => {
    await open(CROWD_PAGE);
    const events = rowsOf(join(cwd, "out/crowd/as-is/events.csv"));
    const { text } = await extractText(new Uint8Array(await page.pdf()), { mergePages: true });
    const printed = text.replace(/\s+/g, " ");
    expect(printed).toContain(`Showing 25 of ${events.length} events`);
    expect(printed).toContain("Printed: 2 of 11 charts");
    expect(printed).toMatch(/podfall run crowd\.pf Files crowd\.pf Settings seed 1 Length 10m simulated/);
  });

  test("a printed page has the expectations of every case, however many", async () => {
    const names = Array.from({ length: 30 }, (_, at) => `weekend${at + 10}`);
    const cases = names.map((name) => `case ${name} { }`).join("\n");
    writeFileSync(
      join(cwd, "thirty.pf"),
      `scenario { duration 1m }\nnode n { capacity cpu=1, memory=1Gi }\nexpect evictions() == 0\n${cases}`,
    );
    podfall(["run", "thirty.pf", "--tables", "none"], { cwd });
    await open("out/thirty/report.html");
    const { text } = await extractText(new Uint8Array(await page.pdf()), { mergePages: true });
    const headings = text.match(/Expectation(\s+weekend\d+)+/g).join(" ");
    expect(headings.match(/weekend\d+/g)).toEqual(names);
  });

  test.each([
    [[SHOP], ["--eviction-order", "qos-first"]],
    [[SHOP, "kubelet { evictionOrder qos-first }"], []],
  ])("a ranking is explained by the order in use: %$", async (lines, flags) => {
    writeFileSync(join(cwd, "qos.pf"), lines.join("\n"));
    podfall(["run", "qos.pf", ...flags, "--out", "qos"], { cwd });
    await open("qos/report.html");
    expect(await page.innerText("#falls")).toContain("The order in use is qos-first");
    expect(await page.innerText("#falls")).not.toContain("Class is not one of its keys");
  });

  test("a command is copied alone", async () => {
    await open("out/shop/report.html");
    await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await page.getByRole("button", { name: "Copy" }).click();
    await page.getByRole("button", { name: "Copied" }).waitFor();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe("podfall run shop.pf");
  });

  async function saved(selector: string, label: string) {
    const control = page.locator(selector).getByRole("button", { name: label }).first();
    const [download] = await Promise.all([page.waitForEvent("download"), control.click()]);
    return { name: download.suggestedFilename(), path: await download.path() };
  }

  test("a chart is saved as the data that it shows, and as an image with room for its title and legend", async () => {
    await open("out/shop/report.html");
    await page.getByRole("button", { name: "Zoom in" }).click();
    const csv = await saved("#traffic", "as CSV");
    const shown = rowsOf(join(cwd, "out/shop/workloads.csv")).filter(
      ({ workload, time_s }) => workload === "api" && time_s >= 300 && time_s <= 900,
    );
    expect(csv.name).toBe("traffic-of-api.csv");
    expect(rowsOf(csv.path)).toMatchObject(
      shown.map(({ time_s, clock, traffic, served }) => ({ time_s, clock, Offered: traffic, Served: served })),
    );
    await page.evaluate(() => {
      const { fillText } = CanvasRenderingContext2D.prototype;
      window.written = [];
      CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
        if (!this.canvas.isConnected) window.written.push(text);
        fillText.call(this, text, ...place);
      };
    });
    const png = readFileSync((await saved("#node-memory", "as PNG")).path);
    const plot = await page.locator("#node-memory canvas").boundingBox();
    expect(png.readUInt32BE(20)).toBeGreaterThan(plot.height + 60);
    expect(await page.evaluate("written")).toEqual(expect.arrayContaining(["Memory of n1", "cache", "Eviction"]));
  });

  test("no line crosses the time in which a real container was dead", async () => {
    const file = (name: string) => resolve("test/recordings/node/limit-crash-loop", name);
    const real = ["--with", file("events.json"), file("pods.json"), "--usage", file("usage.csv")];
    podfall(["compare", file("scenario.pf"), ...real, "--out", "gaps"], { cwd });
    await open("gaps/report.html");
    const figure = page.locator("figure").last();
    const realPixelsIn = (span: number[]) =>
      figure.evaluate(({ plot }, seconds) => {
        const [left, right] = seconds.map((each) => plot.valToPos(each, "x", true));
        // Chromium warns of a second read from one canvas.
        const copy = new OffscreenCanvas(plot.ctx.canvas.width, plot.ctx.canvas.height).getContext("2d");
        copy.drawImage(plot.ctx.canvas, 0, 0);
        const { data } = copy.getImageData(left, plot.bbox.top, right - left, plot.bbox.height);
        return data.filter((red, at) => at % 4 === 0 && data[at + 3] > 100 && data[at + 2] > red + 100).length;
      }, span);
    expect(await realPixelsIn([205, 210])).toBeGreaterThan(0);
    expect(await realPixelsIn([220, 360])).toBe(0);
  });

  test("an autoscaler at its maximum is in sight, and no memory chart is offered for another shortage", async () => {
    writeFileSync(
      join(cwd, "capped.pf"),
      `scenario { duration 10m }
      node n { capacity cpu=4, memory=4Gi, pids=1000; kubelet { evictionHard pid.available<100 } }
      deployment forker { usage memory=1Mi, pids=ramp(1, 950, over: 5m) }
      deployment api { autoscale min=1, max=2, cpu=50%; requests cpu=100m; usage cpu=200m, memory=1Mi }`,
    );
    podfall(["run", "capped.pf"], { cwd });
    await open("out/capped/report.html");
    expect(await page.locator("#replicas .plot").last().getAttribute("aria-label")).toContain("Replicas of api");
    expect(await page.innerText("#replicas")).toContain("Autoscaler's maximum");
    expect(await page.innerText("#falls")).toContain("short of process ids");
    expect(await page.innerText("#falls")).not.toContain("Show on the node's chart");
  });

  test("the cases' figures are all in sight on a wide screen, and their rows stay low on a phone", async () => {
    const cases = `case "as it was designed" { }\ncase "a node lost at the peak" { at 5m fail node n1 }`;
    writeFileSync(join(cwd, "wide.pf"), `${SHOP.replace("api {", "reservations-and-ticketing-api {")}\n${cases}`);
    podfall(["run", "wide.pf"], { cwd });
    await open("out/wide/report.html", 1400);
    const table = page.getByRole("region", { name: "Cases" });
    expect(await table.evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth)).toBe(0);
    await open("out/grid-sweep/report.html", 390);
    const failed = page.locator("#tried .wide tbody tr", { hasText: "found" }).first();
    await expect.poll(async () => (await failed.boundingBox()).height).toBeLessThan(60);
  });

  test("a table sorts by amount, and stays sorted after a reload", async () => {
    await open("size.html");
    const workers = () => page.locator("#tried td.naming").allInnerTexts();
    for (const _ of [1, 2]) await page.getByRole("button", { name: "Most evictions" }).click();
    expect(await workers()).toEqual(["2", "3", "4", "5", "6"]);
    for (const _ of [1, 2]) await page.getByRole("button", { name: "Median cost" }).press("Enter");
    await page.reload();
    expect(await workers()).toEqual(["6", "5", "4", "3", "2"]);
  });

  test("a long menu is in order of name, and can be searched", async () => {
    await open(CROWD_PAGE);
    const figure = page.locator("#node-memory figure").first();
    const names = (await figure.locator("select option").allTextContents()).map((text) => text.split(" ")[0]);
    expect(names).toEqual(Array.from({ length: 11 }, (_, at) => `worker-${at + 1}`));
    await figure.getByLabel("Find a chart").fill("worker-10");
    expect(await figure.locator(".plot").getAttribute("aria-label")).toContain("Memory of worker-10.");
  });

  test("on a phone a wide table says so and keeps its naming column, and a finger zooms", async () => {
    await open("out/shop/report.html", 390);
    const table = page.getByRole("region", { name: "Workloads" });
    await page.waitForSelector('[aria-label="Workloads"].wide');
    await table.evaluate((scroller) => scroller.scrollTo(1000, 0));
    expect((await table.locator("td.naming").first().boundingBox()).x).toBeGreaterThan(0);
    const area = page.locator("#node-memory .u-over");
    await area.evaluate((over) => over.scrollIntoView({ block: "center" }));
    const { x, y, width } = await area.boundingBox();
    const session = await page.context().newCDPSession(page);
    for (const [type, share] of [["touchStart", 0.25], ["touchMove", 0.4], ["touchMove", 0.5], ["touchEnd"]]) {
      const touchPoints = share ? [{ x: x + width * share, y: y + 50 }] : [];
      await session.send("Input.dispatchTouchEvent", { type, touchPoints });
    }
    await page.waitForURL(/from=/);
    expect((await ranges())[0].split(" ").map(Number)).toEqual([expect.closeTo(300, -1.5), expect.closeTo(600, -1.5)]);
  });

  test("a study plots pass rate and cost in order, and marks its answer", async () => {
    await open("size.html");
    expect(await drawn("#pass-rate")).toMatchObject({ x: [2, 3, 4, 5, 6], "Pass rate": [0, 0.22, 0.81, 0.995, 1] });
    expect((await drawn("#cost")).Cost).toEqual([24.5, 36.75, 49, 61.25, 73.5]);
    expect(await page.innerText(".marked")).toMatch(/^5\s+✕ 199 of 200\s+97\.2% to 99\.9%\s+the answer/);
  });

  test("a sweep of three params keeps their units, hides no line, and moves its menus together", async () => {
    await open("out/grid-sweep/report.html");
    const captions = () => page.locator("figure select").evaluateAll((menus) => menus.map(({ value }) => value));
    expect(await page.innerText("#verdict")).toContain("cpu = 750m, share = 10%, workers = 1");
    expect(await captions()).toEqual(["workers = 1", "workers = 1"]);
    await page.selectOption("#cost select", "workers = 2");
    expect(await captions()).toEqual(["workers = 2", "workers = 2"]);
    const rows = rowsOf(join(cwd, "out/grid-sweep/sweep.csv")).filter(({ workers }) => workers === "2");
    const ratesAt = (share: string) => rows.filter((row) => row.share === share).map((row) => Number(row.pass_rate));
    expect(await drawn("#pass-rate")).toMatchObject({ "share = 10%": ratesAt("0.1"), "share = 80%": ratesAt("0.8") });
    expect(Object.keys(await drawn("#cost"))).toEqual(["x", "Cost, the same for all"]);
    const ticks = await page.locator("#cost figure").evaluate(({ plot }) => plot.axes[0]._values);
    expect(ticks).toEqual(["750m", "1000m", "1250m", "1500m"]);
    const table = page.getByRole("region", { name: "Combinations" });
    await page.waitForSelector('[aria-label="Combinations"].tall');
    await table.evaluate((scroller) => scroller.scrollTo(0, 500));
    const [frame, heading] = await Promise.all([table, table.locator("th").first()].map((each) => each.boundingBox()));
    expect(heading.y).toBeCloseTo(frame.y, -1);
    const { text } = await extractText(new Uint8Array(await page.pdf()), { mergePages: true });
    expect(text.replace(/\s+/g, " ")).toMatch(/workers = 2.*Printed: 1 of 3 charts/);
  });

  test("a search's bars are saved with their names, and a link zooms to the failure", async () => {
    await open("out/grid-weakest/report.html");
    const [first] = rowsOf((await saved("#bars-1", "as CSV")).path);
    const [, left] = /to ([\d.]+)%/.exec(await page.innerText("#verdict"));
    expect(await page.innerText("#verdict")).toContain(first.row);
    expect(100 * (1 - Number(first["Today (0 to 1)"]))).toBeCloseTo(Number(left), 2);
    await Promise.all([page.waitForEvent("load"), page.getByRole("link", { name: "Zoom to the failure" }).click()]);
    expect(await page.innerText("#zoom output")).toContain("Zoomed to");
  });

  test.each([390, 1400])(
    "at %i px a name of 200 characters is whole, and leaves the figures in sight",
    async (width) => {
      const names = ["y", "z"].map((last) => `${"a".repeat(199)}${last}`);
      const pods = names.map((name) => `pod ${name} { limits memory=8Mi; usage memory=16Mi }`);
      writeFileSync(
        join(cwd, "long.pf"),
        `scenario { duration 1m }\nnode n { capacity cpu=1, memory=1Gi }\n${pods.join("\n")}`,
      );
      podfall(["run", "long.pf", "--out", "long"], { cwd });
      await open("long/report.html", width);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
      const cells = page.getByRole("region", { name: "Workloads" }).locator("tbody tr").first().locator("td");
      const next = await cells.nth(width > 1000 ? 8 : 1).boundingBox();
      expect(next.x + next.width).toBeLessThan(width);
      if (width < 1000) expect(await page.innerText("#replicas .full-name")).toBe(names[0]);
    },
  );

  test.each([
    "out/cases/report.html",
    "out/cases/script-img-src-x-onerror-alert-1/report.html",
    "size.html",
    "compare.html",
  ])("%s fits a phone, and shows markup as text", async (path) => {
    await open(path, 360);
    expect(await page.innerText("main")).toContain(MARKUP);
    expect(await page.locator("img").count()).toBe(0);
    expect(await page.locator("canvas").count()).toBeGreaterThan(0);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  });
});
