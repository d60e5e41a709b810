import type { ServerInfo } from "../api/types";
import { useWork } from "../api/useWork";
import { href, navigate } from "../route";
import { useStored } from "../storage/useStored";
import { AboutFields, EMPTY_DRAFT, FileFields, refreshed, type Draft } from "../ui/ChangeFields";
import { count } from "../ui/format";
import { Problem } from "../ui/Notices";
import { withdrawUndo } from "../ui/Undo";
import { upload } from "./uploads";

export function UploadForm({ server }: { server: ServerInfo }) {
  const [draft, setDraft] = useStored("play/upload-form", EMPTY_DRAFT);
  const { isBusy, error, run, clearError } = useWork();
  function edit(changed: Draft) {
    clearError();
    setDraft(changed);
  }
  async function play() {
    withdrawUndo();
    const taskId = await upload(await refreshed(draft), server);
    setDraft((now) => (now === draft ? EMPTY_DRAFT : now));
    navigate(href(["play", "review", taskId]));
  }
  return (
    <form
      className="card form"
      onSubmit={(event) => {
        event.preventDefault();
        void run(play);
      }}
    >
      <FileFields
        aboutDiffs="A .diff or .patch must come with the files that it edits."
        draft={draft}
        onChange={edit}
        limits={server.limits}
      />
      <AboutFields draft={draft} onChange={edit} limits={server.limits} />
      <Problem error={error} />
      <div className="row apart">
        <p className="muted">
          An upload has no labels, so its score is coverage, not correctness. It is kept for{" "}
          {count(Math.ceil(server.limits.upload_seconds / 60), "minute")}.
        </p>
        <button className="primary" disabled={isBusy || !draft.files.length}>
          Upload and play
        </button>
      </div>
    </form>
  );
}
