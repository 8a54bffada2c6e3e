// The script of playground.html. It ties the page's controls and keys to the playground.
import { looksLikeManifest } from "../input/files.js";
import { element } from "../output/pages/browser/elements.js";
import { groupedBy } from "../units/lists.js";
import { acceptDrops, chosen } from "./page/dropped-files.js";
import { notify, type PlaygroundAssets, part, showPane } from "./page/layout.js";
import { explain, Playground } from "./page/playground.js";

const assets: PlaygroundAssets = JSON.parse(part("assets").textContent ?? "");
const examples = part<HTMLSelectElement>("examples");
const picker = part<HTMLInputElement>("picker");
const playground = new Playground(assets);

function on(id: string, type: string, act: () => unknown): void {
  part(id).addEventListener(type, () => Promise.resolve().then(act).catch(explain));
}

function actionOf({ code, key, ctrlKey, metaKey, shiftKey, altKey }: KeyboardEvent): (() => unknown) | undefined {
  if (shiftKey && altKey && code === "KeyF") return () => playground.format();
  if (!(ctrlKey || metaKey) || altKey) return undefined;
  if (key === "Enter") return () => playground.run();
  if (key === ".") return () => playground.stop();
  return key === "s" ? () => playground.saveScenario() : undefined;
}

for (const [label, some] of groupedBy(assets.examples, ({ group }) => group))
  examples.append(element("optgroup", { label }, ...some.map(({ title, name }) => new Option(title, name))));

on("examples", "change", () => {
  notify("");
  return playground.openAnother(assets.examples.find(({ name }) => name === examples.value)?.text ?? "");
});
on("add", "click", () => picker.click());
on("picker", "change", () => {
  const files = chosen(picker.files ?? []);
  // Choosing the same file again must be a change too.
  picker.value = "";
  return playground.add(files);
});
on("format", "click", () => playground.format());
on("save", "click", () => playground.saveScenario());
on("share", "click", () => playground.copyLink());
on("run", "click", () => (document.body.dataset.state === "running" ? playground.stop() : playground.run()));
on("cases", "change", () => playground.run());
on("save-report", "click", () => playground.saveReport());
on("dismiss", "click", () => notify(""));
on("show-scenario", "click", () => showPane("scenario"));
on("show-report", "click", () => showPane("report"));
acceptDrops(part("cover"), (files) => void files.then((all) => playground.add(all)).catch(explain));
addEventListener(
  "paste",
  (event) => {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    if (!looksLikeManifest(text)) return;
    event.preventDefault();
    event.stopPropagation();
    playground.addPasted(text).catch(explain);
  },
  { capture: true },
);
addEventListener("popstate", () => playground.openAddress());
addEventListener(
  "keydown",
  (event) => {
    const action = actionOf(event);
    if (action === undefined) return;
    event.preventDefault();
    event.stopPropagation();
    Promise.resolve(action()).catch(explain);
  },
  { capture: true },
);

// Whoever follows a link on a phone has come for the result.
showPane(location.hash.length > 1 ? "report" : "scenario");
void playground.openAddress();
