// Prints the CPU seconds that it takes to create, admit and place 3,000 pods on 500 nodes: in the first run, and on average.
import { pathToFileURL } from "node:url";

const { parseScenario, simulate } = await import(pathToFileURL(process.argv[2]));
const scenario = parseScenario(`
  scenario { duration 1s }
  node worker { count 500; capacity cpu=4, memory=16Gi }
  deployment app { replicas 3000; requests cpu=100m, memory=128Mi }
`);
const seconds = Array.from({ length: 10 }, (_, seed) => {
  const before = process.cpuUsage();
  const { events } = simulate(scenario, { seed });
  const { user, system } = process.cpuUsage(before);
  if (events.filter(({ event }) => event === "Scheduled").length !== 3000) throw new Error("Not every pod was placed.");
  return (user + system) / 1e6;
});
console.log(JSON.stringify({ first: seconds[0], mean: seconds.reduce((sum, each) => sum + each) / seconds.length }));
