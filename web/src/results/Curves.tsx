import { useCallback } from "react";
import type { Schema } from "../api/types";
import { capitalised, count, moment, percent } from "../ui/format";
import { Busy, Empty, Problem } from "../ui/Notices";
import { Chart } from "./Chart";
import { Term } from "./Measures";
import { CURVES, learningPlot } from "./plots";
import { useListing } from "./useListing";

export function Curves() {
  const { data, error, reload } = useListing<Schema["CurveList"]>("/api/curves");
  if (error) return <Problem error={error} onRetry={reload} />;
  if (!data) return <Busy />;
  if (!data.curves.length) {
    return (
      <Empty title="No agent has been trained">
        <p>This trains the Q-learning agent on the bundled cases:</p>
        <pre>reviewlab env train</pre>
        <button onClick={reload}>Look again</button>
      </Empty>
    );
  }
  return data.curves.map((curve) => <Curve key={curve.id} curve={curve} />);
}

function Legend() {
  return (
    <div className="legend">
      {CURVES.map(({ name, meaning, stroke, strokeDasharray }) => (
        <Term key={name} meaning={meaning}>
          <svg width="28" height="10" aria-hidden>
            <path d="M0 5H28" strokeWidth="2" {...{ stroke, strokeDasharray }} />
          </svg>{" "}
          {name}
        </Term>
      ))}
    </div>
  );
}

function Curve({ curve }: { curve: Schema["LearningCurve"] }) {
  const draw = useCallback((width: number) => learningPlot(curve.points, width), [curve]);
  const last = curve.points.at(-1);
  const reached = last
    ? ` After ${count(last.episodes, "episode")}: reward ${last.reward.toFixed(2)}, ${percent(last.solve_rate)} solved, exploration included.`
    : "";
  return (
    <Chart
      title={`${capitalised(curve.environment)} environment, seed ${curve.seed}${curve.judge ? `, judged by ${curve.judge}` : ""}`}
      caption={`${curve.file}, ${moment(curve.modified)}.${reached}`}
      legend={<Legend />}
      draw={draw}
    />
  );
}
