import { useState, type DragEvent } from "react";
import type { Limits } from "../api/types";
import { chosen, dropped } from "./droppedFiles";
import { moment } from "./format";
import { Problem } from "./Notices";
import { useFileList } from "./useFileList";

interface Props {
  label: string;
  hint: string;
  limits: Limits;
  files: File[];
  onChange: (files: File[]) => void;
}

export function FilePicker({ label, hint, limits, files, onChange }: Props) {
  const [isUnderDrag, setIsUnderDrag] = useState(false);
  const { add, remove, error } = useFileList(files, onChange, limits);
  function drag(event: DragEvent) {
    event.preventDefault();
    setIsUnderDrag(event.type === "dragover");
    if (event.type === "drop") add(dropped(event.dataTransfer));
  }
  return (
    <div className="picker">
      <label data-active={isUnderDrag} onDragOver={drag} onDragLeave={drag} onDrop={drag}>
        <strong>{label}</strong>
        <span className="muted">{hint}</span>
        <input
          type="file"
          multiple
          className="unseen"
          onChange={(event) => {
            add(Array.from(event.target.files ?? [], chosen));
            event.target.value = "";
          }}
        />
      </label>
      <Problem error={error} />
      <ul>
        {files.map((file) => (
          <li key={file.name}>
            <div className="row apart spacer">
              <span className="path">{file.name}</span>
              <span className="muted">saved {moment(file.lastModified)}</span>
            </div>
            <button type="button" className="quiet" aria-label={`Remove ${file.name}`} onClick={() => remove(file)}>
              ×
            </button>
          </li>
        ))}
      </ul>
    </div>
  );
}
