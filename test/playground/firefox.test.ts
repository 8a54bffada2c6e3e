// Firefox has another JavaScript engine than the command. Playwright drives only its own build of it, hence Puppeteer.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { findBrowser } from "../output/pages/browsers.js";
import { podfall, scratchFolder } from "../support/cli.js";

const executablePath = findBrowser("firefox-esr", "firefox");
const PATIENCE = { timeout: 60_000 };
const dataOf = (html: string) => JSON.parse(/id="data">(.*?)<\/script>/s.exec(html)[1]);

test.skipIf(executablePath === undefined)(
  "in Firefox the lab's report is the command's, and follows a slider",
  async () => {
    const cwd = scratchFolder({ "scenario.pf": readFileSync("scenarios/lab.pf", "utf8") });
    podfall(["playground"], { cwd });
    podfall(["run", "scenario.pf", "--out", "lab"], { cwd });
    const browser = await (await import("puppeteer-core")).launch({ browser: "firefox", executablePath, ...PATIENCE });
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    await page.setViewport({ width: 1400, height: 900 });
    await page.goto(pathToFileURL(join(cwd, "podfall.html")).href);
    await page.waitForSelector("body[data-state=done]", PATIENCE);
    const shown = await page.$eval("iframe:not(.loading)", ({ srcdoc }) => srcdoc);
    expect(dataOf(shown)).toEqual(dataOf(readFileSync(join(cwd, "lab/report.html"), "utf8")));

    await page.focus("#sliders input");
    await page.keyboard.press("End");
    await page.waitForSelector("body[data-state=done] #status.bad", PATIENCE);
  },
);
