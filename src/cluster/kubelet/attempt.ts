import type { Container } from "../store/objects.js";

/** What the kubelet remembers of one container. */
export interface Attempt {
  readonly container: Container;
  /** Counts its starts and stops, so that work queued for an earlier run is dropped. */
  epoch: number;
  /** It has been started since the sandbox was made, or needs no start. */
  isLaunched: boolean;
  /** Past its `startup`, now and ever. */
  isWarm: boolean;
  wasWarm: boolean;
  isSignalled: boolean;
  /** It has ended, and will not be restarted. */
  isDone: boolean;
  backOffMs: number | undefined;
}

export function firstAttempt(container: Container): Attempt {
  return {
    container,
    epoch: 0,
    isLaunched: false,
    isWarm: false,
    wasWarm: false,
    isSignalled: false,
    isDone: false,
    backOffMs: undefined,
  };
}
