import { useEffect, useEffectEvent, useRef, useState } from "react";
import type { Schema } from "../api/types";
import { useResource } from "../api/useResource";
import { Choice } from "../ui/Choice";
import { Busy, Problem } from "../ui/Notices";
import { pageIn, Pager } from "../ui/Pager";
import { FILTERS, filterOf, Outcomes, pairingsOf, selectionOf, type Filter } from "./outcomes";
import type { RunPlace } from "./useRunPlace";

const PAGE = 50;

interface Props {
  place: RunPlace;
  /** The case that was open last, whose row takes the focus back. */
  returnTo?: string;
  hasScores: boolean;
}

export function CaseList({ place, returnTo, hasScores }: Props) {
  const { query } = place;
  const [filter, page] = [filterOf(query), pageIn(query)];
  const offset = (page - 1) * PAGE;
  const loaded = useResource<Schema["CaseResults"]>(
    `${place.api}/cases?${selectionOf(query)}&offset=${offset}&limit=${PAGE}`,
  );
  // The last answer stays until the next arrives, so that the page does not jump with each letter typed.
  const [data, setData] = useState(loaded.data);
  if (loaded.data && loaded.data !== data) setData(loaded.data);
  const card = useRef<HTMLElement>(null);
  useEffect(() => {
    if (returnTo) (card.current?.querySelector<HTMLElement>("[data-last=true]") ?? card.current)?.focus();
  }, [returnTo]);
  // The scores arrive above the list, and would push the cases that an address selects out of sight.
  const keepInView = useEffectEvent(
    () => (query.filter || query.search || query.page) && card.current?.scrollIntoView(),
  );
  const isFilled = hasScores && !!data;
  useEffect(() => void (isFilled && keepInView()), [isFilled]);
  const options = Object.entries(FILTERS).map(([name, { title }]) => [
    name,
    data ? `${title} ${(data.counts[name] ?? 0).toLocaleString("en")}` : title,
  ]);
  return (
    <section
      className="card cases"
      aria-label="Cases"
      aria-busy={!loaded.data && !loaded.error}
      tabIndex={-1}
      ref={card}
    >
      <div className="bar">
        <h3 className="spacer">Cases</h3>
        <input
          type="search"
          aria-label="Search the cases"
          placeholder="Search ids, paths and words"
          maxLength={500}
          value={query.search ?? ""}
          onChange={(event) => place.go({ search: event.target.value, page: null }, !!query.search)}
        />
        <Choice
          label="Show"
          options={Object.fromEntries(options) as Record<Filter, string>}
          value={filter}
          onChange={(chosen) => place.go({ filter: chosen === "all" ? null : chosen, page: null })}
        />
      </div>
      {filter !== "all" && <p className="reason facts">{FILTERS[filter].meaning}</p>}
      <Problem error={loaded.error} onRetry={loaded.reload} />
      {!data && !loaded.error && <Busy>Grading the cases</Busy>}
      <ul>
        {!loaded.error &&
          data?.cases.map((result) => (
            <li key={result.id}>
              <a className="entry" href={place.link({ case: result.id })} data-last={result.id === returnTo}>
                <span className="path">{result.id}</span>
                <span className="gist muted">{gistOf(result, filter)}</span>
                <Outcomes result={result} />
              </a>
            </li>
          ))}
      </ul>
      {data && (
        <Pager
          page={page}
          size={PAGE}
          total={data.total}
          noun="case"
          list={card}
          onTurn={(page) => place.go({ page: page > 1 ? page : null })}
        />
      )}
    </section>
  );
}

function gistOf(result: Schema["CaseResult"], filter: Filter) {
  const pairings = pairingsOf(result);
  const { label, finding } = pairings.find((pairing) => pairing.outcome === filter) ?? pairings[0] ?? {};
  return result.failure ?? (label?.text || finding?.text || result.title || label?.place || result.paths.join(", "));
}
