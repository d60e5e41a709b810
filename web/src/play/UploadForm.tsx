import { useState } from "react";
import { call } from "../api/client";
import type { Schema, ServerInfo } from "../api/types";
import { useWork } from "../api/useWork";
import { AboutFields, EMPTY_DRAFT, FileFields, formOf } from "../ui/ChangeFields";
import { count } from "../ui/format";
import { Problem } from "../ui/Notices";

export function UploadForm({ server, onUploaded }: { server: ServerInfo; onUploaded: (id: string) => void }) {
  const [draft, setDraft] = useState(EMPTY_DRAFT);
  const { isBusy, error, run } = useWork();
  async function upload() {
    const body = formOf(draft, server.limits);
    onUploaded((await call<Schema["UploadResponse"]>("/api/upload", { method: "POST", body })).task_id);
  }
  return (
    <form
      className="card form"
      onSubmit={(event) => {
        event.preventDefault();
        void run(upload);
      }}
    >
      <FileFields draft={draft} onChange={setDraft} limits={server.limits} />
      <AboutFields draft={draft} onChange={setDraft} />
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
