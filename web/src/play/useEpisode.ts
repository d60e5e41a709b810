import { useEffect, useState } from "react";
import { call } from "../api/client";
import { useWork } from "../api/useWork";

export interface Move<Turn, Action> {
  turn: Turn;
  /** Missing for the first turn, and where an agent's action was refused. */
  action?: Action | null;
  agent?: string;
}

/** One episode, begun at once. `base` is where the environment's routes are. */
export function useEpisode<Action extends object, Turn extends { done: boolean; action?: Action | null }>(
  base: string,
  taskId: string,
) {
  const [moves, setMoves] = useState<Move<Turn, Action>[]>([]);
  const { isBusy, error, run } = useWork();

  useEffect(() => {
    const request = { method: "POST", body: { task_id: taskId } } as const;
    void run(async () => setMoves([{ turn: await call<Turn>(`${base}/reset`, request) }]));
  }, [base, taskId, run]);

  async function advance(route: string, body: object, known: Omit<Move<Turn, Action>, "turn">) {
    const turn = await call<Turn>(`${base}/${route}`, { method: "POST", body });
    setMoves((earlier) => [...earlier, { turn, action: turn.action, ...known }]);
    return turn;
  }

  const latest = moves.at(-1)?.turn;
  return {
    moves,
    latest,
    error,
    isBusy,
    canAct: !isBusy && latest?.done === false,
    act: (action: Action) => run(() => advance("step", action, { action })),
    /** Lets an agent take steps for as long as `shouldContinue` says, and at least one. */
    follow: (agent: string, shouldContinue: () => boolean) =>
      run(async () => {
        while (!(await advance("auto_action", { agent }, { agent })).done && shouldContinue());
      }),
  };
}
