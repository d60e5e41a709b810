import type { ReactNode } from "react";
import type { Schema } from "../../api/types";
import { linesOf } from "../../diff/blocks";
import { Busy } from "../../ui/Notices";
import { Prose } from "../../ui/Prose";

type Observation = Schema["DebugObservation"];

export interface TestRow {
  name: string;
  /** Missing if it was not run. */
  passed?: boolean;
  failure?: string;
  printed?: string;
}

interface Props {
  /** Every run of tests on one version of the code, the latest last. */
  runs: Observation[];
  rows: TestRow[];
  /** Whether that version is no longer the one in the editor. */
  isStale: boolean;
  isRunning: boolean;
  children?: ReactNode;
}

function hiddenRow(runs: Observation[]): TestRow {
  const name = "Hidden tests";
  if (runs.some((run) => run.solved)) return { name, passed: true };
  if (!runs.some((run) => run.hidden_test_fails)) return { name };
  return { name, passed: false, failure: "At least one hidden test fails." };
}

export function TestOutput({ runs, rows, isStale, isRunning, children }: Props) {
  const [gist = "", ...details] = linesOf(runs.at(-1)?.feedback ?? "No test has run yet.");
  // A submission may have run tests of which it says nothing.
  const isOver = runs.at(-1)?.available_actions.length === 0;
  const shown = [...rows, hiddenRow(runs)].filter((row) => !isOver || row.passed !== undefined);
  return (
    <section className="card tests" aria-label="Test output">
      <div className="bar">
        <h2 className="spacer">Tests</h2>
        {isRunning && <Busy>Running</Busy>}
      </div>
      <div className="reason" role="status">
        {isStale ? (
          <p>
            <span className="tag warning">stale</span> The code has changed since these tests ran.
          </p>
        ) : (
          <p>
            <Prose text={gist} />
          </p>
        )}
        {details.length > 0 && <pre>{details.join("\n")}</pre>}
        {children}
      </div>
      <ul>
        {shown.map(({ name, passed, failure, printed }, index) => (
          <li key={index}>
            {passed === undefined ? (
              <span className="tag">not run</span>
            ) : (
              <span className={`tag ${isStale ? "" : passed ? "reviewed" : "failed"}`}>
                {isStale && "had "}
                {passed ? "passed" : "failed"}
              </span>
            )}
            <div className="spacer">
              <p className="path">{name}</p>
              {passed === false && <p className={`path ${isStale ? "muted" : "removed"}`}>{failure}</p>}
              {printed && <pre>{printed}</pre>}
            </div>
          </li>
        ))}
      </ul>
    </section>
  );
}
