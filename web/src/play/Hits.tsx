export interface Hit {
  path: string;
  line?: number;
  text?: string;
}

/** The results of a search, each of which opens its file. */
export function Hits({ hits, onOpen }: { hits: Hit[]; onOpen: (hit: Hit) => void }) {
  return (
    <ul className="hits">
      {hits.map((hit, index) => (
        <li key={index}>
          <button className="entry path" onClick={() => onOpen(hit)}>
            <span className="muted">{hit.line ? `${hit.path}:${hit.line}` : hit.path}</span> {hit.text}
          </button>
        </li>
      ))}
    </ul>
  );
}
