// Runs in the report's frame, before the report's own script. The frame has no origin, so it can only post messages.
import type { FrameMessage, ReadingPlace } from "./page/report-frame.js";

const opening: ReadingPlace = JSON.parse(window.name);
const post = (message: FrameMessage): void => parent.postMessage(message, "*");
const postPlace = (): void => post({ type: "place", place: { scrollY, hash: location.hash } });

history.replaceState(null, "", `about:srcdoc${opening.hash}`);
addEventListener("load", () => {
  scrollTo(0, opening.scrollY);
  for (const type of ["scroll", "click", "pointerup", "keyup", "change"])
    addEventListener(type, () => setTimeout(postPlace), { passive: true });
});
addEventListener("dragenter", ({ dataTransfer }) => {
  if (dataTransfer?.types.includes("Files")) post({ type: "drag" });
});
// A frame's links are resolved against the playground's address, where no report is.
addEventListener("click", (event) => {
  const href = (event.target as Element).closest("a:not([download])")?.getAttribute("href");
  if (!href || event.defaultPrevented) return;
  event.preventDefault();
  if (href.startsWith("#")) document.getElementById(href.slice(1))?.scrollIntoView();
  else post({ type: "link", href });
});
