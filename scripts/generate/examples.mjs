// What the page of diagrams shows beside the grammar: an example of each statement, and each token in words.

/** By rule: the heading of docs/language.md that explains it, and an example of each word that opens it. */
export const STATEMENTS = {
  scenario: ["scenario", 'scenario "Summer sale" { duration 2h; warmup 5m }'],
  import: ["importing-and-patching", 'import "k8s/"'],
  measured: ["measured", 'measured "usage.csv" { repeat 1d }'],
  machines: ["machines", 'machines "prices.csv"'],
  definition: [
    "statements",
    "param workers = 3",
    "curve visitors = wave(100, 900, period: 1d)",
    "formula heap = 300Mi + 2Mi * load",
    'metric "queue-length" = line(0s: 0, 1h: 500)',
    "set workers = 5    # in a case",
  ],
  settings: [
    "statements",
    "kubelet { evictionHard memory.available<500Mi }",
    "scheduler { scoring MostAllocated }",
    "clusterAutoscaler { scanInterval 30s }",
    "metricsServer { resolution 60s }",
    "karpenter { batchIdleDuration 2s }",
  ],
  object: [
    "statements",
    "node worker { count 3; capacity cpu=4, memory=8Gi }",
    "nodePool general { limits cpu=64 }",
    "pod cache { requests memory=200Mi; usage memory=leak(10Mi, per: 1m) }",
    "deployment api { replicas 3; requests cpu=250m, memory=512Mi }",
    "statefulSet db { replicas 2 }",
    "daemonSet logs { requests memory=64Mi }",
    "job migrate { runs 5m }",
    'cronJob backup { schedule "0 3 * * *"; runs 20m }',
    "pvc data { requests storage=10Gi }",
    "namespace shop { deployment web { replicas 2 } }",
    "priorityClass urgent { value 1000 }",
  ],
  patch: ["importing-and-patching", "patch api { replicas 5 }"],
  omit: ["importing-and-patching", "omit cronJob backup"],
  at: ["actions", "at 30m fail node worker-1 for 20m", "at 1h scale api to 6"],
  expect: ["expectations", "expect availability(api) >= 99.9%", "expect always ready(api) >= 2"],
  accept: ["verdicts.md#accept", "accept assumed-usage"],
  case: ["statements", 'case "a node is lost" { at 10m fail node worker-2 }'],
  loop: ["loops", 'for n in 2, 4 { case "{n} replicas" { patch api { replicas n } } }'],
};

export const TOKEN_WORDS = {
  COMMENT: ["A # and the rest of its line.", "# three nodes are enough"],
  NAME: [
    "A letter, and then any letters, digits, - _ . and /. Any other name goes in quotes.",
    "api  worker-1  shop/api",
  ],
  NUMBER: [
    "Digits, perhaps with a decimal point or an exponent, and a unit that touches them: a count, a Kubernetes quantity, a percentage or a duration.",
    "3  0.5  1e3  250m  705Mi  10%  90s  1m30s",
  ],
  STRING: ['Text in double quotes, on one line. Write a quote as \\" and a backslash as \\\\.', '"a node is lost"'],
  END: ["A line end or a semicolon.", "replicas 3; traffic 100"],
};
