import type { RunReport } from "../api/types";
import { percent } from "../ui/format";
import { MetricName, Term } from "./Measures";
import { written } from "./units";

const OWN = "The run's score, on a bar that spans its 95% interval.";
const TICKS = [0, 0.25, 0.5, 0.75, 1];

const at = (share: number) => `${share * 100}%`;

/** The key to the markers of a run and its baselines, which both charts use. */
export function Reviewers({ run, meaning }: { run: RunReport; meaning: string }) {
  return (
    <div className="legend">
      {[[run.name, meaning] as const, ...Object.entries(run.baselines)].map(([name, text], index) => (
        <Term key={index} meaning={text}>
          <span className={`marker series-${index}`} /> {name}
        </Term>
      ))}
    </div>
  );
}

/** Laid out by the page, and not drawn, so that each measure's name can open. */
export function ScoreChart({ run }: { run: RunReport }) {
  const reviewers = [[run.name, run.overall] as const, ...Object.entries(run.overall.baselines)];
  const rows = Object.entries(run.metrics).flatMap(([name, metric]) => {
    const { value, low, high } = run.overall.metrics[name] ?? {};
    if (metric.unit !== "share" || value == null) return [];
    const points = reviewers.flatMap(([who, scores], index) => {
      const share = scores.metrics[name]?.value;
      return share == null ? [] : [{ index, share, text: `${who} ${written("share", share)}` }];
    });
    return [{ name, metric, value, low: low ?? value, high: high ?? value, points }];
  });
  if (!rows.length) return null;
  return (
    <figure className="card chart" aria-label="Scores">
      <figcaption>
        <strong>Scores</strong>
        <p className="muted">For false alarms and false blocks, less is better.</p>
      </figcaption>
      <Reviewers run={run} meaning={OWN} />
      {rows.map(({ name, metric, value, low, high, points }) => (
        <div key={name} className="score-row">
          <MetricName metric={metric} />
          <div className="track" role="img" aria-label={points.map((point) => point.text).join(", ")}>
            <span className="span" style={{ left: at(low), width: at(high - low) }} />
            {points.map(({ index, share, text }) => (
              <span key={index} className={`marker series-${index}`} style={{ left: at(share) }} title={text} />
            ))}
          </div>
          <span className="value">{percent(value)}</span>
        </div>
      ))}
      <div className="score-row" aria-hidden>
        <div className="ticks muted">
          {TICKS.map((tick) => (
            <span key={tick} style={{ left: at(tick) }}>
              {percent(tick)}
            </span>
          ))}
        </div>
      </div>
    </figure>
  );
}
