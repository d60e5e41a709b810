import { useEffect, useRef, useState } from "react";
import { count, signed } from "../ui/format";

export interface Step {
  title: string;
  reward: number;
  agent?: string;
}

interface Props {
  steps: Step[];
  stepsLeft: number;
  agents: string[];
  isOver: boolean;
  canAct: boolean;
  onFollow: (agent: string, shouldContinue: () => boolean) => Promise<unknown>;
}

/** Each step with its reward, and the controls that hand the next ones to an agent. */
export function Timeline({ steps, stepsLeft, agents, isOver, canAct, onFollow }: Props) {
  const total = steps.reduce((sum, step) => sum + step.reward, 0);
  return (
    <section className="card timeline" aria-label="Steps">
      <div className="bar">
        <h2>Steps</h2>
        <span className="spacer muted">{isOver ? "" : `${count(stepsLeft, "step")} left`}</span>
        <Reward amount={total} />
      </div>
      {steps.length === 0 && <p className="reason muted">Each step's reward appears here.</p>}
      <ol aria-live="polite">
        {steps.map((step, index) => (
          <li key={index}>
            <span className="spacer">
              {step.title} {step.agent && <span className="tag">{step.agent}</span>}
            </span>
            <Reward amount={step.reward} />
          </li>
        ))}
      </ol>
      {!isOver && <AgentControls agents={agents} canAct={canAct} onFollow={onFollow} />}
    </section>
  );
}

export function Reward({ amount }: { amount: number }) {
  const rounded = Math.round(amount * 1000) / 1000;
  return (
    <span className={`reward ${rounded > 0 ? "added" : rounded < 0 ? "removed" : "muted"}`}>{signed(rounded)}</span>
  );
}

function AgentControls({ agents, canAct, onFollow }: Pick<Props, "agents" | "canAct" | "onFollow">) {
  const [agent, setAgent] = useState(agents[0] ?? "");
  const [isRunning, setIsRunning] = useState(false);
  const shouldContinue = useRef(false);
  // An agent that played on after its episode was left would play in the next one.
  useEffect(() => () => void (shouldContinue.current = false), []);
  async function finish() {
    setIsRunning((shouldContinue.current = true));
    await onFollow(agent, () => shouldContinue.current);
    setIsRunning(false);
  }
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
        <button aria-disabled={!canAct} onClick={() => canAct && void onFollow(agent, () => false)}>
          One step
        </button>
        <button
          aria-disabled={!canAct && !isRunning}
          onClick={() => (isRunning ? (shouldContinue.current = false) : canAct && void finish())}
        >
          {isRunning ? "Stop" : "To the end"}
        </button>
      </div>
    </div>
  );
}
