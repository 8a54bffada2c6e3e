import { execFileSync } from "node:child_process";

/** Makes a repository with one commit of all that the folder holds, and gives a function that runs git in it. */
export function repositoryOf(cwd: string) {
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], { cwd, encoding: "utf8" });
  git("init", "-q");
  git("add", ".");
  git("commit", "-q", "-m", "base");
  return git;
}
