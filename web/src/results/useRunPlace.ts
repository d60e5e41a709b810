import { href, navigate, useRoute } from "../route";

type Changes = Partial<Record<"by" | "against" | "filter" | "search" | "page" | "case", string | number | null>>;

/** What the address says about a run, the run's path in the API, and the addresses that differ by some `Changes`. */
export function useRunPlace(id: string) {
  const { query } = useRoute();
  const link = (changes: Changes) => href(["results", id], { ...query, ...changes });
  return {
    query,
    api: `/api/runs/${encodeURIComponent(id)}`,
    link,
    go: (changes: Changes, replace = false) => navigate(link(changes), { replace }),
  };
}

export type RunPlace = ReturnType<typeof useRunPlace>;
