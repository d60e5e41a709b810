import { useEffect, useEffectEvent, useState } from "react";
import { ApiError } from "../../api/client";
import type { Schema } from "../../api/types";
import { useStored } from "../../storage/useStored";
import { keyIn } from "../episodes";
import type { Episode } from "../useEpisode";

export type DebugEpisode = Episode<Schema["DebugMove"]>;

type Query = Record<string, string>;

export const answerKey = ({ address }: DebugEpisode, route: string, query: Query) =>
  keyIn(address, `${route}?${new URLSearchParams(query)}`);

/** Reads from the workspace, which takes no step, and again after each edit. The last answer stands meanwhile. */
export function useWorkspace<Answer>(
  episode: DebugEpisode,
  route: string,
  query: Query = {},
  { isWanted = true } = {},
) {
  const key = answerKey(episode, route, query);
  const [data, setData] = useStored<Answer | undefined>(key, undefined);
  const [failure, setFailure] = useState<{ key: string; error: ApiError }>();
  const [attempt, setAttempt] = useState(0);
  const version = episode.moves.findLastIndex((move) => move.edits.length);
  const get = useEffectEvent(() => episode.get<Answer>(route, query));
  useEffect(() => {
    if (episode.isLost || !isWanted) return;
    let isCurrent = true;
    get().then(
      (answer) => {
        if (!isCurrent || !answer) return;
        setData(answer);
        setFailure(undefined);
      },
      (error) => isCurrent && setFailure({ key, error: ApiError.of(error) }),
    );
    return () => void (isCurrent = false);
  }, [key, setData, version, attempt, episode.isLost, isWanted]);
  return { data, error: failure?.key === key ? failure.error : undefined, reload: () => setAttempt(attempt + 1) };
}
