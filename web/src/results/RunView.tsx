import { useCallback, useState } from "react";
import type { RunReport, Schema } from "../api/types";
import { useResource } from "../api/useResource";
import { count, moment } from "../ui/format";
import { Busy, Problem } from "../ui/Notices";
import { CaseList } from "./CaseList";
import { CaseView } from "./CaseView";
import { Chart } from "./Chart";
import { Comparison, Standings } from "./Comparison";
import { calibrationPlot } from "./plots";
import { Reviewers, ScoreChart } from "./ScoreChart";
import { ScoreTable } from "./ScoreTable";
import { useRunPlace, type RunPlace } from "./useRunPlace";

interface Props {
  run: Schema["RunEntry"];
  caseSet?: string | null;
  others: Schema["RunEntry"][];
}

export function RunView({ run, caseSet, others }: Props) {
  const place = useRunPlace(run.id);
  const { data: report, error, reload } = useResource<RunReport>(place.api);
  const { case: opened, against } = place.query;
  const [lastOpened, setLastOpened] = useState(opened);
  if (opened && opened !== lastOpened) setLastOpened(opened);
  return (
    <div className="stack">
      <div className="row apart">
        <div>
          <h2 className="large">
            {run.name}
            {caseSet && <span className="muted"> on {caseSet}</span>}
          </h2>
          {report && (
            <p className="muted">
              {count(report.scored, "case")} scored{report.failed > 0 && `, ${report.failed} failed`}
              {report.not_run > 0 && `, ${report.not_run} not run`}.{report.judge && ` Judged by ${report.judge}.`}
            </p>
          )}
        </div>
        {!opened && others.length > 0 && (
          <select
            aria-label="Compare with"
            value={against ?? ""}
            onChange={(event) => place.go({ against: event.target.value })}
          >
            <option value="">Compare with another run</option>
            {others.map((other) => (
              <option key={other.id} value={other.id}>
                {other.name}, {other.file}, {moment(other.modified)}
              </option>
            ))}
          </select>
        )}
      </div>
      {opened && <CaseView key={opened} id={opened} place={place} />}
      {/* Kept, so that Back finds the list where it was. */}
      <div className="stack" hidden={!!opened}>
        <Problem error={error} onRetry={reload} />
        {!report && !error && <Busy>Working out the scores</Busy>}
        {report && against && <Comparison run={report} place={place} other={against} />}
        {report && report.scored > 0 && <Scores run={report} place={place} />}
        {!error && <CaseList place={place} returnTo={opened ? undefined : lastOpened} hasScores={!!report} />}
      </div>
    </div>
  );
}

function Scores({ run, place }: { run: RunReport; place: RunPlace }) {
  const calibration = useCallback((width: number) => calibrationPlot(run, width), [run]);
  return (
    <>
      <Standings label="Against the baselines" standings={run.standings} />
      <div className="pair">
        <ScoreChart run={run} />
        {run.reliability.length > 0 && (
          <Chart
            title="Calibration"
            caption="Findings grouped by the confidence that they state, against the share that were right. On the diagonal, the two agree."
            legend={<Reviewers run={run} meaning="The larger the dot, the more findings it stands for." />}
            draw={calibration}
          />
        )}
      </div>
      <ScoreTable run={run} place={place} />
    </>
  );
}
