import { element } from "../../output/pages/browser/elements.js";
import type { OffsetRange } from "../../studies/editing/scenario-text.js";
import { type Slider, scaleOf } from "../../studies/editing/sliders.js";

type Rewrite = (range: OffsetRange, text: string) => void;

class SliderControl {
  private readonly input = element("input", { type: "range", min: "0" });
  private readonly output = element("code");
  private decimals = 0;
  readonly element: HTMLElement;

  constructor(
    private slider: Slider,
    rewrite: Rewrite,
  ) {
    const { input } = this;
    input.setAttribute("aria-label", slider.name);
    this.element = element("label", {}, element("span", {}, slider.name), this.output, input);
    input.addEventListener("input", () => rewrite(this.slider, input.valueAsNumber.toFixed(this.decimals)));
    this.rescale();
  }

  /** The scale follows a value that was typed, and holds still under one that the slider wrote. */
  update(slider: Slider): void {
    const isTyped = slider.value !== this.input.valueAsNumber || slider.decimals > this.decimals;
    this.slider = slider;
    if (isTyped) this.rescale();
    this.output.textContent = slider.expression;
    this.input.setAttribute("aria-valuetext", slider.expression);
  }

  private rescale(): void {
    const { max, step, decimals } = scaleOf(this.slider);
    this.decimals = decimals;
    Object.assign(this.input, { max, step, value: this.slider.value });
  }
}

/** The text is the only state: a slider rewrites its param's number, and follows what is typed there. */
export class SliderList {
  private controls = new Map<string, SliderControl>();

  constructor(
    private readonly holder: HTMLElement,
    private readonly rewrite: Rewrite,
  ) {}

  show(sliders: readonly Slider[]): void {
    const earlier = this.controls;
    this.controls = new Map();
    for (const slider of sliders) {
      const control = earlier.get(slider.name) ?? new SliderControl(slider, this.rewrite);
      control.update(slider);
      this.controls.set(slider.name, control);
    }
    // Putting a slider back would end its drag.
    if ([...earlier.keys()].join() === [...this.controls.keys()].join()) return;
    this.holder.replaceChildren(...Array.from(this.controls.values(), (control) => control.element));
  }
}
