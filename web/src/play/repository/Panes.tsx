/** What the middle of a repository task can show: a file, a search, or the diff so far. */
import type { Schema } from "../../api/types";
import { count } from "../../ui/format";
import { Busy, Problem } from "../../ui/Notices";
import { DraftEditor } from "../debug/DraftEditor";
import { discard, pending, type CodeDraft } from "../debug/drafts";
import { Edits } from "../debug/Edits";
import { Hits, type Hit } from "../Hits";
import { useWorkspace, type DebugEpisode } from "./useWorkspace";

function Waiting({ episode, answer }: { episode: DebugEpisode; answer: ReturnType<typeof useWorkspace> }) {
  if (answer.error) return <Problem error={answer.error} onRetry={answer.reload} />;
  if (answer.data) return null;
  return <div className="reason muted">{episode.isLost ? "Resume the episode to see this." : <Busy />}</div>;
}

interface FileProps {
  episode: DebugEpisode;
  path: string;
  line?: number;
  draft?: CodeDraft;
  onDraft: (draft?: CodeDraft) => void;
  onSave: () => void;
}

export function FilePane({ episode, path, line, draft, onDraft, onSave }: FileProps) {
  const isNew = draft?.intent === "add";
  const file = useWorkspace<Schema["WorkspaceFile"]>(episode, "file", { path }, { isWanted: !isNew });
  const current = isNew ? "" : (file.data?.text ?? draft?.base);
  const isOver = episode.latest?.done === true;
  return (
    <>
      <div className="bar">
        <h2 className="path spacer">
          {path} {isNew && <span className="tag">new</span>}
        </h2>
        {isOver ? null : pending(draft, current) ? (
          <>
            <button className="quiet" onClick={() => discard(draft, onDraft)}>
              Discard
            </button>
            <button aria-disabled={!episode.canAct} title="Each saved file takes a step." onClick={onSave}>
              Save
            </button>
          </>
        ) : (
          <button className="quiet" onClick={() => onDraft({ base: "", code: "", intent: "delete" })}>
            Delete file
          </button>
        )}
      </div>
      {draft?.intent === "delete" && !isOver ? (
        <p className="reason">This file will be deleted when you save, or run tests or a command.</p>
      ) : (
        <>
          {!isNew && <Waiting episode={episode} answer={file} />}
          {current !== undefined && (
            <DraftEditor
              path={path}
              line={line}
              current={current}
              draft={draft?.intent === "delete" ? undefined : draft}
              isLocked={isOver}
              onDraft={onDraft}
            />
          )}
        </>
      )}
    </>
  );
}

export function SearchPane(props: { episode: DebugEpisode; text: string; onOpen: (hit: Hit) => void }) {
  const { episode, text, onOpen } = props;
  const search = useWorkspace<Schema["WorkspaceSearch"]>(episode, "search", { text });
  const { hits = [], has_more } = search.data ?? {};
  return (
    <>
      <h2 className="bar">
        {search.data ? `${has_more ? "The first " : ""}${count(hits.length, "line")} with` : "Searching for"} “{text}”
      </h2>
      <Waiting episode={episode} answer={search} />
      <Hits hits={hits} onOpen={onOpen} />
    </>
  );
}

export function DiffPane({ episode, unsaved }: { episode: DebugEpisode; unsaved: string[] }) {
  const changes = useWorkspace<Schema["WorkspaceChanges"]>(episode, "changes");
  return (
    <>
      <h2 className="bar">The diff so far</h2>
      <Waiting episode={episode} answer={changes} />
      {changes.data?.edits.length === 0 && <p className="reason muted">No saved file has changed.</p>}
      <Edits edits={changes.data?.edits ?? []} showsPaths />
      {unsaved.length > 0 && <p className="reason muted">Not yet saved, and so not shown: {unsaved.join(", ")}</p>}
    </>
  );
}
