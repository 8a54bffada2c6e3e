import { getHeapStatistics } from "node:v8";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import type { Files } from "../input/files.js";
import { chooseSampling } from "../output/tables/sampling.js";
import type { Plan } from "../scenario/plan.js";
import { EXIT, printFailure } from "./console.js";

const MB = 2 ** 20;
const POLL_MS = 250;
/** What a small file can come to through its loops, and what each further byte can through its cases. */
const LEAST_NEED_BYTES = 400 * MB;
const NEED_PER_FILE_BYTE = 1000;
const NEED_PER_CONTAINER_BYTES = 20_000;

export function outOfMemory(advice: string = ""): Diagnostic {
  const limitMb = Math.round(getHeapStatistics().heap_size_limit / MB);
  return {
    severity: "error",
    code: "out-of-memory",
    message: "podfall ran out of memory. Earlier results are as they were.",
    suggestion:
      `Give it more, as with NODE_OPTIONS=--max-old-space-size=${2 ** Math.ceil(Math.log2(limitMb * 1.5))}, or make the input smaller. ${advice}`.trim(),
  };
}

/**
 * Ends the command with a message when the heap is full, where V8 would abort with a native stack. Only a debugger is
 * told beforehand, and attaching one costs about 40 ms, so a command that must start fast waits until there is a risk.
 */
export class MemoryWatch {
  private readonly limitBytes = getHeapStatistics().heap_size_limit;
  private isStarted = false;

  async start(): Promise<void> {
    if (this.isStarted || !process.features.inspector) return;
    this.isStarted = true;
    const failure = outOfMemory();
    const session = new (await import("node:inspector")).Session();
    session.connect();
    session.on("Debugger.paused", ({ params }) => {
      if (params.reason !== "OOM") return session.post("Debugger.resume");
      printFailure([failure]);
      process.exit(EXIT.badInput);
    });
    session.post("Debugger.enable");
  }

  async expectRuns(plans: readonly Plan[]): Promise<void> {
    for (const plan of plans)
      await this.expect(chooseSampling(plan, ["containers"]).rowsPerSample * NEED_PER_CONTAINER_BYTES);
  }

  /** Starts once the heap grows, or once so much has been read from these files that it could. */
  watching(files: Files): Files {
    setInterval(() => this.expect(0), POLL_MS).unref();
    let needBytes = LEAST_NEED_BYTES;
    const read: Files["read"] = async (name, limit, span) => {
      const file = await files.read(name, limit, span);
      needBytes += file.bytes.length * NEED_PER_FILE_BYTE;
      await this.expect(needBytes);
      return file;
    };
    return { ...files, read };
  }

  /** Starts if the heap, with this much more in it, would be a quarter full. */
  private async expect(bytes: number): Promise<void> {
    if (getHeapStatistics().used_heap_size + bytes > this.limitBytes / 4) await this.start();
  }
}
