import { HOUR_MS } from "../../units/duration.js";
import type { CostOption, OptionsAccount } from "../account/options.js";
import type { Provenance } from "../account/provenance.js";
import { block, caveatRows, moneyCell, provenanceRows, type SheetRow, warningRows } from "./sheet-blocks.js";
import type { Sheet } from "./sheet-xml.js";

/** A twelfth of a year, as clouds bill it. */
const HOURS_A_MONTH = 730;
const WIDTHS = [32, 23, 21, 23, 60, 15];

export interface OptionsSheetFacts {
  readonly account: OptionsAccount;
  readonly provenance: Provenance;
  readonly durationMsOf: (option: CostOption) => number;
}

function optionRows({ account: { options, baseline }, durationMsOf }: OptionsSheetFacts): SheetRow[] {
  const monthlyOf = (option: CostOption | undefined): number | undefined => {
    const durationMs = option?.cost === undefined ? 0 : durationMsOf(option);
    return durationMs > 0 ? ((option?.cost ?? 0) * HOURS_A_MONTH * HOUR_MS) / durationMs : undefined;
  };
  const before = monthlyOf(baseline?.option);
  return options.map((option) => {
    const monthly = monthlyOf(option);
    return [
      { value: option.name, style: option.isRecommended ? "lead" : "wrapped" },
      moneyCell(option.cost),
      moneyCell(monthly),
      moneyCell(before === undefined || monthly === undefined ? undefined : before - monthly),
      option.risk,
      { value: option.isRecommended ? "recommended" : "", style: "lead" },
    ];
  });
}

function methodSentences({ baseline, options }: OptionsAccount): string[] {
  return [
    ...(options.some(({ cost }) => cost) ? [] : ["No node has a price. Give each pool a cost or a machine."]),
    ...(baseline
      ? [`Savings are counted from "${baseline.option.name}", ${baseline.why}. A negative one costs more.`]
      : []),
    `A month is ${HOURS_A_MONTH} hours at the run's mean rate, which is true only if the run is typical of a month.`,
    "Only nodes are priced: no storage, network or control plane.",
  ];
}

/** The first sheet of a workbook that compares options. `omissions` are sentences on tables that it could not hold. */
export function optionsSheet(facts: OptionsSheetFacts, omissions: readonly string[]): Sheet {
  const { account, provenance } = facts;
  const unit = account.currency && ` (${account.currency})`;
  const headings = ["Option", `Cost of the run${unit}`, `Cost a month${unit}`, `Saving a month${unit}`, "Risk"];
  const lines = (texts: readonly string[]): SheetRow[] => texts.map((text) => [text]);
  const rows: SheetRow[] = [
    [{ value: account.title, style: "title" }],
    [{ value: account.headline, style: "lead" }],
    ...lines(account.remarks),
    ...caveatRows(account),
    ...warningRows(omissions),
    ...block([...headings, "Choice"], optionRows(facts)),
    ...block(["Notes"], lines([...methodSentences(account), ...account.notes])),
    ...provenanceRows(provenance),
  ];
  return { name: "Options", widths: WIDTHS, rows };
}
