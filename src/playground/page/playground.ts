import { basename } from "pathe";
import { InputError } from "../../diagnostics/diagnostic.js";
import { checkLimit } from "../../diagnostics/limits.js";
import { type SourceFile, textOf } from "../../input/files.js";
import { element } from "../../output/pages/browser/elements.js";
import { PAGE_FILE } from "../../output/pages/page-file.js";
import { ScenarioText } from "../../studies/editing/scenario-text.js";
import { slidersIn } from "../../studies/editing/sliders.js";
import { listed } from "../../units/wording.js";
import { type EditKind, Editor } from "../editor/editor.js";
import type { EditedScenario } from "../workspace.js";
import { type ChosenFile, rootOf, withAdded } from "./dropped-files.js";
import { type FileActions, fileItems, isManifest, isScenario, quotedPath } from "./file-list.js";
import { notify, type PlaygroundAssets, part } from "./layout.js";
import { hashOf, textOfHash } from "./link.js";
import { LiveReport } from "./live-report.js";
import { showProblems } from "./problem-list.js";
import { ReportFrame } from "./report-frame.js";
import { SliderList } from "./slider-list.js";
import { StoppableWorker } from "./stoppable-worker.js";

const DEFAULT_NAME = "scenario.pf";
const PAUSE_MS: Readonly<Record<EditKind, number>> = { typed: 300, slid: 0, replaced: 0 };
/** Safari refuses more than about three changes of the address a second. */
const ADDRESS_PAUSE_MS = 400;

function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  // The download reads the blob after the click has returned.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Tells the user why an action failed. */
export function explain(error: unknown): void {
  const reasons = error instanceof InputError ? error.diagnostics : [{ message: String(error), suggestion: undefined }];
  notify(reasons.flatMap(({ message, suggestion }) => [message, suggestion ?? []].flat()).join(" "));
}

/** The page's state, which is the editor's text and the dropped files, and what the user can do with it. */
export class Playground implements FileActions {
  private readonly checker: StoppableWorker;
  private readonly runner: StoppableWorker;
  private readonly editor: Editor;
  private readonly sliders: SliderList;
  private readonly frame: ReportFrame;
  private readonly report: LiveReport;
  private name = DEFAULT_NAME;
  private dropped: readonly SourceFile[] = [];
  private pasteCount = 0;
  private starter: string | undefined;
  private refreshTimer: number | undefined;
  private addressTimer: number | undefined;

  constructor(private readonly assets: PlaygroundAssets) {
    const scriptUrl = URL.createObjectURL(new Blob([assets.workerScript], { type: "text/javascript" }));
    // Two workers, so that the editor is answered during a run.
    this.checker = new StoppableWorker(scriptUrl, assets.examples);
    this.runner = new StoppableWorker(scriptUrl, assets.examples);
    this.runner.start();
    this.editor = new Editor(
      part("editor"),
      {
        complete: (text, offset) => this.checker.ask((each) => each.complete({ name: this.name, text }, offset)),
        hover: (text, offset) => this.checker.ask((each) => each.hover({ name: this.name, text }, offset)),
      },
      (kind) => this.onEdit(kind),
    );
    this.sliders = new SliderList(part("sliders"), (range, text) => this.editor.slide(range, text));
    this.frame = new ReportFrame(part("frames"), assets.bridgeScript, () => part("cover").removeAttribute("hidden"));
    this.report = new LiveReport(this.checker, this.runner, this.frame, {
      onChecked: ({ filesRead }) =>
        part("files").replaceChildren(...fileItems(this.dropped, filesRead, this.name, this)),
      onDiagnostics: (diagnostics) => {
        this.editor.mark(diagnostics);
        this.editor.keepingCursorInSight(() => showProblems(diagnostics, this.name, this.editor));
      },
    });
  }

  run(): void {
    clearTimeout(this.refreshTimer);
    void this.report.refresh(this.scenario);
  }

  stop(): void {
    clearTimeout(this.refreshTimer);
    this.report.stop();
  }

  /** A link that cannot be read opens nothing, so that no example passes for it. */
  async openAddress(): Promise<void> {
    notify("");
    clearTimeout(this.addressTimer);
    const text = await textOfHash(location.hash).catch((error: unknown) => {
      explain(error);
      return "";
    });
    this.show({ name: history.state ?? DEFAULT_NAME, text: text ?? this.assets.examples[0].text });
    clearTimeout(this.addressTimer);
  }

  /** Back leads to what was there before. */
  async openAnother(text: string, name: string = DEFAULT_NAME): Promise<void> {
    await this.saveAddress();
    history.pushState(null, "");
    this.show({ name, text });
    await this.saveAddress();
  }

  async copyLink(): Promise<void> {
    if (!(await this.saveAddress())) return;
    await navigator.clipboard.writeText(location.href);
    const notes = [
      "The link was copied.",
      this.dropped.length > 0 && "It holds the scenario, and none of your files.",
      location.protocol === "file:" && "On another computer, put the part from # after the address of any playground.",
    ];
    notify(notes.filter(Boolean).join(" "));
  }

  async format(): Promise<void> {
    const { scenario } = this;
    const text = await this.checker.ask((workspace) => workspace.format(scenario));
    if (text === undefined) notify("A scenario with a syntax error cannot be formatted.");
    else if (text !== scenario.text && this.editor.text === scenario.text) this.editor.reformat(text);
  }

