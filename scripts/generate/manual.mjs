// Fills the parts of the manual that stand between `<!-- generated: NAME -->` and `<!-- end -->`.
import { readFileSync } from "node:fs";

const CODE_GROUPS = {
  LANGUAGE_CODES: "Scenarios",
  MANIFEST_CODES: "Manifests",
  MEASUREMENT_CODES: "Measured data",
  FILE_CODES: "Files and flags",
  STUDY_CODES: "Tests, sweeps and sizing",
  VERDICT_CODES: "Verdicts and cautions",
  ADVICE_CODES: "Advice",
};
/** A flag that this many commands have is described once. */
const SHARED_BY = 4;

function table(header, rows) {
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [header, header.map(() => "---"), ...rows].map(line).join("\n");
}

function propertyTable(rows) {
  const cells = ([name, row]) => [`\`${name} ${row.example}\``, row.default ?? "", row.help];
  return table(["Property", "Default", "Meaning"], Object.entries(rows).map(cells));
}

function signatureTable(heading, signatures) {
  const cells = ({ example, named = [], help }) => {
    const options = named.filter((name) => name.endsWith("?")).map((name) => `\`${name.replace("?", ":")}\``);
    return [`\`${example}\``, options.join(" "), help];
  };
  return table([heading, "Optional", "Value"], Object.values(signatures).map(cells));
}

function languageParts({ PROPERTIES, FUNCTIONS, QUERIES, LIMITS_BY_TOPIC }) {
  return {
    ...Object.fromEntries(Object.entries(PROPERTIES).map(([block, rows]) => [block, propertyTable(rows)])),
    functions: signatureTable("Function", FUNCTIONS),
    queries: signatureTable("Query", QUERIES),
    limits: table(
      ["Topic", "Limit"],
      Object.entries(LIMITS_BY_TOPIC).flatMap(([topic, limits]) =>
        Object.values(limits).map(({ rule }, at) => [at > 0 ? "" : topic, `${rule[0].toUpperCase()}${rule.slice(1)}.`]),
      ),
    ),
  };
}

function commandParts({ Command, COMMANDS }) {
  let help = "";
  const writeOut = (text) => {
    help += text;
  };
  const program = new Command("podfall").configureOutput({
    writeOut,
    getOutHelpWidth: () => 110,
    getOutHasColors: () => false,
  });
  for (const { register } of COMMANDS) register(program);
  const rowOf = (option) => [`\`${option.flags}\``, program.createHelp().optionDescription(option)];
  const keyOf = (option) => rowOf(option).join();
  const all = program.commands.flatMap(({ options }) => options);
  const isShared = (option) => all.filter((each) => keyOf(each) === keyOf(option)).length >= SHARED_BY;
  const shared = new Map(all.filter(isShared).map((option) => [keyOf(option), rowOf(option)]));
  const part = (command) => {
    const flags = command.options.filter(isShared).map((option) => `\`${option.hideHelp().long}\``);
    help = "";
    command.helpOption(false).outputHelp();
    const also = flags.length > 0 ? `\n\n[Shared flags](#shared-flags): ${flags.join(", ")}.` : "";
    return [command.name(), `\`\`\`text\n${help.trim()}\n\`\`\`${also}`];
  };
  return { ...Object.fromEntries(program.commands.map(part)), shared: table(["Flag", "Does"], [...shared.values()]) };
}

function codeParts(source) {
  const entry = ([code, meaning]) => `### ${code}\n\n${meaning}`;
  const section = (group) => {
    if (!(group in CODE_GROUPS)) throw new Error(`${group} needs a heading in CODE_GROUPS.`);
    return [`## ${CODE_GROUPS[group]}`, ...Object.entries(source[group]).map(entry)];
  };
  const groups = new Set([...Object.keys(CODE_GROUPS), ...Object.keys(source).filter((name) => /_CODES$/.test(name))]);
  return { codes: [...groups].flatMap(section).join("\n\n") };
}

function filled(path, parts) {
  const unplaced = new Set(Object.keys(parts));
  const text = readFileSync(path, "utf8").replace(/<!-- generated: (\S+) -->.*?<!-- end -->/gs, (_, name) => {
    if (!unplaced.delete(name)) throw new Error(`${path} asks for "${name}", which is unknown or already placed.`);
    return `<!-- generated: ${name} -->\n${parts[name]}\n<!-- end -->`;
  });
  if (unplaced.size > 0) throw new Error(`${path} needs a <!-- generated: NAME --> for: ${[...unplaced].join(", ")}.`);
  return [path, text];
}

export function manualPages(source) {
  return Object.fromEntries([
    filled("docs/language.md", languageParts(source)),
    filled("docs/commands.md", commandParts(source)),
    filled("docs/diagnostics.md", codeParts(source)),
  ]);
}
