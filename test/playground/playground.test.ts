import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { deflateSync, inflateSync } from "node:zlib";
import type { Browser, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { findBrowser } from "../output/pages/browsers.js";
import { podfall, scratchFolder } from "../support/cli.js";

const executablePath = findBrowser("chromium", "chromium-browser");

const LAB = readFileSync("scenarios/lab.pf", "utf8");
const NODE = "node n { capacity cpu=4, memory=4Gi }\n";
const WEB = `apiVersion: apps/v1
kind: Deployment
metadata: { name: dropped-web }
spec:
  replicas: 2
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      containers:
        - { name: web, image: not-in-a-link, resources: { requests: { cpu: 100m, memory: 128Mi } } }
`;
const ENDLESS = `scenario "Endless" { duration 3000d; tick 10s }
node n { count 200; capacity cpu=4, memory=4Gi }
deployment d { replicas 2000; limits memory=100Mi; usage memory=ramp(0, 1Gi, over: 1m) }`;

const hashOf = (text: string) => `#scenario=${deflateSync(text).toString("base64url")}`;

describe.skipIf(executablePath === undefined)("the playground in Chromium", () => {
  let browser: Browser;
  let page: Page;
  let cwd: string;
  let address: string;
  const faults: string[] = [];

  beforeAll(async () => {
    cwd = scratchFolder({
      "scenario.pf": LAB,
      "web.yaml": WEB,
      "load.csv": "time,memory\n0,100Mi\n3600,300Mi\n",
      "shop/main.pf": `scenario "From a folder" { duration 1m }\n${NODE}import "k8s/"\n`,
      "shop/k8s/web.yaml": WEB,
    });
    podfall(["playground", "--out", "podfall.html"], { cwd });
    address = pathToFileURL(join(cwd, "podfall.html")).href;
    browser = await (await import("playwright-core")).chromium.launch({ executablePath });
    page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
    page.setDefaultTimeout(60_000);
    page.on("pageerror", (error) => faults.push(String(error)));
    page.on("console", (message) => faults.push(message.text()));
    page.on("request", (request) => /^(file|blob|data):/.test(request.url()) || faults.push(request.url()));
    await page.goto(address);
  });
  afterEach(() => expect(faults.splice(0)).toEqual([]));
  afterAll(() => browser?.close());

  const until = (state: string) => page.waitForSelector(`body[data-state=${state}]`);
  const report = () => page.frameLocator("iframe:not(.loading)");
  const editorText = async () => (await page.locator(".cm-line").allTextContents()).join("\n");
  const dataOf = (html: string) => JSON.parse(/id="data">(.*?)<\/script>/s.exec(html)[1]);

  async function untilText(piece: string, state = "done") {
    await page.locator(".cm-line", { hasText: piece }).first().waitFor({ state: "attached" });
    await until(state);
  }

  async function open(text: string, state = "done") {
    await page.goto(address + hashOf(text));
    await expect.poll(editorText, { timeout: 60_000 }).toBe(text);
    await until(state);
  }

  /** As the operating system does it, with real files. */
  async function drop(...names: string[]) {
    const session = await page.context().newCDPSession(page);
    const data = { items: [], files: names.map((name) => join(cwd, name)), dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"] as const)
      await session.send("Input.dispatchDragEvent", { type, x: 300, y: 300, data });
  }

  test("the lab's report, with its events, is the command's", async () => {
    await until("done");
    podfall(["run", "scenario.pf", "--out", "lab"], { cwd });
    const written = readFileSync(join(cwd, "lab/report.html"), "utf8");
    const shown = JSON.parse(await report().locator("#data").textContent());
    expect(JSON.stringify(shown.run.events)).toContain("Evicted");
    expect(shown).toEqual(dataOf(written));
    const [download] = await Promise.all([page.waitForEvent("download"), page.click("#save-report")]);
    // The playground writes no tables, so its page links to none.
    expect(readFileSync(await download.path(), "utf8")).toBe(written.replace(/<dl [^>]*id="tables">.*?<\/dl>/, ""));
    expect(await report().locator("canvas").count()).toBeGreaterThan(0);
  });

  test("a slider rewrites its param, the report keeps its place, and the link brings both back", async () => {
    await report()
      .locator("body")
      .evaluate(async () => {
        scrollTo(0, 300);
        await new Promise((resolve) => addEventListener("scroll", () => setTimeout(resolve, 50)));
      });
    await page.getByRole("slider", { name: "burstable-request" }).press("End");
    await untilText("burstable-request = 800Mi");
    expect(await report().locator("#verdict").textContent()).toContain("hog");
    expect(await page.getAttribute("#status", "class")).toBe("bad");
    expect(
      await report()
        .locator("body")
        .evaluate(() => scrollY),
    ).toBe(300);

    await page.waitForURL(/#scenario=/);
    const link = page.url();
    await page.goto("about:blank");
    await page.goto(link);
    await until("done");
    expect(await editorText()).toBe(LAB.replace("= 200Mi", "= 800Mi"));
    expect(await page.getAttribute("#status", "class")).toBe("bad");
  });

  test("a mistake dims the report and has a fix, and completion, hover and formatting answer", async () => {
    await open(`${NODE}deployment api{replicaz 3;usage memory=1Mi}\n`, "refused");
    await page.locator(".cm-lintRange-error", { hasText: "replicaz" }).waitFor();
    await page.waitForFunction(() => Number(getComputedStyle(document.querySelector("iframe")).opacity) < 0.5);
    await page.getByRole("button", { name: "Change to replicas" }).click();
    await page.click("#format");
    await untilText("deployment api { replicas 3; usage memory=1Mi }");
    await page.hover(".cm-line >> text=replicas");
    await page.locator(".help", { hasText: "Default: 1" }).waitFor();
    await page.press(".cm-content", "Control+End");
    await page.keyboard.type("expect surv");
    await page.getByRole("option", { name: "survives" }).click();
    await page.keyboard.type("(api)");
    await untilText("expect survives(api)");
    expect(await page.textContent("#status")).toMatch(/held/);
  });

  test("a manifest dropped on an example gets a scenario, and Back leaves it", async () => {
    await open(LAB);
    await drop("web.yaml");
    await untilText('import "web.yaml"');
    expect(await report().locator("main").textContent()).toContain("dropped-web");
    expect(await page.textContent("#files")).toContain("web.yamlin use");
    await page.goBack();
    await untilText("pod hog");
  });

  test("a manifest dropped on the user's scenario is imported, and a missing CSV is read when it comes", async () => {
    await open(`${NODE}pod p { usage memory=trace("load.csv") }\n`, "refused");
    expect(await page.textContent("#problems")).toContain("None of the files given is load.csv.");
    await drop("load.csv");
    await until("done");
    await drop("web.yaml");
    await untilText('import "web.yaml"');
    expect(await editorText()).toContain("pod p");
    await page.getByRole("button", { name: "Remove web.yaml" }).click();
    await until("refused");
  });

  test("a pasted manifest becomes a file, and stays out of the text and the address", async () => {
    await open(NODE);
    await page.locator(".cm-content").evaluate((editor, text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
    }, WEB);
    await untilText('import "pasted-1.yaml"');
    const inAddress = () => inflateSync(Buffer.from(page.url().split("#scenario=")[1], "base64url")).toString();
    await expect.poll(inAddress, { timeout: 60_000 }).toBe(`import "pasted-1.yaml"\n${NODE}`);
  });

  test("a dropped folder opens its scenario, which finds the manifests beside it", async () => {
    await drop("shop");
    await untilText("From a folder");
    expect(await report().locator("#provenance").textContent()).toContain("shop/k8s/web.yaml");
  });

  test("each case's report opens from the overview, and markup in a link stays text", async () => {
    const markup = "</script></head><img src=x onerror=alert(1)>";
    await open(`scenario "${markup}" { duration 1m }\n${NODE}case "${markup}" { }\ncase "other" { }`);
    await report().getByRole("link", { name: markup }).first().click();
    await report().getByRole("link", { name: "All cases" }).click();
    await report().locator("#overview").waitFor();
    expect(await report().locator("h1").textContent()).toBe(markup);
    expect(
      await report()
        .locator("body")
        .evaluate(() => origin),
    ).toBe("null");
    await page.selectOption("#cases", "other");
    await report().locator(".subtitle", { hasText: "other" }).waitFor();
  });

  test("an endless run leaves the page alive, and Stop ends its worker", async () => {
    await open(ENDLESS, "running");
    await page.waitForSelector("#progress[value]", { state: "attached" });
    const closed = Promise.any(page.workers().map((worker) => new Promise((resolve) => worker.on("close", resolve))));
    await page.getByRole("button", { name: "Stop" }).click();
    await until("stopped");
    await closed;
    await open(LAB);
  });

  test.each([
    ["cut short", hashOf(LAB).slice(0, -20), "damaged or cut short"],
    ["too long", hashOf("#".repeat(600_000)), "at most 500 kB"],
  ])("a link that is %s says so, and opens no example", async (_, hash, message) => {
    await page.goto(address + hash);
    await page.locator("#notice", { hasText: message }).waitFor();
    await until("empty");
  });

  test("the page, its workers and the report can make no request", async () => {
    let requests = 0;
    const server = createServer((_, response) => response.end(String(++requests)));
    await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => void server.close());
    const url = `http://127.0.0.1:${server.address().port}/`;
    await open(LAB);
    for (const place of [page, page.frames()[1], ...page.workers()])
      expect(await place.evaluate((to) => fetch(to, { mode: "no-cors" }).then(String, () => "refused"), url)).toBe(
        "refused",
      );
    expect(requests).toBe(0);
    await expect.poll(() => faults.join()).toContain("Content Security Policy");
    await page.reload();
    faults.length = 0;
  });

  test("on a phone one pane shows at a time, and nothing is wider than the screen", async () => {
    await page.setViewportSize({ width: 390, height: 800 });
    await until("done");
    expect([await page.isVisible("#editor"), await page.isVisible("#sliders")]).toEqual([false, true]);
    await page.click("#show-scenario");
    expect([await page.isVisible("#editor"), await page.isVisible("#sliders")]).toEqual([true, false]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  });

  test("a list of mistakes that appears does not cover the line that is being typed", async () => {
    await page.press(".cm-content", "Control+End");
    await page.keyboard.type("pod x { reqests cpu=1 }");
    await until("refused");
    const bottomOf = (selector: string) =>
      page.$$eval(selector, (all) => Math.round(all.at(-1).getBoundingClientRect().bottom));
    await expect
      .poll(async () => (await bottomOf(".cm-scroller")) - (await bottomOf(".cm-line")), { timeout: 60_000 })
      .toBeGreaterThanOrEqual(0);
  });
});
