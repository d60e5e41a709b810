import { useState } from "react";
import type { ReviewAction, ReviewTurn, Schema } from "../api/types";
import { capitalised } from "../ui/format";
import { Busy, Problem } from "../ui/Notices";
import { Prose } from "../ui/Prose";
import { EpisodeHeading, type EpisodeProps } from "./EpisodeHeading";
import { Explorer } from "./Explorer";
import { ReviewOutcome } from "./Outcome";
import { Timeline } from "./Timeline";
import { useEpisode } from "./useEpisode";
import { Viewer } from "./Viewer";

type Event = Schema["ReviewEvent"];

const DECISIONS = ["approve", "reject", "escalate"] as const;

export function ReviewEpisode({ taskId, server, children }: EpisodeProps) {
  const { moves, latest, error, canAct, act, follow } = useEpisode<ReviewAction, ReviewTurn>("/api", taskId);
  // What was seen before is shown again without a step, which would cost reward. The next view replaces it.
  const [revisit, setRevisit] = useState<{ event: Event; views: number }>();
  const views = moves
    .map((move) => move.turn.observation.latest_event)
    .filter((event) => ["diff", "file", "search"].includes(event.kind));
  const shown = revisit?.views === views.length ? revisit.event : views.at(-1);
  const seen = (kind: "diff" | "file", path: string) => views.find((view) => view.kind === kind && view.path === path);

  function open(kind: "diff" | "file", path: string) {
    const event = seen(kind, path);
    if (event) setRevisit({ event, views: views.length });
    else if (canAct) void act({ action_type: `inspect_${kind}`, path });
  }

  const comments = moves.flatMap(({ action, turn }) =>
    action?.action_type === "comment" && !turn.observation.error ? [action] : [],
  );
  return (
    <div className="stack">
      <EpisodeHeading title={latest?.observation.title} taskId={taskId}>
        {children}
      </EpisodeHeading>
      <Problem error={error} />
      {!latest && !error && <Busy />}
      {latest?.done && <ReviewOutcome ending={latest.info as Schema["ReviewFinalInfo"]} />}
      {latest && (
        <div className="columns three">
          <Explorer
            observation={latest.observation}
            shown={shown}
            canAct={canAct}
            isOver={latest.done}
            isSeen={(kind, path) => !!seen(kind, path)}
            onOpen={open}
            onSearch={(text) => void act({ action_type: "search", text })}
          />
          <div className="stack">
            <Brief observation={latest.observation} />
            {latest.observation.error && (
              <p className="notice warning" role="alert">
                {capitalised(latest.observation.error)}
              </p>
            )}
            <Viewer
              key={shown?.title}
              event={shown}
              comments={comments}
              canAct={canAct}
              isOver={latest.done}
              onComment={act}
            />
            {!latest.done && (
              <div className="row" role="group" aria-label="Decide">
                <span className="spacer muted">A decision ends the episode.</span>
                {DECISIONS.map((decision) => (
                  <button
                    key={decision}
                    className={decision}
                    disabled={!canAct}
                    onClick={() => void act({ action_type: decision })}
                  >
                    {capitalised(decision)}
                  </button>
                ))}
              </div>
            )}
          </div>
          <Timeline
            steps={moves
              .slice(1)
              .map(({ turn, agent }) => ({ title: turn.observation.latest_event.title, reward: turn.reward, agent }))}
            stepsLeft={latest.observation.steps_left}
            agents={server.agents}
            isOver={latest.done}
            canAct={canAct}
            onFollow={follow}
          />
        </div>
      )}
    </div>
  );
}

function Brief({ observation }: { observation: Schema["ReviewObservation"] }) {
  const { summary, title, issue_title, issue_body, mode } = observation;
  const issue = [issue_title !== title && issue_title, issue_body !== summary && issue_body].filter(Boolean).join(": ");
  if (!summary && !issue && mode === "graded") return null;
  return (
    <section className="card brief" aria-label="About the change">
      {summary && (
        <p>
          <Prose text={summary} />
        </p>
      )}
      {issue && (
        <p>
          <span className="tag">issue</span> <Prose text={issue} />
        </p>
      )}
      {mode === "review_only" && <p className="muted">This change has no labels, so the score is coverage alone.</p>}
    </section>
  );
}
