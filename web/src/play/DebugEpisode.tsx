import { useState } from "react";
import type { DebugAction, DebugTurn, Schema } from "../api/types";
import { capitalised, count } from "../ui/format";
import { Busy, Problem } from "../ui/Notices";
import { Prose } from "../ui/Prose";
import { Editor } from "./Editor";
import { EpisodeHeading, type EpisodeProps } from "./EpisodeHeading";
import { Outcome } from "./Outcome";
import { TestOutput } from "./TestOutput";
import { Timeline } from "./Timeline";
import { useEpisode } from "./useEpisode";

const ACTIONS = [
  ["analyze", "Analyze", "Explains what the visible tests do. Rewarded once."],
  ["test", "Run tests", "Runs the visible tests."],
  ["fix", "Try as a fix", "Spends an attempt on all tests, the hidden ones too."],
  ["submit", "Submit", "Ends the episode."],
] as const;

export default function DebugEpisode({ taskId, server, children }: EpisodeProps) {
  const { moves, latest, error, isBusy, canAct, act, follow } = useEpisode<DebugAction, DebugTurn>(
    "/api/debug",
    taskId,
  );
  const observation = latest?.observation;
  // An edit stands until the episode's own code changes, as when an agent writes some.
  const [edit, setEdit] = useState<{ code: string; of: string }>();
  const code = edit && edit.of === observation?.current_code ? edit.code : (observation?.current_code ?? "");
  return (
    <div className="stack">
      <EpisodeHeading title={observation && `Fix ${observation.entry_point}`} taskId={taskId}>
        {children}
      </EpisodeHeading>
      <Problem error={error} />
      {!latest && !error && <Busy />}
      {latest?.done && <DebugOutcome ending={latest.info as Schema["DebugFinalInfo"]} />}
      {latest && observation && (
        <div className="columns two">
          <div className="stack">
            <p className="card brief">
              <Prose text={observation.description} />
            </p>
            <section className="card" aria-label="Program">
              <Editor
                code={code}
                isLocked={latest.done}
                onChange={(changed) => setEdit({ code: changed, of: observation.current_code })}
              />
              {!latest.done && (
                <div className="bar below">
                  <span className="spacer muted">{count(observation.attempts_left, "attempt")} left</span>
                  {ACTIONS.map(([action, title, meaning]) => (
                    <button
                      key={action}
                      title={meaning}
                      className={action === (observation.solved ? "submit" : "fix") ? "primary" : ""}
                      aria-disabled={!canAct}
                      onClick={() => canAct && void act({ action_type: action, code })}
                    >
                      {title}
                    </button>
                  ))}
                </div>
              )}
            </section>
            <TestOutput observation={observation} isRunning={isBusy} />
          </div>
          <Timeline
            steps={moves.slice(1).map(({ turn, action, agent }) => ({
              title: capitalised(action?.action_type ?? "refused"),
              reward: turn.reward,
              agent,
            }))}
            stepsLeft={observation.steps_left}
            agents={server.debug_agents}
            isOver={latest.done}
            canAct={canAct}
            onFollow={follow}
          />
        </div>
      )}
    </div>
  );
}

function DebugOutcome({ ending }: { ending: Schema["DebugFinalInfo"] }) {
  return <Outcome ending={ending} parts={Object.entries(ending.breakdown).map(([name, score]) => ({ name, score }))} />;
}
