import type { Schema } from "../../api/types";
import { count } from "../../ui/format";

const ACTIONS = [
  ["analyze", "Analyze", "Runs the visible tests, and explains each failure."],
  ["test", "Run tests", "Runs the visible tests."],
  ["fix", "Try as a fix", "Spends an attempt on all tests, the hidden ones too."],
  ["submit", "Submit", "Ends the episode."],
] as const;

export type TestingAction = (typeof ACTIONS)[number][0];

export const isTesting = (type?: string) => ACTIONS.some(([action]) => action === type);

interface Props {
  observation: Schema["DebugObservation"];
  isSolved: boolean;
  canAct: boolean;
  onAct: (action: TestingAction) => void;
}

export function Actions({ observation: { attempts_left, available_actions }, isSolved, canAct, onAct }: Props) {
  if (!available_actions.length) return null;
  return (
    <div className="bar below">
      <span className="spacer muted">{count(attempts_left, "attempt")} left</span>
      {ACTIONS.filter(([action]) => available_actions.includes(action)).map(([action, title, meaning]) => (
        <button
          key={action}
          title={meaning}
          className={action === (isSolved ? "submit" : "fix") ? "primary" : ""}
          aria-disabled={!canAct}
          onClick={() => canAct && onAct(action)}
        >
          {title}
        </button>
      ))}
    </div>
  );
}
