import type { EvictionOrderChoice } from "../../rules/eviction/ranking.js";
import type { Plan } from "../../scenario/plan.js";
import type { Listener } from "../../simulation/rows.js";
import { Run } from "../../simulation/run.js";
import { withTieCaution } from "../../simulation/ties.js";
import { withCascadeRemedies } from "../../studies/explain/cascade-remedies.js";
import type { Sampling } from "../tables/sampling.js";
import { joinListeners, type SinkFor, tableListener } from "../tables/table-listener.js";
import { type Disruption, disruptionListener } from "./disruptions.js";
import { IncidentRecorder } from "./incidents.js";
import type { Origin } from "./provenance.js";
import type { RunAccount } from "./run-account.js";

/** How long the run may go without a pause, in which its host waits for the disk, shows progress and handles Ctrl-C. */
const SLICE_MS = 40;
const MOST_TICKS_A_STEP = 30;
const MOST_ROWS_A_STEP = 5000;

export interface AccountedRunSettings {
  readonly origin: Origin;
  /** Inside the result folder; empty for a lone case. */
  readonly folder: string;
  readonly sampling: Sampling;
  readonly evictionOrder?: EvictionOrderChoice;
  readonly page?: { readonly listener: Listener; addDisruption(disruption: Disruption): void };
  readonly tableSinks?: readonly SinkFor[];
  readonly tracksPeaks?: boolean;
  readonly pause: (share: number) => Promise<void> | void;
}

async function advanceInSlices(
  run: Run,
  { warmupMs, durationMs, tickMs }: Plan,
  { sampling: { everyMs, rowsPerSample }, pause }: AccountedRunSettings,
): Promise<void> {
  const stepMs = Math.min(tickMs * MOST_TICKS_A_STEP, everyMs * Math.ceil(MOST_ROWS_A_STEP / rowsPerSample));
  let pauseAtMs = performance.now() + SLICE_MS;
  for (let untilMs = stepMs - warmupMs; untilMs < durationMs; untilMs += stepMs) {
    run.advance(untilMs);
    if (performance.now() < pauseAtMs) continue;
    await pause((untilMs + warmupMs) / (durationMs + warmupMs));
    pauseAtMs = performance.now() + SLICE_MS;
  }
}

/** Simulates one case for its account. The command and the playground both do it here, so they tell the same. */
export async function accountedRun(
  plan: Plan,
  settings: AccountedRunSettings,
): Promise<{ outcome: RunAccount; warnings: Run["warnings"] }> {
  const { origin, folder, sampling, evictionOrder, page, tableSinks = [], tracksPeaks } = settings;
  const recorder = new IncidentRecorder(() => run.cluster);
  const listener = joinListeners([
    { event: (event) => recorder.addEvent(event) },
    disruptionListener(
      () => run.cluster,
      (disruption) => {
        recorder.addDisruption(disruption);
        page?.addDisruption(disruption);
      },
      evictionOrder,
    ),
    page?.listener ?? {},
    tableListener(tableSinks, () => run.cluster),
  ]);
  const run: Run = new Run(plan, { listener, tracksPeaks, sampleEveryMs: sampling.everyMs, evictionOrder });
  await advanceInSlices(run, plan, settings);
  const found = withCascadeRemedies(plan, withTieCaution(plan, run.finish(), evictionOrder), evictionOrder);
  const assumptions = sampling.assumption ? [...found.assumptions, sampling.assumption] : found.assumptions;
  const summary = { ...found, assumptions, sampleSeconds: sampling.everyMs / 1000 };
  const incidents = recorder.incidents(run.cluster);
  return {
    outcome: { plan, summary, incidents, nodeCount: run.cluster.nodes.size, origin, folder },
    warnings: run.warnings,
  };
}
