#!/usr/bin/env node
// Prints a day of 1,000 small workloads that follow daily traffic, one of whose nodes fails: node many-workloads.mjs
const lines = [
  'scenario "1,000 workloads" { duration 24h; warmup 1m }',
  "node worker { count 100; capacity cpu=16, memory=64Gi; system memory=2Gi; zones a, b, c }",
  "at 12h fail node worker-1 for 1h",
];
for (let i = 0; i < 1000; i++) {
  lines.push(
    `deployment app-${i} {`,
    "  replicas 3",
    "  requests cpu=300m, memory=1Gi",
    "  limits cpu=500m, memory=2Gi",
    `  traffic wave(60, ${240 + (i % 7) * 9}, period: 24h, peak: ${10 + (i % 9)}h)`,
    "  usage cpu=(30m + 4m * load) * noise(10%), memory=(700Mi + 8Mi * load) * noise(3%)",
    "}",
  );
}
console.log(lines.join("\n"));
