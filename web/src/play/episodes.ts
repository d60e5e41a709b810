/** Episodes as the browser keeps them: it outlasts the server's copy, and can have that played again. */
import type { Schema } from "../api/types";
import { href } from "../route";
import { useSignal } from "../signal";
import { stored } from "../storage/store";

type Environment = "review" | "debug";
export type Move = Schema["ReviewMove"] | Schema["DebugMove"];

export interface Address {
  environment: Environment;
  taskId: string;
  id: string;
}

export interface Kept<Own extends Move = Move> extends Address {
  moves: Own[];
}

const EPISODES = "play/episode/";

export const API = { review: "/api", debug: "/api/debug" };

export const keyOf = ({ environment, taskId, id }: Address) => `${EPISODES}${id}/${environment}/${taskId}`;

/** Where something is kept that belongs to an episode, such as a draft. */
export const keyIn = (address: Address, name: string) => `play/${name}/${keyOf(address)}`;

export const hrefOf = ({ environment, taskId, id }: Address, query: Record<string, string | number | undefined> = {}) =>
  href(["play", environment, taskId], { episode: id, ...query });

export const routeOf = ({ environment, id }: Address, name: string, query: Record<string, string> = {}) =>
  `${API[environment]}/${name}?${new URLSearchParams({ episode: id, ...query })}`;

export function titleOf({ observation }: Move) {
  return "title" in observation ? observation.title : `Fix ${observation.repo || observation.entry_point}`;
}

/** This browser's episodes, the last played first. */
export function useEpisodes(): Kept[] {
  return [...useSignal(stored)]
    .filter(([key]) => key.startsWith(EPISODES))
    .sort(([, one], [, other]) => other.written - one.written)
    .map(([, { value }]) => value as Kept);
}
