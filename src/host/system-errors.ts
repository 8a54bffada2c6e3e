import { getSystemErrorMap } from "node:util";
import { fail, type Span } from "../diagnostics/diagnostic.js";

/** The operating system's words for a failure, such as "no space left on device". */
export function causeOf(error: unknown): string {
  const { errno, message } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
}

export function refuseUnreadable(path: string, error: unknown, span?: Span): never {
  return fail("cannot-read", `Cannot read ${path}: ${causeOf(error)}.`, span);
}
