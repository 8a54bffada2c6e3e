import type { Listener, RankingRows } from "../../simulation/rows.js";
import type { RankedRow, RowsByTable, TableName } from "./run-tables.js";

type Take<Row> = (row: Row) => void;

/** Sends a run's rows to whatever `sinkFor` gives, and does not listen for a table that has nothing. */
export function tableListener(
  sinkFor: <Name extends TableName>(name: Name) => Take<RowsByTable[Name]> | undefined,
): Listener {
  const rankedBy = (take: Take<RankedRow> | undefined): Take<RankingRows> | undefined =>
    take &&
    ((ranking) => {
      for (const [index, candidate] of ranking.candidates.entries()) take({ ranking, rank: index + 1, candidate });
    });
  return {
    event: sinkFor("events"),
    pod: sinkFor("pods"),
    node: sinkFor("nodes"),
    workload: sinkFor("workloads"),
    container: sinkFor("containers"),
    ranking: rankedBy(sinkFor("rankings")),
    cost: sinkFor("costs"),
    cgroup: sinkFor("cgroups"),
  };
}

export function joinListeners(listeners: readonly Listener[]): Listener {
  const joined = <Row>(pick: (listener: Listener) => Take<Row> | undefined): Take<Row> | undefined => {
    const takers = listeners.flatMap((listener) => pick(listener) ?? []);
    if (takers.length < 2) return takers[0];
    return (row) => {
      for (const take of takers) take(row);
    };
  };
  return {
    event: joined(({ event }) => event),
    pod: joined(({ pod }) => pod),
    node: joined(({ node }) => node),
    workload: joined(({ workload }) => workload),
    container: joined(({ container }) => container),
    ranking: joined(({ ranking }) => ranking),
    cost: joined(({ cost }) => cost),
    cgroup: joined(({ cgroup }) => cgroup),
  };
}
