/** The fields that a review and an upload share. */
import { ApiError } from "../api/client";
import type { ServerInfo } from "../api/types";
import { FilePicker } from "./FilePicker";

type Limits = ServerInfo["limits"];

export interface Draft {
  title: string;
  description: string;
  files: File[];
  originals: File[];
}

export const EMPTY_DRAFT: Draft = { title: "", description: "", files: [], originals: [] };

interface Props {
  draft: Draft;
  onChange: (draft: Draft) => void;
}

export function FileFields({ draft, onChange, limits }: Props & { limits: Limits }) {
  return (
    <div className="pair">
      <FilePicker
        label="Changed files"
        hint={`Drop or choose up to ${limits.files}, of ${limits.file_bytes / 1e6} MB each.`}
        files={draft.files}
        onChange={(files) => onChange({ ...draft, files })}
      />
      <FilePicker
        label="Originals"
        hint="Optional, and paired by name. A file without one counts as new."
        files={draft.originals}
        onChange={(originals) => onChange({ ...draft, originals })}
      />
    </div>
  );
}

export function AboutFields({ draft, onChange }: Props) {
  return (
    <div className="pair">
      <label className="field">
        Title
        <input
          placeholder="Optional"
          value={draft.title}
          onChange={(event) => onChange({ ...draft, title: event.target.value })}
        />
      </label>
      <label className="field">
        Description
        <textarea
          rows={1}
          placeholder="Optional: what the change is meant to do"
          value={draft.description}
          onChange={(event) => onChange({ ...draft, description: event.target.value })}
        />
      </label>
    </div>
  );
}

/** Sizes are checked here too, since a browser may not show a refusal that comes while it is still sending. */
export function formOf(draft: Draft, limits: Limits, diff?: string): FormData {
  const form = new FormData();
  function attach(field: string, file: File, most: number) {
    if (file.size > most)
      throw new ApiError(`${file.name} is larger than the limit of ${most / 1e6} MB`, "Leave it out.");
    form.append(field, file);
  }
  form.append("title", draft.title);
  form.append("description", draft.description);
  if (diff !== undefined) {
    attach("diff", new File([diff], "the diff"), limits.diff_bytes);
  } else {
    for (const file of draft.files) attach("files", file, limits.file_bytes);
    for (const file of draft.originals) attach("original_files", file, limits.file_bytes);
  }
  return form;
}
