import { readFileSync } from "node:fs";
import { dump } from "js-yaml";
import { describe, expect, test } from "vitest";
import { resourcesJson } from "../../../src/output/terminal/check-json.js";
import { defaultedLimitRange } from "../../../src/rules/admission/limit-defaults.js";
import { formatQuantity, parseQuantity, storedQuantity } from "../../../src/units/quantity.js";
import { checkFiles } from "../../support/check.js";
import { object, podSpec, read } from "../../support/manifests.js";

function recorded(name: string) {
  const text = readFileSync(new URL(`../../recordings/control-plane/${name}.jsonl`, import.meta.url), "utf8");
  return text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

function asRecorded({ namespace: _, workload: __, effective: ___, reason, ...entry }) {
  return reason === undefined ? entry : { ...entry, code: reason === "Validation" ? 422 : 403 };
}

/** The server leaves out empty lists of amounts. */
function withoutEmpty(value: unknown) {
  const isEmpty = (each: unknown) => JSON.stringify(each) === "{}";
  return JSON.parse(JSON.stringify({ value }, (_, each) => (isEmpty(each) ? undefined : each))).value;
}

describe("admission answers as the recorded API server did", () => {
  const cases = recorded("admission");

  test("every case is replayed", () => {
    expect([cases.length, cases.flatMap((each) => each.expect).length]).toEqual([356, 1450]);
  });

  test.each(cases)("$name", async ({ objects, expect: verdicts, quotaUsed, limitRanges }) => {
    const yaml = objects.map((each) => dump(each)).join("---\n");
    const { admission, quotas } = await checkFiles({ "case.yaml": yaml });
    expect(withoutEmpty(admission.map(asRecorded))).toEqual(withoutEmpty(verdicts));
    expect(Object.fromEntries(quotas.map(({ name, used }) => [name, used]))).toEqual(quotaUsed);
    const stored = read(yaml)
      .specs("limitRange")
      .map(defaultedLimitRange)
      .map(({ name, items }) => [name, items]);
    const text = JSON.stringify(Object.fromEntries(stored), (_, each) =>
      each instanceof Map ? resourcesJson(each) : each,
    );
    expect(withoutEmpty(JSON.parse(text))).toEqual(withoutEmpty(limitRanges));
  });
});

describe("quantities are read and spelled as the recorded API server did", () => {
  const cases = recorded("quantities");
  const check = (text: string) => checkFiles({ "q.json": object("Pod", "q", podSpec({ requests: { memory: text } })) });

  test.each(cases.filter(({ valid }) => !valid))("$text is no quantity", async ({ text }) => {
    await expect(check(text)).rejects.toMatchObject({ diagnostics: [{ code: "bad-number" }] });
  });

  test.each(cases.filter(({ valid }) => valid))(
    "$text is $stored",
    async ({ text, canonical, stored, milli, podError }) => {
      expect(formatQuantity(parseQuantity(text))).toBe(canonical);
      expect(parseQuantity(formatQuantity(storedQuantity(parseQuantity(text)))).nanos).toBe(BigInt(milli) * 1_000_000n);
      const [pod] = (await check(text)).admission;
      expect(pod.message).toBe(podError);
      if (podError === undefined) expect(pod.containers[0].requests.memory).toBe(stored);
    },
  );

  test("the warnings of fractional bytes differ only where the server's 64-bit thousandths overflow", async () => {
    const differing = [];
    for (const { text, podWarning } of cases.filter(({ valid }) => valid)) {
      if ((await check(text)).diagnostics[0]?.message !== podWarning) differing.push(text);
    }
    expect(differing).toEqual(["1Ei", "7Ei", "123456789012345678901234567890"]);
  });
});
