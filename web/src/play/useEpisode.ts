import { useEffect, useEffectEvent, useRef, useState } from "react";
import { ApiError, call } from "../api/client";
import type { DebugAction, ReviewAction, ServerInfo } from "../api/types";
import { useWork } from "../api/useWork";
import { navigate } from "../route";
import { read, write } from "../storage/store";
import { useStored } from "../storage/useStored";
import { hrefOf, keyOf, routeOf, type Address, type Kept, type Move } from "./episodes";
import { servedId, uploadAgain } from "./uploads";

type Action = ReviewAction | DebugAction;

interface History<Own> {
  task_id: string;
  steps: number;
  done: boolean;
  moves: Own[];
}

const hasStatus = (error: unknown, status: number) => error instanceof ApiError && error.status === status;

/** The requests of one episode. Each reads and writes the kept moves, so none depends on a component that is gone. */
function connect<Own extends Move>(address: Address, server: ServerInfo) {
  const kept = () => read<Kept<Own>>(keyOf(address))?.moves ?? [];
  const keep = (moves: Own[]) => write(keyOf(address), { ...address, moves });
  const history = (since: number) => call<History<Own>>(routeOf(address, "history", { since: `${since}` }));
  const post = (route: string, body: object, steps: number) =>
    call(routeOf(address, route, { steps: `${steps}` }), { method: "POST", body });
  const reset = () => call(routeOf(address, "reset"), { method: "POST", body: { task_id: servedId(address.taskId) } });

  /** Fetches the moves that are missing here, and says whether the server still has the episode. */
  async function catchUp() {
    const known = kept();
    const found = await history(known.length).catch((error) => {
      if (!hasStatus(error, 409)) throw error;
    });
    if (found?.task_id !== servedId(address.taskId) || found.steps + 1 < known.length) return false;
    const moves = [...known, ...found.moves];
    if (moves.length > kept().length) keep(moves);
    // A judge that fails ends the episode with no last move.
    return found.done === moves.at(-1)?.done;
  }

  /** Begins the episode, and takes again any steps that are kept. They are replaced only once all have been taken. */
  async function replay() {
    const known = kept();
    await reset().catch(async (error) => {
      if (!hasStatus(error, 404) || !(await uploadAgain(servedId(address.taskId), server))) throw error;
      await reset();
    });
    for (const [steps, { action }] of known.slice(1).entries()) await post("step", action ?? {}, steps);
    const { moves } = await history(0);
    // The server was sent neither who chose an action, nor what a refused one was.
    keep(
      moves.map((move, at) => (known[at]?.action === null ? known[at] : { ...move, agent: known[at]?.agent ?? null })),
    );
  }

  return { kept, catchUp, replay, post };
}

/** The episode at an address, begun if it is new. */
export function useEpisode<Own extends Move>(address: Address, server: ServerInfo) {
  const { kept, catchUp, replay, post } = connect<Own>(address, server);
  const moves = useStored<Kept<Own> | undefined>(keyOf(address), undefined)[0]?.moves ?? [];
  const { isBusy, error, run } = useWork();
  const [isLost, setIsLost] = useState(false);
  const [wasOpened, setWasOpened] = useState(false);
  const isShown = useRef(false);

  async function check() {
    const isServed = await catchUp();
    setIsLost(!isServed);
    return isServed;
  }

  const open = () =>
    run(async () => {
      if (kept().length) await check();
      else if (!(await catchUp())) await replay();
      setWasOpened(true);
    });

  const onArrival = useEffectEvent(open);
  // Whoever returns to a tab learns that its episode has expired before acting on it. Any error shows then.
  const onReturn = useEffectEvent(() => document.hidden || isBusy || check().catch(() => undefined));
  useEffect(() => {
    isShown.current = true;
    void onArrival();
    const listener = () => void onReturn();
    document.addEventListener("visibilitychange", listener);
    return () => {
      isShown.current = false;
      document.removeEventListener("visibilitychange", listener);
    };
  }, []);

  /** A request that needs the server's episode. If that has expired, this says so and gives nothing. */
  async function ask<Answer>(request: Promise<Answer>) {
    try {
      return await request;
    } catch (failure) {
      if (!hasStatus(failure, 409)) throw failure;
      if (await check()) {
        throw new ApiError("this episode had moved on, so nothing was done", "Its latest steps are now shown.");
      }
    }
  }

  async function advance(route: string, body: object) {
    const steps = kept().length - 1;
    return (await ask(post(route, body, steps))) && (await check()) ? kept()[steps + 1] : undefined;
  }

  const latest = moves.at(-1);
  return {
    address,
    moves,
    latest,
    error,
    isBusy,
    isLost,
    wasOpened,
    canAct: !isBusy && !isLost && latest?.done === false,
    open,
    resume: () => run(() => replay().then(() => setIsLost(false))),
    /** Runs one piece of work at a time. `step`, `stepBy` and `get` belong inside it, which shows their errors. */
    run,
    step: (action: Action) => advance("step", action),
    stepBy: (agent: string) => advance("auto_action", { agent }),
    get: <Answer>(route: string, query?: Record<string, string>) => ask(call<Answer>(routeOf(address, route, query))),
    /** Puts what is open into the address, unless the user has left meanwhile. */
    show(query: Parameters<typeof hrefOf>[1]) {
      if (isShown.current) navigate(hrefOf(address, query), { replace: true });
    },
  };
}

export type Episode<Own extends Move = Move> = ReturnType<typeof useEpisode<Own>>;
