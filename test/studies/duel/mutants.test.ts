// Small wrong variants of the kubelet's order. The duel must catch each with its defaults.
import { expect, test } from "vitest";
import { duel } from "../../../src/index.js";
import { firstExample } from "./first-example.js";

const excess = (pod) => pod.usage - pod.request;
const rising = (value) => (a, b) => Number(value(a)) - Number(value(b));
const falling = (value) => (a, b) => Number(value(b)) - Number(value(a));
const asText = (value) => (a, b) => Number(`${value(a)}` > `${value(b)}`) - Number(`${value(a)}` < `${value(b)}`);
const reversed = (key) => (a, b) => key(b, a);

const over = falling((pod) => pod.usage > pod.request);
const uses = falling((pod) => pod.usage > 0);
const priority = rising((pod) => pod.priority);
const size = falling(excess);
const name = asText((pod) => pod.pod);
const qos = rising((pod) => ["BestEffort", "Burstable", "Guaranteed"].indexOf(pod.qos));

const BYTES = [over, priority, size];
const keysFor = (signal) =>
  /inodes/.test(signal) ? [uses, priority, size] : /^pid/.test(signal) ? BYTES.slice(1) : BYTES;

/** Sorts from scratch, so that the order in which the candidates arrive cannot make up for a lost key. */
function orderWith(change, signals = /./) {
  return (pods, signal) => {
    const keys = [...(signals.test(signal) ? change(keysFor(signal)) : keysFor(signal)), name];
    return pods.toSorted((a, b) => keys.reduce((order, key) => order || key(a, b), 0));
  };
}

const replacing = (old, key, signals) => orderWith((keys) => keys.map((each) => (each === old ? key : each)), signals);
const dropping = (old, signals) => replacing(old, () => 0, signals);
const priorityAs = (value) =>
  replacing(
    priority,
    rising((pod) => value(pod.priority)),
  );
const excessAs = (value, signals) =>
  replacing(
    size,
    falling((pod) => value(excess(pod))),
    signals,
  );
const overAs = (isOver) => replacing(over, falling(isOver));
const swapping = (a, b, signals) =>
  orderWith((keys) => keys.map((key) => (key === a ? b : key === b ? a : key)), signals);
const BYTE_SIGNALS = /emory|fs.available/;

const MUTANTS = {
  "drops the request test": dropping(over),
  "drops the priority": dropping(priority),
  "drops the excess": dropping(size),
  "drops the test for inodes in use": dropping(uses),
  "reverses the request test": replacing(over, reversed(over)),
  "reverses the priority": replacing(priority, reversed(priority)),
  "reverses the excess": replacing(size, reversed(size)),
  "reverses the test for inodes in use": replacing(uses, reversed(uses)),
  "puts priority before the request test": swapping(over, priority, BYTE_SIGNALS),
  "puts excess before priority": swapping(priority, size),
  "puts priority before inodes in use": swapping(uses, priority, /inodes/),
  "puts class first": orderWith((keys) => [qos, ...keys]),
  "puts class before excess": orderWith((keys) => keys.toSpliced(-1, 0, qos)),
  "puts age before excess": orderWith((keys) =>
    keys.toSpliced(
      -1,
      0,
      falling((pod) => pod.startedSeconds),
    ),
  ),
  "counts usage at the request as over it": overAs((pod) => pod.usage >= pod.request),
  "never counts a pod without a request as over it": overAs((pod) => pod.request > 0 && pod.usage > pod.request),
  "always counts a pod without a request as over it": overAs((pod) => pod.request === 0 || pod.usage > pod.request),
  "tests usage against the limit": overAs((pod) => pod.usage > (pod.limit || pod.request)),
  "tests usage in whole mebibytes": overAs((pod) => Math.floor(pod.usage / 2 ** 20) > pod.request / 2 ** 20),
  "tests usage in 32 bits": overAs((pod) => pod.usage >>> 0 > pod.request >>> 0),
  "sorts priorities as text": replacing(
    priority,
    asText((pod) => pod.priority),
  ),
  "drops the sign of a priority": priorityAs(Math.abs),
  "takes negative priorities for 0": priorityAs((value) => Math.max(0, value)),
  "reads priorities as unsigned": priorityAs((value) => value >>> 0),
  "cuts priorities to 16 bits": priorityAs((value) => (value << 16) >> 16),
  "keeps priorities in single precision": priorityAs(Math.fround),
  "caps priorities at a million": priorityAs((value) => Math.min(value, 1e6)),
  "subtracts priorities in 32 bits": replacing(priority, (a, b) => (a.priority - b.priority) | 0),
  "cuts the excess to 32 bits": excessAs((value) => value | 0),
  "cuts the excess of inodes to 32 bits": excessAs((value) => value | 0, /nodefs.inodes/),
  "subtracts excesses in 32 bits": replacing(size, (a, b) => (excess(b) - excess(a)) | 0),
  "keeps the excess in single precision": excessAs(Math.fround),
  "rounds the excess to kibibytes": excessAs((value) => Math.round(value / 1024), BYTE_SIGNALS),
  "takes a negative excess for 0": excessAs((value) => Math.max(0, value)),
  "drops the sign of the excess": excessAs(Math.abs),
  "sorts excesses as text": replacing(size, reversed(asText(excess))),
  "ranks by usage, not excess": replacing(
    size,
    falling((pod) => pod.usage),
  ),
  "ranks by the share of the request": replacing(
    size,
    falling((pod) => pod.usage / (pod.request || 1)),
  ),
  "ranks inodes as bytes": orderWith(() => BYTES, /inodes/),
  "ranks processes as bytes": orderWith(() => BYTES, /^pid/),
  "is wrong only for the node's memory": dropping(priority, /^memory/),
  "is wrong only for allocatable memory": dropping(over, /^allocatable/),
  "is wrong only for nodefs": dropping(size, /nodefs.available/),
  "is wrong only for imagefs": dropping(over, /imagefs.available/),
  "is wrong only for the inodes of imagefs": dropping(uses, /imagefs.inodes/),
  "is wrong only for processes": dropping(size, /^pid/),
  "sorts only ten pods": (pods, signal) =>
    orderWith((keys) => keys)(pods.toSorted(name).slice(0, 10), signal).concat(pods.toSorted(name).slice(10)),
};

test("the order that they are variants of is the kubelet's", () => {
  expect(
    duel(
      orderWith((keys) => keys),
      { namespaces: ["default"], situations: 3000 },
    ).disagreements,
  ).toBe(0);
});

test.each(Object.entries(MUTANTS))("an order that %s is caught", (_, order) => {
  expect(firstExample(order)).toMatchObject({ confirmed: true });
});
