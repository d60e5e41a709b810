import { useState } from "react";
import type { Finding, Schema } from "../api/types";

/** How to dismiss a finding. It starts open where the finding's own advice is to consider that. */
export function Dismissal({ finding, hint }: { finding: Finding; hint?: Schema["DismissalHint"] }) {
  return (
    <details open={/\bdismiss/i.test(finding.advice)}>
      <summary>Dismiss this finding</summary>
      {!hint ? (
        <p>
          No comment can dismiss it here. Run <code>reviewlab review</code> in the repository, which prints the command.
        </p>
      ) : (
        <>
          <p>
            {hint.kind === "command"
              ? "Run this in the repository, with your reason in place of the dots, and commit the file that it writes."
              : `This review had no repository to store a dismissal in. Put this comment, with your reason, above line ${hint.line} of the new ${finding.path}, and review again.`}
            {finding.severity === "critical" && " As the finding is critical, a person must then accept the change."}
          </p>
          <Copyable text={hint.text} />
        </>
      )}
    </details>
  );
}

function Copyable({ text }: { text: string }) {
  const [outcome, setOutcome] = useState("");
  const copy = () =>
    navigator.clipboard.writeText(text).then(
      () => setOutcome("Copied"),
      () => setOutcome("The browser refused. Select the text to copy it."),
    );
  return (
    <div className="row copyable">
      <pre className="spacer">{text}</pre>
      {/* A page on plain HTTP, from another machine, has no clipboard. */}
      {isSecureContext && <button onClick={() => void copy()}>Copy</button>}
      <span className="muted" aria-live="polite">
        {outcome}
      </span>
    </div>
  );
}
