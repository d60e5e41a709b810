/** What can become of a case's labels and findings, and the filters that go by it. */
import type { Schema } from "../api/types";

type Case = Schema["CaseResult"];

export const FILTERS = {
  all: { title: "All", meaning: "" },
  matched: { title: "Matched", meaning: "Cases with a finding that matches a label." },
  missed: { title: "Missed", meaning: "Cases with a label that no finding matches." },
  false: {
    title: "False",
    meaning: "Cases with a finding that counts as wrong, since the case is clean or the finding matches no label.",
  },
  "wrong-decision": { title: "Wrong decision", meaning: "Cases that did not get the decision that they state." },
  failed: { title: "Failed", meaning: "Cases that the reviewer or the judge failed on. They are in no score." },
};

export type Filter = keyof typeof FILTERS;

export const TONES = { matched: "good", missed: "bad", false: "warning", unjudged: "" };

export const filterOf = ({ filter = "" }: Record<string, string>) =>
  Object.hasOwn(FILTERS, filter) ? (filter as Filter) : "all";

/** The part of a request that says which cases are meant. */
export const selectionOf = (query: Record<string, string>) =>
  new URLSearchParams({ filter: filterOf(query), search: query.search ?? "" });

export const pairingsOf = (result: Case) => [...result.matches, ...result.missed, ...result.extra];

export function Outcomes({ result }: { result: Case }) {
  return (
    <span className="row outcomes">
      {result.failure !== null && <span className="tag bad">failed</span>}
      {[...Map.groupBy(pairingsOf(result), (pairing) => pairing.outcome)].map(([outcome, own]) => (
        <span key={outcome} className={`tag ${TONES[outcome]}`}>
          {own.length} {outcome}
        </span>
      ))}
      {result.kind === "clean" && <span className="tag">clean</span>}
    </span>
  );
}
