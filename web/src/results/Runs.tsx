import { useState } from "react";
import type { Schema } from "../api/types";
import { useResource } from "../api/useResource";
import { moment } from "../ui/format";
import { Busy, Empty, Problem } from "../ui/Notices";
import { RunView } from "./RunView";

export function Runs() {
  const list = useResource<Schema["RunList"]>("/api/runs");
  const [chosen, setChosen] = useState<string>();
  if (list.error) return <Problem error={list.error} onRetry={list.reload} />;
  if (!list.data) return <Busy />;
  const { runs } = list.data;
  const shown = chosen ?? runs[0]?.id;
  if (!shown) {
    return (
      <Empty title="No benchmark has been run">
        <p>This scores the builtin reviewer on the bundled cases, in a few seconds:</p>
        <pre>reviewlab bench run</pre>
        <p>
          For runs that you wrote elsewhere, start the server with <code>--results FOLDER</code>.
        </p>
        <button onClick={list.reload}>Look again</button>
      </Empty>
    );
  }
  return (
    <div className="columns">
      <nav className="card side" aria-label="Runs">
        {runs.map((run) => (
          <button key={run.id} className="entry run" aria-current={run.id === shown} onClick={() => setChosen(run.id)}>
            <strong>{run.name}</strong>
            <span className="muted">{moment(run.modified)}</span>
            <span className="path muted">{run.file}</span>
          </button>
        ))}
      </nav>
      <RunView key={shown} id={shown} />
    </div>
  );
}
