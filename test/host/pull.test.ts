import { type ChildProcess, execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { PrometheusClient } from "../../src/host/prometheus-client.js";
import { pull } from "../../src/host/pull.js";
import { metricQueries } from "../../src/studies/pull/queries.js";
import { CLI, scratchFolder } from "../support/cli.js";

const START = 1_760_000_400;
const TOKEN = "s3cr3t-t0ken";

/** One container, whose value is the number of its minute. Only CPU and memory have data. */
function matrix({ query, start, end, step }) {
  const times = Array.from({ length: (end - start) / step + 1 }, (_, index) => Number(start) + index * step);
  const series = {
    metric: { namespace: "shop", pod: "db-0", container: "db" },
    values: times.map((time) => [time, `${(time - START) / 60}`]),
  };
  return {
    status: "success",
    data: { resultType: "matrix", result: /cpu_usage|working_set/.test(query) ? [series] : [] },
  };
}

/** A Prometheus on loopback. `fault` may give `[status, body, headers]` in place of the true answer. */
async function mock(fault = () => undefined) {
  const requests = [];
  const server = createServer((request, response) => {
    const url = new URL(request.url, "http://mock");
    const asked = { ...Object.fromEntries(url.searchParams), path: url.pathname, headers: request.headers };
    requests.push(asked);
    const [status, body, headers] = fault(asked, requests.length, response) ?? [200, matrix(asked)];
    if (status) response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

function pullFrom(url, out, steps = 100, access = {}) {
  const client = new PrometheusClient({ url: new URL(url), token: TOKEN, headers: [], firstDelayMs: 1, ...access });
  const queries = metricQueries({ namespaces: [], stepSeconds: 60 });
  return pull(client, { queries, startSeconds: START, stepSeconds: 60, steps, out });
}

const contentsOf = (folder) => readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]);
const cpuIn = (folder) => JSON.parse(readFileSync(join(folder, "cpu.json"), "utf8"));
const minutes = (length) => Array.from({ length }, (_, index) => index);

test("a long range is asked for in pieces, and every step is there once", async () => {
  const [{ url, requests }, out] = [await mock(), scratchFolder()];
  await pullFrom(`${url}/mimir/prometheus/`, out, 12_000);
  expect(cpuIn(out).series).toMatchObject([{ offset: 0, values: minutes(12_000) }]);
  expect(Math.max(...requests.map(({ start, end, step }) => (end - start) / step))).toBeLessThan(11_000);
  expect(new Set(requests.map(({ path }) => path))).toEqual(new Set(["/mimir/prometheus/api/v1/query_range"]));
});

test("a gap and a NaN stay gaps, and the files begin where the data does", async () => {
  const samples = [
    [START + 120, "1"],
    [START + 180, "NaN"],
    [START + 300, "2"],
  ];
  const { url } = await mock(() => [200, { status: "success", data: { result: [{ metric: {}, values: samples }] } }]);
  const out = scratchFolder();
  await pullFrom(url, out);
  expect(cpuIn(out)).toMatchObject({ start: START + 120, series: [{ offset: 0, values: [1, null, null, 2] }] });
});

describe("a fault", () => {
  const FAULTS = {
    429: () => [429, "slow down"],
    503: () => [503, "<html>Unavailable</html>"],
    partial: (asked) => [200, { ...matrix({ ...asked, query: "" }), warnings: ["store 2 did not answer"] }],
    "cut short": () => [200, '{"status":"success","data":{"res'],
    "could not be reached": (_, response) => [void response.destroy()],
  };

  test.each(Object.keys(FAULTS))("that passes is tried again: %s", async (name) => {
    const { url } = await mock((asked, count, response) => (count <= 3 ? FAULTS[name](asked, response) : undefined));
    const out = scratchFolder();
    await pullFrom(url, out);
    expect(cpuIn(out).series[0].values).toEqual(minutes(100));
  });

  test.each(Object.keys(FAULTS))("that lasts is named, and leaves earlier results whole: %s", async (name) => {
    const out = scratchFolder();
    await pullFrom((await mock()).url, out, 50);
    const before = contentsOf(out);
    const { url, requests } = await mock((asked, count, response) =>
      count > 1 ? FAULTS[name](asked, response) : undefined,
    );
    await expect(pullFrom(url, out)).rejects.toThrow(name);
    expect([contentsOf(out), requests.length]).toEqual([before, 7]);
  });

  test("doubles the wait each time, and waits longer if the server asks", async () => {
    const { url } = await mock((_, count) => [[500], [500], [429, "", { "Retry-After": "0.02" }]][count - 1]);
    const notes = [];
    await pullFrom(url, scratchFolder(), 10, { onRetry: (note) => notes.push(note) });
    expect(notes.map((note) => /in (\w+)\.$/.exec(note)[1])).toEqual(["1ms", "2ms", "20ms"]);
  });

  test("of size is met with smaller pieces", async () => {
    const error = { status: "error", error: "query processing would load too many samples into memory" };
    const { url } = await mock(({ start, end }) => (end - start > 1200 ? [422, error] : undefined));
    const out = scratchFolder();
    await pullFrom(url, out);
    expect(cpuIn(out).series[0].values).toEqual(minutes(100));
  });

  test.each([
    [[200, "<html>Sign in</html>"], "not its API"],
    [[400, { status: "error", error: "parse error" }], "parse error"],
    [[401, `bad token ${TOKEN}`], 'bad token …".*PODFALL_PROMETHEUS_TOKEN'],
  ])("that cannot pass stops at once: %j", async (answer, words) => {
    const { url, requests } = await mock(() => answer);
    await expect(pullFrom(url, scratchFolder())).rejects.toThrow(new RegExp(words));
    expect(requests).toHaveLength(1);
  });
});

test("a redirect is not followed, so the token goes nowhere else", async () => {
  const other = await mock();
  const { url } = await mock(() => [307, "", { Location: `${other.url}/api/v1/query_range` }]);
  await expect(pullFrom(url, scratchFolder())).rejects.toThrow("redirects");
  expect(other.requests).toEqual([]);
});

test("no data at all is an error, and a metric that has lost its data loses its file", async () => {
  const out = scratchFolder();
  await pullFrom((await mock()).url, out);
  const without = (pattern) =>
    mock((asked) => (pattern.test(asked.query) ? [200, matrix({ ...asked, query: "" })] : undefined));
  await expect(pullFrom((await without(/./)).url, out)).rejects.toThrow("no data");
  expect(existsSync(join(out, "cpu.json"))).toBe(true);
  await pullFrom((await without(/cpu/)).url, out);
  expect(readdirSync(out)).toEqual([".podfall.sha256", "memory.json"]);
});

describe("the command", () => {
  function command(args, cwd, env = {}) {
    let child: ChildProcess | undefined;
    const done = new Promise((resolve) => {
      const options = { cwd, env: { ...process.env, PODFALL_PROMETHEUS_TOKEN: "", ...env } };
      child = execFile(process.execPath, [CLI, "pull", ...args], options, (error, stdout, stderr) =>
        resolve({ status: error?.code ?? 0, output: stderr + stdout }),
      );
    });
    return Object.assign(done, { child });
  }
  const RANGE = ["--from", "2025-10-09T11:00+02:00", "--to", "2025-10-09T10:00"];

  test("sends the token and the headers, shows and saves neither, and notes each metric without data", async () => {
    const [{ url, requests }, cwd] = [await mock(), scratchFolder()];
    const args = ["--prometheus", url, ...RANGE, "-n", "shop,pay", "--header", "X-Scope-OrgID: tenant-7"];
    const { status, output } = await command(args, cwd, { PODFALL_PROMETHEUS_TOKEN: `${TOKEN}\n` });
    expect([status, output]).toEqual([0, expect.stringMatching(/throttling: no data[\s\S]*Pulled 1h/)]);
    expect(requests[0]).toMatchObject({
      start: `${START}`,
      query: expect.stringContaining('namespace=~"shop|pay"'),
      headers: { authorization: `Bearer ${TOKEN}`, "x-scope-orgid": "tenant-7" },
    });
    expect(output + contentsOf(join(cwd, "metrics"))).not.toMatch(/s3cr3t|tenant-7/);
  });

  test("sends a URL's password, and does not show it", async () => {
    const { url, requests } = await mock(() => [403, "no"]);
    const { output } = await command(["--prometheus", url.replace("//", "//me:p%40ss@"), ...RANGE], scratchFolder());
    expect(requests[0].headers.authorization).toBe(`Basic ${btoa("me:p@ss")}`);
    expect(output).toContain(`Prometheus at ${url} answered 403`);
  });

  test("leaves nothing behind when it is interrupted", async () => {
    const cwd = scratchFolder();
    const { url } = await mock((_, count) => (count === 2 ? [void running.child.kill("SIGINT")] : undefined));
    const running = command(["--prometheus", url, ...RANGE], cwd);
    await running;
    expect([running.child.signalCode, readdirSync(cwd)]).toEqual(["SIGINT", []]);
  });

  test.each([
    [["--traffic", "sum(http_requests_total)"], "rate"],
    [["--last", "1d", "--from", "2025-01-01"], "not both"],
    [["--last", "1000d", "--step", "1s"], "beyond a limit"],
  ])("refuses %j before it asks anything", async (args, words) => {
    const { url, requests } = await mock();
    const result = await command(["--prometheus", url, ...args], scratchFolder());
    expect([result, requests]).toEqual([{ status: 2, output: expect.stringContaining(words) }, []]);
  });
});
