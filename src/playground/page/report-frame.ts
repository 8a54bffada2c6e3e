import { dirname, join } from "pathe";
import { element } from "../../output/pages/browser/elements.js";
import { PAGE_FILE } from "../../output/pages/page-file.js";

/** Where the reader is in a report, and what they have chosen there. */
export interface ReadingPlace {
  readonly scrollY: number;
  readonly hash: string;
}

export type FrameMessage =
  | { readonly type: "place"; readonly place: ReadingPlace }
  | { readonly type: "link"; readonly href: string }
  | { readonly type: "drag" };

const TOP: ReadingPlace = { scrollY: 0, hash: "" };

/** Shows the report's pages in a sandbox. A new one loads out of sight, and opens where the reader was. */
export class ReportFrame {
  private pages: Readonly<Record<string, string>> = {};
  private path = PAGE_FILE;
  private place = TOP;
  private shown: HTMLIFrameElement | undefined;
  private loading: Promise<void> = Promise.resolve();
  private loaded: string | undefined;

  constructor(
    private readonly holder: HTMLElement,
    private readonly bridgeScript: string,
    onDrag: () => void,
  ) {
    addEventListener("message", ({ source, data }: MessageEvent<FrameMessage>) => {
      if (source === null || source !== this.shown?.contentWindow) return;
      if (data.type === "drag") onDrag();
      else if (data.type === "place") this.place = data.place;
      else this.follow(data.href);
    });
  }

  /** The page that is open, as `podfall run` would write it. */
  get html(): string | undefined {
    return this.pages[this.path];
  }

  show(pages: Readonly<Record<string, string>>): Promise<void> {
    // With another number of cases, the same path is another case's.
    if (Object.keys(pages).length !== Object.keys(this.pages).length) this.rewind();
    this.pages = pages;
    return this.load();
  }

  /** The next report opens at its top. */
  rewind(): void {
    this.path = PAGE_FILE;
    this.place = TOP;
  }

  private follow(href: string): void {
    const [file, hash] = href.split("#");
    const path = join(dirname(this.path), file);
    if (!Object.hasOwn(this.pages, path)) return;
    this.path = path;
    this.place = { scrollY: 0, hash: hash ? `#${hash}` : "" };
    void this.load().then(() => this.shown?.focus());
  }

  /** One page loads at a time, and those that were asked for meanwhile are skipped but for the last. */
  private load(): Promise<void> {
    this.loading = this.loading.then(async () => {
      const { html } = this;
      if (html === undefined || html === this.loaded) return;
      const frame = element("iframe", {
        title: "Report",
        class: "loading",
        name: JSON.stringify(this.place),
        sandbox: "allow-scripts allow-downloads",
        srcdoc: html.replace("</head>", () => `<script>${this.bridgeScript}</script></head>`),
      });
      await new Promise((resolve) => this.holder.appendChild(frame).addEventListener("load", resolve));
      frame.classList.remove("loading");
      this.shown?.remove();
      this.shown = frame;
      this.loaded = html;
    });
    return this.loading;
  }
}
