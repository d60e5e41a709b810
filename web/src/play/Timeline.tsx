import { useEffect, useRef, useState, type ReactNode } from "react";
import { count, signed } from "../ui/format";
import type { Move } from "./episodes";
import type { Episode } from "./useEpisode";

interface AgentProps<Own extends Move> {
  episode: Episode<Own>;
  agents: string[];
  onAgentMove?: (move: Own) => void;
}

interface Props<Own extends Move> extends AgentProps<Own> {
  titleOf: (move: Own) => string;
  detailsOf: (move: Own) => ReactNode;
}

/** Each step with its reward, and the controls that hand the next ones to an agent. */
export function Timeline<Own extends Move>({ titleOf, detailsOf, ...controls }: Props<Own>) {
  const { moves, latest } = controls.episode;
  const steps = moves.slice(1);
  const isOpen = latest?.done === false;
  return (
    <section className="card timeline" aria-label="Steps">
      <div className="bar">
        <h2>Steps</h2>
        <span className="spacer muted">{isOpen && `${count(latest.observation.steps_left, "step")} left`}</span>
        <Reward amount={steps.reduce((sum, step) => sum + step.reward, 0)} />
      </div>
      {isOpen && <AgentControls {...controls} />}
      {steps.length === 0 && <p className="reason muted">Each step's reward appears here.</p>}
      <ol aria-live="polite">
        {steps.map((step, index) => (
          <li key={index}>
            <div className="step">
              <span className="spacer">
                {titleOf(step)} {step.agent && <span className="tag">{step.agent}</span>}
              </span>
              <Reward amount={step.reward} />
            </div>
            {step.observation.error ? <p className="removed">{step.observation.error}</p> : detailsOf(step)}
          </li>
        ))}
      </ol>
    </section>
  );
}

export function Reward({ amount }: { amount: number }) {
  const rounded = Math.round(amount * 1000) / 1000;
  return (
    <span className={`reward ${rounded > 0 ? "added" : rounded < 0 ? "removed" : "muted"}`}>{signed(rounded)}</span>
  );
}

function AgentControls<Own extends Move>({ episode, agents, onAgentMove }: AgentProps<Own>) {
  const { canAct, run, stepBy } = episode;
  const [agent, setAgent] = useState(agents[0]);
  const [isRunning, setIsRunning] = useState(false);
  const shouldContinue = useRef(false);
  // A model that played on after its episode was left would spend money unseen.
  useEffect(() => () => void (shouldContinue.current = false), []);
  if (!agent) {
    return (
      <p className="agent muted">
        <span>
          Only a model can play this task. Start the server with <code>--with MODEL</code> to watch one.
        </span>
      </p>
    );
  }

  const play = (toTheEnd: boolean) =>
    run(async () => {
      setIsRunning((shouldContinue.current = toTheEnd));
      for (let move; (move = await stepBy(agent));) {
        onAgentMove?.(move);
        if (move.done || !shouldContinue.current) break;
      }
    }).then(() => setIsRunning(false));
  return (
    <div className="agent">
      <label className="field">
        Let an agent play
        <select value={agent} onChange={(event) => setAgent(event.target.value)}>
          {agents.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </label>
      <div className="row">
        <button aria-disabled={!canAct} onClick={() => canAct && void play(false)}>
          One step
        </button>
        <button
          aria-disabled={!canAct && !isRunning}
          onClick={() => (isRunning ? (shouldContinue.current = false) : canAct && void play(true))}
        >
          {isRunning ? "Stop" : "To the end"}
        </button>
      </div>
    </div>
  );
}
