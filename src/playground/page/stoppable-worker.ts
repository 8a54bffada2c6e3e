import { type Remote, wrap } from "comlink";
import type { SourceFile } from "../../input/files.js";
import type { EditedScenario, Workspace } from "../workspace.js";

interface Waiter {
  resolve(nothing: undefined): void;
  reject(error: Error): void;
}

/** A workspace in a Web Worker, which is started when it is needed. Stopping ends the thread, whatever it is doing. */
export class StoppableWorker {
  private running: { readonly worker: Worker; readonly workspace: Remote<Workspace> } | undefined;
  private readonly waiters = new Map<Promise<unknown>, Waiter>();
  private dropped: readonly SourceFile[] = [];

  constructor(
    private readonly scriptUrl: string,
    private readonly examples: readonly EditedScenario[],
  ) {}

  setFiles(dropped: readonly SourceFile[]): void {
    this.dropped = dropped;
    void this.running?.workspace.setFiles(dropped, this.examples);
  }

  /** Gives nothing if the worker is stopped first. */
  ask<Answer>(question: (workspace: Remote<Workspace>) => Promise<Answer>): Promise<Answer | undefined> {
    const answer = question(this.start());
    return new Promise((resolve, reject) => {
      this.waiters.set(answer, { resolve, reject });
      answer.finally(() => this.waiters.delete(answer)).then(resolve, reject);
    });
  }

  /** A warm worker runs faster than a new one, so what it is doing gets a moment to finish. */
  async stopUnlessDoneIn(waitMs: number): Promise<void> {
    const answers = [...this.waiters.keys()];
    await Promise.race([Promise.allSettled(answers), new Promise((resolve) => setTimeout(resolve, waitMs))]);
    if (answers.some((answer) => this.waiters.has(answer))) this.stop();
  }

  stop(): void {
    if (this.waiters.size > 0) this.end((waiter) => waiter.resolve(undefined));
  }

  start(): Remote<Workspace> {
    if (this.running === undefined) {
      const worker = new Worker(this.scriptUrl);
      worker.addEventListener("error", ({ message }) => this.end((waiter) => waiter.reject(new Error(message))));
      this.running = { worker, workspace: wrap<Workspace>(worker) };
      this.setFiles(this.dropped);
    }
    return this.running.workspace;
  }

  private end(tell: (waiter: Waiter) => void): void {
    this.running?.worker.terminate();
    this.running = undefined;
    this.waiters.forEach(tell);
    this.waiters.clear();
  }
}
