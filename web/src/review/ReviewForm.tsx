import type { DragEvent, SubmitEvent } from "react";
import type { ServerInfo } from "../api/types";
import { href, navigate } from "../route";
import { useSignal } from "../signal";
import { forget, stored } from "../storage/store";
import { AboutFields, FileFields } from "../ui/ChangeFields";
import { Choice } from "../ui/Choice";
import { dropped } from "../ui/droppedFiles";
import { Busy, Problem } from "../ui/Notices";
import { offerUndo } from "../ui/Undo";
import { useFileList } from "../ui/useFileList";
import { useFocusOnArrival } from "../ui/useFocusOnArrival";
import { DraftNotice } from "./DraftNotice";
import { draftAddress, draftKey, editDraft, isBlank, readDraft, type ReviewDraft } from "./drafts";
import { EXAMPLE_DIFF, EXAMPLE_TITLE } from "./example";
import { Reviewers } from "./Reviewers";
import { jobs, setJob, startReview } from "./reviews";

const SOURCES = { diff: "Paste a diff", files: "Drop files" };

export function ReviewForm({ id, server }: { id: string; server: ServerInfo }) {
  useSignal(stored);
  const draft = readDraft(id);
  const { progress, cancel, error } = useSignal(jobs)[id] ?? {};
  // A server that has been restarted may have only reviewers that were left out.
  const leftOut = server.reviewers.length > 1 ? draft.leftOut : [];
  const hasInput = draft.source === "diff" ? /\S/.test(draft.diff) : draft.files.length > 0;
  const isReady = hasInput && server.reviewers.some((name) => !leftOut.includes(name));
  const isAboutInput = error?.status === 400 || error?.status === 413;
  const strays = useFileList(
    draft.files,
    (files) => edit({ files, ...(files.length && { source: "files" }) }),
    server.limits,
  );

  function edit(changes: Partial<ReviewDraft>) {
    editDraft(id, { ...changes, isUnfinished: false, review: "" });
    if (error) setJob(id);
    navigate(draftAddress(id), { replace: true });
  }

  function clear() {
    const restore = forget(draftKey(id));
    navigate(href(["review"]), { replace: true });
    offerUndo("Cleared the form", () => {
      restore();
      navigate(draftAddress(id));
    });
  }

  function submit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    const invalid = event.currentTarget.querySelector<HTMLElement>('[aria-invalid="true"]');
    if (invalid) invalid.focus();
    else void startReview(id, server);
  }

  /** Left to the browser, a file that is dropped beside a picker would be opened in place of the page. */
  function catchFiles(event: DragEvent) {
    if (event.isDefaultPrevented() || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    if (event.type === "drop" && !progress) strays.add(dropped(event.dataTransfer));
  }

  return (
    <form className="card form" onSubmit={submit} onDragOver={catchFiles} onDrop={catchFiles}>
      <DraftNotice id={id} />
      <fieldset className="stack" disabled={!!progress} inert={!!progress}>
        <div className="row apart">
          <Choice label="Source" options={SOURCES} value={draft.source} onChange={(source) => edit({ source })} />
          {isBlank(draft) ? (
            <button
              type="button"
              className="link"
              onClick={() => edit({ source: "diff", diff: EXAMPLE_DIFF, title: EXAMPLE_TITLE })}
            >
              Try an example
            </button>
          ) : (
            <button type="button" className="link" onClick={clear}>
              Clear
            </button>
          )}
        </div>
        {draft.source === "diff" ? (
          <textarea
            className="pasted"
            aria-label="Diff"
            placeholder="git diff's output, or any unified diff"
            wrap="off"
            spellCheck={false}
            value={draft.diff}
            onChange={(event) => edit({ diff: event.target.value })}
          />
        ) : (
          <FileFields
            aboutDiffs="A .diff or .patch is read as a diff."
            draft={draft}
            onChange={({ files, originals }) => edit({ files, originals })}
            limits={server.limits}
          />
        )}
        <Problem error={isAboutInput ? error : strays.error} />
        <AboutFields draft={draft} onChange={edit} limits={server.limits} />
      </fieldset>
      <Problem error={isAboutInput ? undefined : error} />
      {progress ? (
        <Progress message={progress} onCancel={cancel} />
      ) : (
        <div className="row apart">
          <Reviewers server={server} leftOut={leftOut} onChange={(leftOut) => edit({ leftOut })} />
          <button className="primary" disabled={!isReady}>
            Review
          </button>
        </div>
      )}
    </form>
  );
}

function Progress({ message, onCancel }: { message: string; onCancel?: () => void }) {
  const row = useFocusOnArrival<HTMLDivElement>();
  return (
    <div className="row apart" ref={row} tabIndex={-1}>
      <Busy>{message}</Busy>
      <button type="button" onClick={onCancel}>
        Cancel
      </button>
    </div>
  );
}
