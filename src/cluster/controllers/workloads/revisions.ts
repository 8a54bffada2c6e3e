import { templateKey } from "../../../rules/workloads/template.js";
import type { PodSpec } from "../../../scenario/objects/pod.js";

export interface Revision {
  readonly number: number;
  /** A patch that changes only usage replaces the template without making a new revision. */
  template: PodSpec;
}

/** A workload's templates, counted from 1. Going back to an earlier one brings back its number, as a hash would. */
export class Revisions {
  current: Revision;
  private count = 1;
  /**
   * The revisions that a patch can go back to, by `templateKey`, once there has been one. A restart annotates the
   * template, so no earlier one can match.
   */
  private sinceRestart: Map<string, Revision> | undefined;

  constructor(template: PodSpec) {
    this.current = { number: 1, template };
  }

  /** Makes this template the current one. Returns whether that changed the revision. */
  adopt(template: PodSpec): boolean {
    const previous = this.current;
    if (template === previous.template) return false;
    const key = templateKey(template);
    this.sinceRestart ??= new Map([[templateKey(previous.template), previous]]);
    this.current = this.sinceRestart.get(key) ?? { number: ++this.count, template };
    this.current.template = template;
    this.sinceRestart.set(key, this.current);
    return this.current !== previous;
  }

  restart(): void {
    this.sinceRestart = undefined;
    this.current = { number: ++this.count, template: this.current.template };
  }
}
