export const STUDY_CODES = {
  "nothing-to-test": "No scenario had an expectation or a recording, so there was nothing to pass or fail.",
  "bad-recording": "A recording beside a scenario cannot be read. `podfall test --update` writes it anew.",
  "stale-recording":
    "Nothing was held against a recording, so `test` fails. Its case, scenario or order was renamed, or `--eviction-order` was left out.",
  "assumed-usage": "`size` would answer from usage that nobody gave. Give `usage` or `measured`, or `--assume-usage`.",
  "bad-share": "`merge` was given a share that is damaged, repeated or from another sweep, or one is missing.",
  "cannot-resume":
    "The folder holds the runs of a stopped sweep or search, and its files or flags have changed. `--restart` discards them.",
  "job-needs": "The printed Job needs an image or files that you must provide.",
  "worker-crashed": "A worker thread died during a run. The sweep stops, and earlier results are left whole.",
} as const;
