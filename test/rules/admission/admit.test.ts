import { expect, test } from "vitest";
import { sixDecimals } from "../../../src/rules/admission/limit-bounds.js";
import { checkFiles } from "../../support/check.js";
import { list, object, podSpec } from "../../support/manifests.js";

// Rules of the API server that no recording reaches.
const check = (...objects: object[]) => checkFiles({ "a.json": list(...objects) });
const limited = (limits: object, more?: object) => podSpec({ limits }, more);

test.each([
  [limited({ "hugepages-2Mi": "4Mi" }), "spec.containers[0].resources: Forbidden: HugePages require cpu or memory"],
  [
    limited({ cpu: "1", "hugepages-2Mi": "3Mi" }),
    'Invalid value: "3Mi": 3Mi is not positive integer multiple of hugepages-2Mi',
  ],
  [podSpec({}, { initContainers: [{ name: "app" }] }), 'spec.initContainers[0].name: Duplicate value: "app"'],
  [{ containers: [] }, "spec.containers: Required value"],
  [limited({ storage: "1Gi" }), "must be a standard resource for containers"],
])("an invalid pod is refused: %#", async (spec, message) => {
  expect((await check(object("Pod", "p", spec))).admission).toMatchObject([
    { admitted: false, message: expect.stringContaining(message) },
  ]);
});

test("huge pages are charged under both their names, and overhead counts", async () => {
  const hard = {
    "hugepages-2Mi": "1Gi",
    "requests.hugepages-2Mi": "1Gi",
    "requests.memory": "1Gi",
    "limits.cpu": "1",
    services: "1",
  };
  const pod = limited(
    { cpu: "100m", memory: "100Mi", "hugepages-2Mi": "4Mi" },
    { overhead: { memory: "20Mi", cpu: "50m" } },
  );
  const { quotas } = await check(object("ResourceQuota", "q", { hard }), object("Pod", "p", pod));
  expect(quotas[0].used).toEqual({
    "hugepages-2Mi": "4Mi",
    "requests.hugepages-2Mi": "4Mi",
    "requests.memory": "120Mi",
    "limits.cpu": "150m",
  });
});

test("a quota can forbid affinity across namespaces", async () => {
  const quota = object("ResourceQuota", "q", { hard: { pods: "0" }, scopes: ["CrossNamespacePodAffinity"] });
  const near = (term: object) =>
    podSpec(
      {},
      {
        affinity: { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: "z", ...term }] } },
      },
    );
  const { admission } = await check(
    quota,
    object("Pod", "own", near({})),
    object("Pod", "any", near({ namespaceSelector: {} })),
  );
  expect(admission.map(({ admitted }) => admitted)).toEqual([true, false]);
});

test.each([
  [{ type: "Container", min: { cpu: "2" }, max: { cpu: "1" } }, "min value 2 is greater than max value 1"],
  [
    { type: "Container", default: { cpu: "1" }, defaultRequest: { cpu: "2" } },
    "default request value 2 is greater than default limit value 1",
  ],
  [{ type: "Container", maxLimitRequestRatio: { cpu: "500m" } }, "ratio 500m is less than 1"],
  [{ type: "Pod", default: { cpu: "1" } }, "may not be specified when `type` is 'Pod'"],
])("a LimitRange that contradicts itself has no effect: %#", async (item, cause) => {
  const { admission, diagnostics } = await check(
    object("LimitRange", "r", { limits: [item] }),
    object("Pod", "p", podSpec()),
  );
  expect(diagnostics).toMatchObject([{ code: "refused-limit-range", message: expect.stringContaining(cause) }]);
  expect(admission).toMatchObject([{ admitted: true, qosClass: "BestEffort" }]);
});

test("a ratio's last decimal is rounded as Go rounds it", () => {
  expect([257 / 128, 259 / 128, 7 / 3].map(sixDecimals)).toEqual(["2.007812", "2.023438", "2.333333"]);
});
