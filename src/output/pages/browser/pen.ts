import type uPlot from "uplot";

/** Draws in CSS pixels from the plot's top left corner. */
export class Pen {
  readonly context: CanvasRenderingContext2D;
  readonly width: number;
  readonly height: number;

  constructor(private readonly plot: uPlot) {
    const { ctx, bbox } = plot;
    const ratio = ctx.canvas.width / plot.width;
    this.context = ctx;
    this.width = bbox.width / ratio;
    this.height = bbox.height / ratio;
    ctx.translate(bbox.left, bbox.top);
    ctx.scale(ratio, ratio);
    ctx.font = `12px ${getComputedStyle(document.body).fontFamily}`;
    ctx.textBaseline = "middle";
  }

  x(value: number): number {
    return this.plot.valToPos(value, "x");
  }

  y(value: number): number {
    return this.plot.valToPos(value, "y");
  }

  sees(x: number): boolean {
    return x >= -0.5 && x <= this.width + 0.5;
  }

  line(
    from: readonly [number, number],
    to: readonly [number, number],
    paint: string,
    width: number = 1,
    dash: number[] = [],
  ): void {
    Object.assign(this.context, { strokeStyle: paint, lineWidth: width });
    this.context.setLineDash(dash);
    this.context.beginPath();
    this.context.moveTo(...from);
    this.context.lineTo(...to);
    this.context.stroke();
  }

  write(text: string, x: number, y: number, paint: string, textAlign: CanvasTextAlign = "center"): void {
    Object.assign(this.context, { fillStyle: paint, textAlign });
    this.context.fillText(text, x, y);
  }

  dot(x: number, y: number, paint: string): void {
    this.context.fillStyle = paint;
    this.context.beginPath();
    this.context.arc(x, y, 4.5, 0, 2 * Math.PI);
    this.context.fill();
  }

  box(x: number, y: number, width: number, height: number, paint: string): void {
    this.context.fillStyle = paint;
    this.context.fillRect(x, y, width, height);
  }

  /** The text, or as much of both its ends as fits, since names often differ only in their last part. */
  fitted(text: string, width: number): string {
    const letters = [...text];
    const share = width / this.widthOf(text);
    if (share >= 1) return text;
    const half = Math.max(1, Math.floor((letters.length * share) / 2) - 2);
    return `${letters.slice(0, half).join("")}…${letters.slice(-half).join("")}`;
  }

  widthOf(text: string): number {
    return this.context.measureText(text).width;
  }
}
