import { Prose } from "../../ui/Prose";

/** An indented paragraph is code. */
export function BugReport({ text }: { text: string }) {
  return (
    <details className="card brief" aria-label="The bug report" open>
      <summary>The bug report</summary>
      {text.split(/\n{2,}/).map((part, index) =>
        part.startsWith("    ") ? (
          <pre key={index}>{part.replace(/^ {4}/gm, "")}</pre>
        ) : (
          <p key={index}>
            <Prose text={part} />
          </p>
        ),
      )}
    </details>
  );
}