  saveScenario(): void {
    download(basename(this.name), this.editor.text);
  }

  saveReport(): void {
    if (this.frame.html !== undefined) download(PAGE_FILE, this.frame.html);
  }

  /** Files that the scenario asks for are simply read. Otherwise a scenario is opened, or manifests are imported. */
  async add(chosen: readonly ChosenFile[]): Promise<void> {
    if (chosen.length === 0) return notify("There is no scenario, manifest or data file in that.");
    notify("");
    this.setFiles(await withAdded(this.dropped, chosen));
    this.run();
    const added = this.dropped.slice(-chosen.length);
    const checked = await this.checker.ask((workspace) => workspace.check(this.scenario));
    const isAskedFor = ({ name }: SourceFile): boolean => name !== this.name && !!checked?.filesRead.includes(name);
    const scenarios = added.filter(isScenario);
    if (added.some(isAskedFor) && !scenarios.some(({ name }) => name === this.name)) return;
    if (scenarios.length > 0) this.open(this.mainOf(scenarios));
    else if (added.some(isManifest)) await this.importManifests(added.filter(isManifest));
  }

  /** As text it would be no scenario, and would get into the address with any secret that it holds. */
  addPasted(manifest: string): Promise<void> {
    const name = `pasted-${++this.pasteCount}.yaml`;
    return this.add([{ name, file: new File([manifest], name) }]);
  }

  open(file: SourceFile): void {
    const opening = async (): Promise<void> => {
      checkLimit("scenarioBytes", file.bytes.length);
      await this.openAnother(textOf(file), file.name);
    };
    opening().catch(explain);
  }

  /** After the imports, so that the scenario's patches come later. */
  insert(statement: string): void {
    const { phrases, text } = new ScenarioText(this.editor.text, this.name);
    const last = phrases.findLast(({ tokens }) => ["scenario", "import"].includes(tokens[0]?.image));
    const start = last === undefined ? 0 : `${text}\n`.indexOf("\n", last.end);
    this.editor.replace({ start, end: start }, last === undefined ? `${statement}\n` : `\n${statement}`);
    this.editor.reveal({ start: start + Number(last !== undefined), end: start + Number(last !== undefined) });
  }

  remove(root: string): void {
    this.setFiles(this.dropped.filter(({ name }) => rootOf(name) !== root));
    this.run();
  }

  private get scenario(): EditedScenario {
    return { name: this.name, text: this.editor.text };
  }

  /** The one that is open already, or else the first that no other names. */
  private mainOf(scenarios: readonly SourceFile[]): SourceFile {
    const texts = scenarios.map((file) => textOf(file));
    const isImported = ({ name }: SourceFile): boolean => texts.some((text) => text.includes(`${basename(name)}"`));
    return (
      scenarios.find(({ name }) => name === this.name) ?? scenarios.find((file) => !isImported(file)) ?? scenarios[0]
    );
  }

  /** A text that the user has not written gives way to a scenario made for the manifests. */
  private async importManifests(added: readonly SourceFile[]): Promise<void> {
    const { text } = this.editor;
    const rootsOf = (files: readonly SourceFile[]): string[] => [...new Set(files.map(({ name }) => rootOf(name)))];
    const imports = (roots: readonly string[], name: string): string =>
      roots.map((root) => `import ${quotedPath(root, name)}`).join("\n");
    const isOwn = ![this.starter, "", ...this.assets.examples.map((each) => each.text)].includes(text);
    if (isOwn) return this.insert(imports(rootsOf(added), this.name));
    const roots = rootsOf(this.dropped.filter(isManifest));
    this.report.outdate();
    this.runner.stop();
    // Manifests with a mistake get a bare import, on which the mistake is then shown.
    this.starter = (await this.runner.ask((each) => each.starter(roots))) ?? `${imports(roots, DEFAULT_NAME)}\n`;
    await this.openAnother(this.starter);
    notify(`This scenario was written for ${listed(roots)}, as by podfall init.`);
  }

  private show({ name, text }: EditedScenario): void {
    this.name = name;
    this.frame.rewind();
    this.editor.open(text);
    this.onEdit("replaced");
  }

  private setFiles(dropped: readonly SourceFile[]): void {
    this.dropped = dropped;
    this.runner.stop();
    for (const worker of [this.checker, this.runner]) worker.setFiles(dropped);
  }

  private onEdit(kind: EditKind): void {
    const { text } = this.editor;
    this.sliders.show(slidersIn(new ScenarioText(text, this.name)));
    part<HTMLSelectElement>("examples").value = this.assets.examples.find((each) => each.text === text)?.name ?? "";
    this.report.outdate();
    clearTimeout(this.refreshTimer);
    this.refreshTimer = window.setTimeout(() => this.run(), PAUSE_MS[kind]);
    clearTimeout(this.addressTimer);
    this.addressTimer = window.setTimeout(() => this.saveAddress(), ADDRESS_PAUSE_MS);
  }

  /** False if the scenario is too long for it. The name is kept beside the address, for Back, and is in no link. */
  private async saveAddress(): Promise<boolean> {
    clearTimeout(this.addressTimer);
    const { name, text } = this.scenario;
    const hash = await hashOf(text).catch(explain);
    history.replaceState(name, "", hash ?? "#");
    return hash !== undefined;
  }
}
