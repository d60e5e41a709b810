import { useState, type DragEvent } from "react";

interface Props {
  label: string;
  hint: string;
  files: File[];
  onChange: (files: File[]) => void;
}

export function FilePicker({ label, hint, files, onChange }: Props) {
  const [isUnderDrag, setIsUnderDrag] = useState(false);
  const add = (added: FileList | null) => onChange([...files, ...(added ?? [])]);
  function drag(event: DragEvent) {
    event.preventDefault();
    setIsUnderDrag(event.type === "dragover");
    if (event.type === "drop") add(event.dataTransfer.files);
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
            add(event.target.files);
            event.target.value = "";
          }}
        />
      </label>
      <ul>
        {files.map((file, index) => (
          <li key={index}>
            <span className="path">{file.name}</span>
            <button
              type="button"
              className="quiet"
              aria-label={`Remove ${file.name}`}
              onClick={() => onChange(files.toSpliced(index, 1))}
            >
              ×
            </button>
          </li>
        ))}
      </ul>
    </div>
  );
}
