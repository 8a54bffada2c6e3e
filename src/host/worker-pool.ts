import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { Piscina } from "piscina";
import { InputError } from "../diagnostics/diagnostic.js";
import type { Bindings } from "../scenario/plan.js";
import type { RunMany, RunOutcome, RunRequest } from "../studies/runner/outcome.js";
import { sha256 } from "./hashing-files.js";
import {
  type Batch,
  type BatchReply,
  CONTROL_CELLS,
  IS_CANCELLED,
  POSITION,
  type WorkerSetup,
} from "./worker-protocol.js";

/** Long enough to hide the cost of a message, short enough that the workers finish together. */
const BATCH_MS = 20;
const MOST_RUNS_IN_BATCH = 64;
/** Outcomes are read in order, so a worker needs more to do while the reader waits for an earlier batch. */
const BATCHES_PER_WORKER = 4;

/** A run that gave no outcome. `cause` is an `InputError` where the user's eviction order said why. */
export class RunCrash extends Error {
  constructor(
    readonly bindings: Bindings,
    override readonly cause: unknown,
  ) {
    super("A worker crashed.");
  }
}

interface PendingBatch<T> {
  readonly plannedRuns: readonly T[];
  readonly control: Int32Array;
  readonly reply: Promise<BatchReply>;
}

/** The bundler puts this code either beside the worker's entry or in a folder below it. */
function workerFile(): string {
  const [beside, above] = ["./worker.js", "../worker.js"].map((path) => fileURLToPath(new URL(path, import.meta.url)));
  return existsSync(beside) ? beside : above;
}

/** Differs between any two builds that could run differently, since the entry names its chunks by their hashes. */
export function workerBuild(): string {
  return sha256(process.version + readFileSync(workerFile(), "utf8"));
}

function take<T>(source: Iterator<T>, count: number): T[] {
  const taken: T[] = [];
  for (let next = source.next(); !next.done; next = source.next()) if (taken.push(next.value) === count) break;
  return taken;
}

class Dispatcher {
  private batchSize = 1;

  constructor(
    private readonly pool: Piscina<Batch, BatchReply>,
    private readonly jobs: number,
  ) {}

  async *runMany<T extends RunRequest>(plannedRuns: Iterable<T>): AsyncGenerator<{ planned: T; outcome: RunOutcome }> {
    const source = plannedRuns[Symbol.iterator]();
    const pending: PendingBatch<T>[] = [];
    try {
      for (this.refill(pending, source); pending.length > 0; this.refill(pending, source)) {
        const { plannedRuns: sent, control, reply } = pending[0];
        const crash = (cause: unknown): never => {
          throw new RunCrash(sent[Atomics.load(control, POSITION)].bindings, cause);
        };
        const { outcomes, elapsedMs, mistakes } = await reply.catch(crash);
        pending.shift();
        for (const [index, outcome] of outcomes.entries()) yield { planned: sent[index], outcome };
        if (mistakes !== undefined) crash(new InputError(mistakes));
        this.batchSize = Math.min(MOST_RUNS_IN_BATCH, Math.ceil((BATCH_MS * outcomes.length) / elapsedMs));
      }
    } finally {
      for (const { control } of pending) Atomics.store(control, IS_CANCELLED, 1);
    }
  }

  private refill<T extends RunRequest>(pending: PendingBatch<T>[], source: Iterator<T>): void {
    while (pending.length < this.jobs * BATCHES_PER_WORKER) {
      const plannedRuns = take(source, this.batchSize);
      if (plannedRuns.length === 0) return;
      const control = new Int32Array(new SharedArrayBuffer(CONTROL_CELLS * Int32Array.BYTES_PER_ELEMENT));
      const runs = plannedRuns.map(({ bindings, measure, isOfBase, usageFactor }) => ({
        bindings,
        measure,
        isOfBase,
        usageFactor,
      }));
      const reply = this.pool.run({ runs, control });
      // A failure is raised when its turn comes, or never if the caller has stopped reading.
      reply.catch(() => undefined);
      pending.push({ plannedRuns, control, reply });
    }
  }
}

/** Lends `work` a pool of threads. Even one job gets a thread, which keeps this one free to show progress. */
export async function withWorkers<T>(
  setup: WorkerSetup,
  jobs: number,
  work: (runMany: RunMany) => Promise<T>,
): Promise<T> {
  const { Piscina } = await import("piscina");
  const pool = new Piscina<Batch, BatchReply>({
    filename: workerFile(),
    workerData: setup,
    minThreads: jobs,
    maxThreads: jobs,
    recordTiming: false,
  });
  // A worker that dies between batches loses no run, and piscina replaces it.
  pool.on("error", () => undefined);
  const dispatcher = new Dispatcher(pool, jobs);
  try {
    return await work((plannedRuns) => dispatcher.runMany(plannedRuns));
  } finally {
    await pool.destroy();
  }
}
