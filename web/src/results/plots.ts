import { dot, frame, gridX, gridY, line, plot, ruleY, text } from "@observablehq/plot";
import type { RunReport, Schema } from "../api/types";
import { capitalised, count, percent } from "../ui/format";

const HEIGHT = 280;
const [ACCENT, GOOD, BAD, MUTED] = ["var(--accent)", "var(--good)", "var(--bad)", "var(--muted)"] as const;
const SHARES = { domain: [0, 1], tickFormat: percent, ticks: 5 };
const STYLE = { fontSize: "12px", fontFamily: "inherit" };

export function scoresPlot(run: RunReport, width: number) {
  const rows = Object.entries(run.metrics).flatMap(([name, { title, unit, more_is_better }]) => {
    const estimate = run.overall.metrics[name];
    if (unit !== "share" || estimate?.value == null) return [];
    return [{ ...estimate, title: capitalised(title), colour: more_is_better ? ACCENT : BAD }];
  });
  return plot({
    width,
    height: HEIGHT,
    style: STYLE,
    marginLeft: 115,
    x: { ...SHARES, label: null },
    y: { domain: rows.map((row) => row.title), label: null, tickSize: 0 },
    color: { type: "identity" },
    marks: [
      gridX({ ticks: 5 }),
      ruleY(rows, { y: "title", x1: "low", x2: "high", stroke: "colour", strokeWidth: 6, strokeOpacity: 0.3 }),
      dot(rows, { y: "title", x: "value", fill: "colour", r: 4.5 }),
    ],
  });
}

export function calibrationPlot(bins: Schema["ReliabilityPoint"][], width: number) {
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
      dot(bins, { x: "confidence", y: "precision", r: "findings", fill: ACCENT, fillOpacity: 0.8, title }),
    ],
  });
}

export function learningPlot(points: Schema["CurvePoint"][], width: number) {
  const series = [
    ["reward", "Reward", ACCENT],
    ["solve_rate", "Solved", GOOD],
    ["exploration", "Exploration", MUTED],
  ] as const;
  return plot({
    width,
    height: HEIGHT,
    style: STYLE,
    marginRight: 85,
    marginBottom: 40,
    x: { label: "Episodes", labelArrow: false, ticks: width / 120 },
    y: { label: null, zero: true, nice: true, ticks: 5 },
    marks: [
      gridY({ ticks: 5 }),
      frame({ anchor: "bottom", stroke: MUTED }),
      ...series.flatMap(([y, name, colour]) => [
        line(points, { x: "episodes", y, stroke: colour, strokeWidth: 2, marker: points.length < 3 }),
        text(points.slice(-1), { x: "episodes", y, text: () => name, fill: colour, textAnchor: "start", dx: 8 }),
      ]),
    ],
  });
}
