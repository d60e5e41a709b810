import { useState } from "react";
import type { Schema } from "../api/types";

type Kind = "diff" | "file";

interface Props {
  observation: Schema["ReviewObservation"];
  shown?: Schema["ReviewEvent"];
  canAct: boolean;
  isOver: boolean;
  isSeen: (kind: Kind, path: string) => boolean;
  onOpen: (kind: Kind, path: string) => void;
  onSearch: (text: string) => void;
}

export function Explorer({ observation, shown, canAct, isOver, isSeen, onOpen, onSearch }: Props) {
  const [wanted, setWanted] = useState("");
  const entries = (kind: Kind, paths: string[]) =>
    paths.map((path) => (
      <button
        key={path}
        className="entry"
        aria-label={`${kind === "diff" ? "Diff of" : "File"} ${path}`}
        aria-current={shown?.kind === kind && shown.path === path}
        disabled={isOver && !isSeen(kind, path)}
        onClick={() => onOpen(kind, path)}
      >
        <span className="path spacer">{path}</span>
        {isSeen(kind, path) && <span className="added">✓</span>}
      </button>
    ));
  return (
    <nav className="card side" aria-label="Inspect">
      <h2>Diffs</h2>
      {entries("diff", observation.changed_files)}
      <h2>Files</h2>
      {entries("file", observation.available_files)}
      <form
        className="search"
        onSubmit={(event) => {
          event.preventDefault();
          if (canAct && wanted.trim()) onSearch(wanted);
        }}
      >
        <input
          type="search"
          aria-label="Search the files"
          placeholder="Search the files"
          disabled={isOver}
          value={wanted}
          onChange={(event) => setWanted(event.target.value)}
        />
      </form>
    </nav>
  );
}
