import { useState } from "react";
import type { ServerInfo } from "../api/types";
import { AboutFields, EMPTY_DRAFT, FileFields, formOf } from "../ui/ChangeFields";
import { Choice } from "../ui/Choice";
import { EXAMPLE_DIFF, EXAMPLE_TITLE } from "./example";

interface Props {
  server: ServerInfo;
  isBusy: boolean;
  onSubmit: (makeForm: () => FormData) => void;
}

export function ReviewForm({ server, isBusy, onSubmit }: Props) {
  const [source, setSource] = useState<"diff" | "files">("diff");
  const [diff, setDiff] = useState("");
  const [draft, setDraft] = useState(EMPTY_DRAFT);
  const [panel, setPanel] = useState(server.reviewers);
  const isReady = panel.length > 0 && (source === "diff" ? diff.trim() !== "" : draft.files.length > 0);

  function makeForm() {
    const form = formOf(draft, server.limits, source === "diff" ? diff : undefined);
    form.append("reviewers", panel.join(","));
    return form;
  }

  function fillInExample() {
    setSource("diff");
    setDiff(EXAMPLE_DIFF);
    setDraft({ ...draft, title: EXAMPLE_TITLE });
  }

  return (
    <form
      className="card form"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit(makeForm);
      }}
    >
      <div className="row apart">
        <Choice
          label="Source"
          options={{ diff: "Paste a diff", files: "Drop files" }}
          value={source}
          onChange={setSource}
        />
        {!diff && (
          <button type="button" className="link" onClick={fillInExample}>
            Try an example
          </button>
        )}
      </div>
      {source === "diff" ? (
        <textarea
          className="pasted"
          aria-label="Diff"
          placeholder="The output of git diff, or any other unified diff"
          wrap="off"
          spellCheck={false}
          value={diff}
          onChange={(event) => setDiff(event.target.value)}
        />
      ) : (
        <FileFields draft={draft} onChange={setDraft} limits={server.limits} />
      )}
      <AboutFields draft={draft} onChange={setDraft} />
      <div className="row apart">
        {server.reviewers.length > 1 ? (
          <div className="row" role="group" aria-label="Reviewers">
            {server.reviewers.map((name) => (
              <label key={name} className="tick">
                <input
                  type="checkbox"
                  checked={panel.includes(name)}
                  onChange={({ target }) =>
                    setPanel(target.checked ? [...panel, name] : panel.filter((other) => other !== name))
                  }
                />
                {name}
              </label>
            ))}
          </div>
        ) : (
          <p className="muted">
            Reviewer: {server.reviewers[0]}.
            {server.mode !== "public" && (
              <>
                {" "}
                For a panel, start the server with <code>--with builtin,claude</code>.
              </>
            )}
          </p>
        )}
        <button className="primary" disabled={isBusy || !isReady}>
          Review
        </button>
      </div>
    </form>
  );
}
