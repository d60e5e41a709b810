import type { Schema } from "../api/types";
import { linesOf } from "../diff/blocks";
import { Busy } from "../ui/Notices";
import { Prose } from "../ui/Prose";

export function TestOutput({
  observation,
  isRunning,
}: {
  observation: Schema["DebugObservation"];
  isRunning: boolean;
}) {
  const [gist = "", ...details] = linesOf(observation.error ?? observation.feedback);
  return (
    <section className="card tests" aria-label="Test output">
      <div className="bar">
        <h2 className="spacer">Visible tests</h2>
        {isRunning && <Busy>Running</Busy>}
      </div>
      <div className="reason" role="status">
        <p>
          <Prose text={gist} />
        </p>
        {details.length > 0 && <pre>{details.join("\n")}</pre>}
      </div>
      <ul>
        {linesOf(observation.expected_output).map((test, index) => {
          const result = observation.results[index];
          return (
            <li key={index}>
              <span className={`tag ${!result ? "" : result.passed ? "reviewed" : "failed"}`}>
                {!result ? "not run" : result.passed ? "passed" : "failed"}
              </span>
              <div className="spacer">
                <p className="path">{test}</p>
                {result && !result.passed && (
                  <p className="path removed">
                    {result.error ?? `returned ${result.actual}`}
                    {result.line && ` (line ${result.line})`}
                  </p>
                )}
                {result?.output && <pre>{result.output}</pre>}
              </div>
            </li>
          );
        })}
      </ul>
    </section>
  );
}
