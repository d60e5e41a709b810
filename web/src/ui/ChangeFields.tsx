/** The fields that a review and an upload share. */
import { useId } from "react";
import { ApiError } from "../api/client";
import type { Limits } from "../api/types";
import { checkSize, reread } from "./droppedFiles";
import { FilePicker } from "./FilePicker";
import { count } from "./format";

export interface Draft {
  title: string;
  description: string;
  files: File[];
  originals: File[];
}

export const EMPTY_DRAFT: Draft = { title: "", description: "", files: [], originals: [] };

interface Props {
  draft: Draft;
  limits: Limits;
  onChange: (draft: Draft) => void;
}

export function FileFields({ draft, onChange, limits, aboutDiffs }: Props & { aboutDiffs: string }) {
  return (
    <div className="pair">
      <FilePicker
        label="Changed files"
        hint={`Drop or choose up to ${limits.files}, of ${limits.file_bytes / 1e6} MB each. ${aboutDiffs}`}
        limits={limits}
        files={draft.files}
        onChange={(files) => onChange({ ...draft, files })}
      />
      <FilePicker
        label="Originals"
        hint="Optional, and paired by name. A file without one counts as new."
        limits={limits}
        files={draft.originals}
        onChange={(originals) => onChange({ ...draft, originals })}
      />
    </div>
  );
}

export function AboutFields({ draft, onChange, limits }: Props) {
  return (
    <div className="pair">
      <TextField
        label="Title"
        placeholder="Optional"
        most={limits.title_characters}
        value={draft.title}
        onChange={(title) => onChange({ ...draft, title })}
      />
      <TextField
        label="Description"
        placeholder="Optional: what the change is meant to do"
        isLong
        most={limits.description_characters}
        value={draft.description}
        onChange={(description) => onChange({ ...draft, description })}
      />
    </div>
  );
}

interface TextFieldProps {
  label: string;
  placeholder: string;
  isLong?: boolean;
  most: number;
  value: string;
  onChange: (value: string) => void;
}

/** `maxLength` would cut a pasted text without a word. */
function TextField({ label, placeholder, isLong, most, value, onChange }: TextFieldProps) {
  const errorId = useId();
  const Control = isLong ? "textarea" : "input";
  const length = [...value.trim()].length;
  return (
    <div>
      <label className="field">
        {label}
        <Control
          rows={isLong ? 1 : undefined}
          placeholder={placeholder}
          aria-invalid={length > most}
          aria-describedby={length > most ? errorId : undefined}
          value={value}
          onChange={(event) => onChange(event.target.value)}
        />
      </label>
      {length > most && (
        <p id={errorId} className="removed" role="alert">
          The {label.toLowerCase()} is {count(length - most, "character")} over the limit of {most.toLocaleString("en")}
          .
        </p>
      )}
    </div>
  );
}

/** The draft with its files as they now are on disk. */
export async function refreshed(draft: Draft): Promise<Draft> {
  return { ...draft, files: await reread(draft.files), originals: await reread(draft.originals) };
}

/** Sizes are checked here too, since a browser may not show a refusal that comes while it is still sending. */
export function formOf(draft: Draft, limits: Limits, diff?: string): FormData {
  const form = new FormData();
  form.append("title", draft.title);
  form.append("description", draft.description);
  if (diff === undefined) {
    for (const file of draft.files) form.append("files", checkSize(file, limits));
    for (const file of draft.originals) form.append("original_files", checkSize(file, limits));
    return form;
  }
  const pasted = new Blob([diff]);
  if (pasted.size > limits.diff_bytes) {
    const cause = `the diff is larger than the limit of ${limits.diff_bytes / 1e6} MB`;
    throw new ApiError(cause, "Review it in parts, or with the command line.", 413);
  }
  form.append("diff", pasted);
  return form;
}
