import { Report } from "../../../src/diagnostics/report.js";
import { readMeasurement } from "../../../src/input/measurements/measured.js";
import { readTrace } from "../../../src/input/measurements/trace.js";

export const span = { file: "test.pf", line: 1, column: 1 };

export function fileOf(content, name = "data") {
  if (content instanceof Uint8Array) return { name, bytes: content };
  return { name, bytes: Buffer.from(typeof content === "string" ? content : JSON.stringify(content)) };
}

const contextOf = (context) => ({ span, timeZone: "UTC", report: new Report(), ...context });

export const trace = (content, options = {}, context = {}) => readTrace(fileOf(content), options, contextOf(context));

export const measurement = (content, options = {}, context = {}) =>
  readMeasurement(fileOf(content), options, contextOf(context));

export const matrix = (...series) => ({
  status: "success",
  data: {
    resultType: "matrix",
    result: series.map(([metric, values, first = 0]) => ({
      metric,
      values: values.map((value, index) => [1_755_129_600 + (first + index) * 60, String(value)]),
    })),
  },
});
