import { Report } from "../diagnostics/report.js";
import { parseEdits, parseSettings } from "../input/language/parse.js";
import type { CostOption, OptionRun, OptionsAccount } from "../output/account/options.js";
import { studyProvenance } from "../output/study-wording.js";
import { WORKLOAD_COST_COLUMNS } from "../output/tables/run-tables.js";
import { type Table, textColumn } from "../output/tables/table.js";
import { optionsSheet } from "../output/workbook/options-sheet.js";
import { Workbook } from "../output/workbook/workbook.js";
import { bind } from "../scenario/bind/bind.js";
import type { Plan } from "../scenario/plan.js";
import type { Scenario } from "../scenario/scenario.js";
import { plansForEachNode } from "../simulation/each-node.js";
import type { WorkloadCostRow } from "../simulation/rows.js";
import { runPlan } from "../simulation/run.js";
import type { Design } from "../studies/sweep/design.js";
import { listed } from "../units/wording.js";
import { loadEvictionOrder } from "./eviction-order.js";
import type { ResultFolder } from "./result-folder.js";
import { WORKBOOK_FILE } from "./run-folder.js";

/** Up to this many options all have their cost split. Of more, only the recommended one and the baseline do. */
const MOST_SPLIT = 4;

type OptionCostRow = WorkloadCostRow & { readonly option: string };

const SPLIT_TABLE: Table<OptionCostRow> = {
  name: "workload_costs",
  columns: [textColumn("option", ({ option }) => option), ...WORKLOAD_COST_COLUMNS],
};

function optionsToSplit({ options, baseline }: OptionsAccount): CostOption[] {
  const priced = options.filter(({ cost }) => cost);
  if (priced.length <= MOST_SPLIT) return priced;
  return priced.filter((option) => option.isRecommended || option === baseline?.option);
}

/** The results.xlsx of a command of many runs. Made before the runs, so that a file in the way costs none. */
export class StudyWorkbook {
  private readonly workbook = new Workbook();
  private readonly addCost = this.workbook.addSheet(SPLIT_TABLE);

  constructor(
    private readonly folder: ResultFolder,
    private readonly scenario: Scenario,
    private readonly design: Design,
  ) {
    folder.checkWritable(WORKBOOK_FILE);
  }

  /** The values that the scenario itself gives the varied params. It may have none that can be bound. */
  get ownValues(): (number | undefined)[] {
    const { cases, firstSeed, varied } = this.design;
    const plan = new Report().attempt(() => this.planOf({ caseName: cases[0] ?? undefined, seed: firstSeed }));
    return varied.map(({ name }) => plan?.params.get(name)?.value);
  }

  addSheet<Row>(table: Table<Row>): (row: Row) => void {
    return this.workbook.addSheet(table);
  }

  async write(account: OptionsAccount, command: string): Promise<void> {
    const notes = [...(await this.splitCosts(optionsToSplit(account))), ...account.notes];
    const durationsMs = new Set(this.design.lengths?.map(({ durationMs }) => durationMs));
    const facts = {
      account: { ...account, notes },
      provenance: studyProvenance(this.design, command, account.seeds),
      durationMsOf: ({ run }: CostOption): number =>
        durationsMs.size === 1 ? [...durationsMs][0] : this.planOf(run).durationMs,
    };
    this.folder.write(
      WORKBOOK_FILE,
      this.workbook.bytes((omissions) => optionsSheet(facts, omissions)),
    );
  }

  private planOf({ caseName, seed, params, statements = [] }: OptionRun): Plan {
    const { set, durationMs } = this.design.invocation;
    const edits = statements.length > 0 ? parseEdits(statements) : undefined;
    return bind(this.scenario, {
      case: caseName,
      seed,
      params: { ...parseSettings(set), ...params },
      durationMs,
      edits,
    });
  }

  /** A study keeps no workload's cost, so each option is run once more. Returns a sentence that says so. */
  private async splitCosts(options: readonly CostOption[]): Promise<string[]> {
    const evictionOrder = await loadEvictionOrder(this.design.invocation.evictionOrder);
    const split: string[] = [];
    for (const { name, run } of options) {
      // This seed may draw values that make the scenario invalid, though others did not.
      const plan = new Report().attempt(() => plansForEachNode(this.planOf(run), evictionOrder)[0]);
      if (plan === undefined) continue;
      const listener = { workloadCost: (row: WorkloadCostRow): void => this.addCost({ ...row, option: name }) };
      runPlan(plan, { listener, evictionOrder, tracksPeaks: false });
      split.push(`"${name}" (seed ${run.seed})`);
      await this.folder.drained();
    }
    const sentence = `The sheet "workload_costs" splits one run of ${listed(split)}, so its sums may differ from the costs above.`;
    return split.length > 0 ? [sentence] : [];
  }
}
