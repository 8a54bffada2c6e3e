import { expect, test } from "vitest";
import { BUDGET_EXHAUSTED, budgetStatus, evictionRefusal } from "../../src/rules/budgets.js";

const count = (value) => ({ value, isPercent: false });
const percent = (value) => ({ value, isPercent: true });
const covering = (kind, desired, healthyCount = desired) => [
  { spec: { kind }, desired, podCount: desired, healthyCount },
];

test.each([
  ["70% of 3 rounds up to all", { minAvailable: percent(70) }, covering("Deployment", 3), 0],
  ["10% of 1 rounds up to one", { maxUnavailable: percent(10) }, covering("Deployment", 1), 1],
  ["an unready replica uses the allowance", { maxUnavailable: count(2) }, covering("StatefulSet", 5, 4), 1],
  ["a whole minimum needs no controller", { minAvailable: count(1) }, covering("Pod", 3), 2],
  ["maxUnavailable does", { maxUnavailable: count(1) }, covering("Pod", 3), 0],
  ["a DaemonSet has no replica count", { maxUnavailable: count(1) }, covering("DaemonSet", 3), 0],
])("%s", (_, budget, covered, allowed) => {
  expect(budgetStatus(budget, covered).disruptionsAllowed).toBe(allowed);
});

test.each([
  ["a Pending pod goes unchecked", "Pending", false, 0, undefined],
  ["an unready pod goes while the others meet the budget", "Running", false, 2, undefined],
  ["but not while they do not", "Running", false, 1, BUDGET_EXHAUSTED],
  ["unless the policy is AlwaysAllow", "Running", true, 1, undefined],
])("%s", (_, phase, alwaysAllowsUnhealthy, healthy, answer) => {
  const budget = { minAvailable: count(2), alwaysAllowsUnhealthy };
  const status = () => budgetStatus(budget, covering("Deployment", 3, healthy));
  expect(evictionRefusal({ phase, isReady: false }, [budget], status)).toBe(answer);
});
