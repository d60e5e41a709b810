import { dot, frame, gridY, line, plot } from "@observablehq/plot";
import type { RunReport, Schema } from "../api/types";
import { count, percent } from "../ui/format";

const HEIGHT = 280;
const [ACCENT, GOOD, WARNING, MUTED] = ["var(--accent)", "var(--good)", "var(--warning)", "var(--muted)"] as const;
const SHARES = { domain: [0, 1], tickFormat: percent, ticks: 5 };
const STYLE = { fontSize: "12px", fontFamily: "inherit" };

/** As the markers in results.css. */
const BASELINE_MARKERS = [
  { symbol: "square", stroke: MUTED },
  { symbol: "diamond2", fill: WARNING },
] as const;

export const CURVES = [
  { y: "reward", name: "Reward", meaning: "The mean reward of a round's episodes.", stroke: ACCENT },
  {
    y: "solve_rate",
    name: "Solved",
    meaning: "The share of a round's episodes that were solved.",
    stroke: GOOD,
    strokeDasharray: "7 4",
  },
  {
    y: "exploration",
    name: "Exploration",
    meaning: "The chance that the agent took a random action in place of its best one.",
    stroke: MUTED,
    strokeDasharray: "2 4",
  },
];

export function calibrationPlot(run: RunReport, width: number) {
  const place = { x: "confidence", y: "precision" };
  const title = (bin: Schema["ReliabilityPoint"]) =>
    `${count(bin.findings, "finding")} at ${percent(bin.confidence)}: ${percent(bin.precision)} right`;
  return plot({
    width,
    height: HEIGHT,
    style: STYLE,
    marginLeft: 45,
    marginTop: 32,
    marginBottom: 40,
    x: { ...SHARES, label: "Confidence", labelArrow: false },
    y: { ...SHARES, label: "Precision", labelArrow: false },
    r: { range: [2, 10] },
    marks: [
      gridY({ ticks: 5 }),
      line([0, 1], { x: Number, y: Number, stroke: MUTED, strokeDasharray: "4 4", strokeWidth: 1 }),
      ...Object.values(run.baseline_reliability).map((bins, at) =>
        dot(bins, { ...place, ...BASELINE_MARKERS[at], r: 4, title }),
      ),
      dot(run.reliability, { ...place, r: "findings", fill: ACCENT, fillOpacity: 0.8, title }),
    ],
  });
}

export function learningPlot(points: Schema["CurvePoint"][], width: number) {
  return plot({
    width,
    height: HEIGHT,
    style: STYLE,
    marginRight: 28,
    marginBottom: 40,
    x: { label: "Episodes", labelArrow: false, ticks: width / 120 },
    y: { label: null, zero: true, nice: true, ticks: 5 },
    marks: [
      gridY({ ticks: 5 }),
      frame({ anchor: "bottom", stroke: MUTED }),
      ...CURVES.map(({ y, stroke, strokeDasharray }) =>
        line(points, { x: "episodes", y, stroke, strokeDasharray, strokeWidth: 2, marker: points.length < 3 }),
      ),
    ],
  });
}
