// The queries that count what has happened.
import type { ClusterEvent } from "../../cluster/store/events.js";
import { COUNTED } from "./counted.js";
import type { Asked, ProbeMaker, Victim } from "./subjects.js";

type Test = (event: ClusterEvent) => boolean;

function follow(asked: Asked, test: Test, note: (event: ClusterEvent) => void): void {
  asked.world.cluster.signals.event.on((event) => {
    if (test(event) && asked.isInWindow(event.timeMs) && asked.isAboutEvent(event)) note(event);
  });
}

function counter(test: Test): (asked: Asked) => () => number {
  return (asked) => {
    let count = 0;
    follow(asked, test, () => count++);
    return () => count;
  };
}

function lister(test: Test): ProbeMaker {
  return (asked) => {
    const victims: Victim[] = [];
    follow(asked, test, ({ pod }) => pod && victims.push({ workload: pod.workload, pod: pod.name }));
    return () => victims;
  };
}

const events: ProbeMaker = (asked) => {
  const { event: name, reason, container, message, node } = asked.query;
  const matches: Test = (event) =>
    event.name === name &&
    (reason === undefined || event.reason === reason) &&
    (container === undefined || event.container?.spec.name === container) &&
    (message === undefined || (event.message ?? "").includes(message)) &&
    (node === undefined || (event.node !== undefined && asked.isAboutNode(event.node)));
  return counter(matches)(asked);
};

const survives: ProbeMaker = (asked) => {
  const { signals, queue } = asked.world.cluster;
  const deaths = counter((event) => COUNTED.evictions(event) || COUNTED.oomKills(event) || COUNTED.preemptions(event))(
    asked,
  );
  let [hasRun, wasLost] = [false, false];
  signals.containerStarted.on(({ pod, spec }) => {
    hasRun ||= spec.role === "app" && asked.isAboutPod(pod);
  });
  signals.containerStopped.on(({ pod }) => {
    const isLost = pod.node?.isAlive === false || pod.stop?.cause === "NodeLost";
    wasLost ||= isLost && asked.isInWindow(queue.nowMs) && asked.isAboutPod(pod);
  });
  return () => hasRun && !wasLost && deaths() === 0;
};

/** A claim has no object to hold its refusal. */
const message: ProbeMaker = (asked) => {
  const { subject } = asked.query;
  let refusal = "";
  if (subject?.claim || subject?.pod) {
    asked.world.cluster.signals.event.on((event) => {
      if (event.refused && asked.isAboutEvent(event)) refusal = event.message ?? "";
    });
    return () => asked.pod?.message ?? refusal;
  }
  return () => asked.workloads[0].lastMessage;
};

export const EVENT_PROBES = {
  evicted: lister(COUNTED.evictions),
  oomKilled: lister(COUNTED.oomKills),
  evictions: counter(COUNTED.evictions),
  oomKills: counter(COUNTED.oomKills),
  restarts: counter(COUNTED.restarts),
  preemptions: counter(COUNTED.preemptions),
  rejections: counter(COUNTED.rejections),
  events,
  survives,
  message,
} satisfies Record<string, ProbeMaker>;
