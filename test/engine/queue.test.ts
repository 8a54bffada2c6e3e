import { expect, test } from "vitest";
import { Phase, Queue } from "../../src/engine/queue.js";
import { Timer } from "../../src/engine/timer.js";

function logging() {
  const queue = new Queue(0, 100, 10);
  const log = [];
  return { queue, log, note: (name) => () => log.push(`${name}@${queue.nowMs}`) };
}

test("work runs in order of time, phase, rank and queueing", () => {
  const { queue, log, note } = logging();
  queue.at(5, Phase.kubelet, note("kubelet"));
  queue.at(5, Phase.kernel, note("node 2"), 2);
  queue.at(5, Phase.kernel, note("node 1, first"), 1);
  queue.at(5, Phase.kernel, note("node 1, second"), 1);
  queue.at(4, Phase.observation, note("earlier"));
  queue.at(101, Phase.actions, note("after the end"));
  queue.advance(1000);
  expect(log).toEqual(["earlier@4", "node 1, first@5", "node 1, second@5", "node 2@5", "kubelet@5"]);
});

test("work for a phase already past runs a millisecond later", () => {
  const { queue, log, note } = logging();
  queue.at(5, Phase.kernel, () => {
    queue.after(0, Phase.containers, note("past"));
    queue.after(0, Phase.kubelet, note("coming"));
  });
  queue.advance(100);
  expect(log).toEqual(["coming@5", "past@6"]);
});

test("a timer fires once, at the last time that it was set to", () => {
  const { queue, log, note } = logging();
  const [later, sooner, cancelled] = ["later", "sooner", "cancelled"].map(
    (name) => new Timer(queue, Phase.kernel, note(name)),
  );
  for (const timer of [later, sooner, cancelled]) timer.set(20);
  later.set(30);
  sooner.by(50);
  sooner.by(10);
  cancelled.cancel();
  queue.advance(100);
  expect(log).toEqual(["sooner@10", "later@30"]);
});
