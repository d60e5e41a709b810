import type { ReviewAction, Schema } from "../../api/types";
import { spaced } from "../../ui/format";
import { Prose } from "../../ui/Prose";
import { Outcome } from "../Outcome";
import { Comment, UnsentComment } from "./Comment";
import type { CommentDraft } from "./comments";
import { Replacement } from "./Replacement";

const CREDITS = {
  full: { tone: "good", title: "credited" },
  partial: { tone: "warning", title: "partly credited" },
  none: { tone: "bad", title: "not credited" },
};

interface Props {
  ending: Schema["ReviewFinalInfo"];
  sent: ReviewAction[];
  unsent: CommentDraft[];
}

export function ReviewOutcome({ ending, sent, unsent }: Props) {
  const { mode, summary, parts, labels, comments, pass_threshold } = ending.breakdown;
  const isGraded = mode === "graded";
  return (
    <Outcome
      ending={ending}
      passMark={isGraded ? `Pass mark ${pass_threshold.toFixed(2)}` : undefined}
      summary={summary}
      parts={parts}
    >
      {labels.length > 0 && <h3>{labels.length > 1 ? "The defects" : "The defect"}</h3>}
      {labels.map((label, index) => (
        <Defect key={index} label={label} />
      ))}
      {sent.length + unsent.length > 0 && <h3>Comments</h3>}
      {!isGraded && sent.map((comment, index) => <Comment key={index} comment={comment} showsPath />)}
      {comments.map(({ text, replacement, category, place, credit, explanation }, index) => (
        <Comment key={index} comment={{ text, replacement, category, path: place }} showsPath>
          <p>
            <span className={`tag ${CREDITS[credit].tone}`}>{CREDITS[credit].title}</span> <Prose text={explanation} />
          </p>
        </Comment>
      ))}
      {unsent.map((draft) => (
        <UnsentComment key={draft.id} draft={draft} showsPath />
      ))}
    </Outcome>
  );
}

function Defect({ label }: { label: Schema["RevealedLabel"] }) {
  return (
    <div>
      <p>
        <span className={`tag ${label.found ? "good" : "bad"}`}>{label.found ? "found" : "missed"}</span>{" "}
        <Prose text={label.text} />
      </p>
      <p className="muted">
        <span className="path">{label.place}</span>
        {label.category && ` · Category: ${spaced(label.category)}`}
      </p>
      {label.statements.length > 0 && (
        <details>
          <summary>Other ways to say it</summary>
          {label.statements.map((statement) => (
            <p key={statement}>
              <Prose text={statement} />
            </p>
          ))}
        </details>
      )}
      {label.fix.length > 0 && (
        <details>
          <summary>The known fix</summary>
          {label.fix.map((edit) => (
            <div key={placeOfEdit(edit)}>
              <p className="path muted">{placeOfEdit(edit)}</p>
              <Replacement code={edit.text ?? null} />
            </div>
          ))}
        </details>
      )}
    </div>
  );
}

function placeOfEdit({ path, start_line, end_line }: Schema["Edit"]) {
  if (end_line < start_line) return `${path}, above line ${start_line}`;
  return `${path}:${start_line}${end_line > start_line ? `-${end_line}` : ""}`;
}
