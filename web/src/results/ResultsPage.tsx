import type { ServerInfo } from "../api/types";
import { href, navigate, useRoute } from "../route";
import { Choice } from "../ui/Choice";
import { Empty } from "../ui/Notices";
import { Curves } from "./Curves";
import { Runs } from "./Runs";

export default function ResultsPage({ server }: { server: ServerInfo }) {
  const [place] = useRoute().path;
  const kind = place === "training" ? place : "runs";
  return (
    <div className="stack">
      <div className="row apart">
        <h1>Results</h1>
        {server.shows_results && (
          <Choice
            label="Kind"
            options={{ runs: "Benchmarks", training: "Training" }}
            value={kind}
            onChange={(chosen) => navigate(href(chosen === "runs" ? ["results"] : ["results", chosen]))}
          />
        )}
      </div>
      {!server.shows_results ? (
        <Empty title="A demonstration keeps no results">
          <p>
            Run <code>reviewlab serve</code> on your own machine to see its benchmarks and training.
          </p>
        </Empty>
      ) : kind === "runs" ? (
        <Runs chosen={place} />
      ) : (
        <Curves />
      )}
    </div>
  );
}
