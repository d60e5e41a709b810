import type { ServerInfo } from "../api/types";

interface Props {
  server: ServerInfo;
  leftOut: string[];
  onChange: (leftOut: string[]) => void;
}

export function Reviewers({ server, leftOut, onChange }: Props) {
  if (server.reviewers.length === 1) {
    return (
      <p className="muted">
        Reviewer: {server.reviewers[0]}.
        {server.mode !== "public" && (
          <>
            {" "}
            For a panel, start the server with <code>--with builtin,claude</code>.
          </>
        )}
      </p>
    );
  }
  return (
    <div className="row" role="group" aria-label="Reviewers">
      {server.reviewers.map((name) => (
        <label key={name} className="tick">
          <input
            type="checkbox"
            checked={!leftOut.includes(name)}
            onChange={({ target }) =>
              onChange(target.checked ? leftOut.filter((one) => one !== name) : [...leftOut, name])
            }
          />
          {name}
        </label>
      ))}
    </div>
  );
}
