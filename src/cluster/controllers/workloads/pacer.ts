import { Phase, type Queue } from "../../../engine/queue.js";
import { API_REQUEST_MS } from "../../../rules/workloads/back-off.js";

/** A kubelet turns a pod away in no time, so only the API's rate limit keeps that loop from spinning. */
export class Pacer {
  private lastTurnMs = -Infinity;

  constructor(private readonly queue: Queue) {}

  inTurn(replace: () => void): void {
    this.lastTurnMs = Math.max(this.lastTurnMs, this.queue.nowMs) + API_REQUEST_MS;
    this.queue.at(this.lastTurnMs, Phase.controllers, replace);
  }
}
