import { useSignal } from "../signal";
import { forget, stored } from "../storage/store";
import { capitalised, count, moment } from "../ui/format";
import { offerUndo } from "../ui/Undo";
import { draftAddress, draftKey, DRAFTS, isBlank, nameOf, readDraft } from "./drafts";
import { jobs, reviewAddress, REVIEWS, type KeptReview } from "./reviews";

/** The reviews and the unsent drafts in this browser, newest first. */
export function History({ shownDraft }: { shownDraft?: string }) {
  const entries = [...useSignal(stored)].sort(([, one], [, other]) => other.written - one.written);
  const running = useSignal(jobs);
  const listed = new Set([shownDraft]);
  const rows = [];
  for (const [key, { value, written, isTransient }] of entries) {
    const id = key.split("/")[2] ?? "";
    if (key.startsWith(REVIEWS)) {
      const { name, decision, findings, draft } = value as KeptReview;
      const detail = `${count(findings, "finding")}, ${moment(written)}`;
      const keys = readDraft(draft).review === id ? [key, draftKey(draft)] : [key];
      rows.push({ name, tag: decision ?? "no decision", detail, address: reviewAddress(id), keys });
    } else if (key.startsWith(DRAFTS) && !isTransient && !listed.has(id)) {
      listed.add(id);
      const draft = readDraft(id);
      const tag = running[id]?.progress ? "running" : running[id]?.error ? "failed" : "draft";
      const row = {
        name: nameOf(draft),
        tag,
        detail: moment(written),
        address: draftAddress(id),
        keys: [draftKey(id)],
      };
      if (!isBlank(draft) && !draft.review) rows.push(row);
    }
  }
  if (!rows.length) return null;
  return (
    <section className="card history" aria-label="Earlier reviews">
      <h2 className="bar">Earlier reviews</h2>
      <ul>
        {rows.map(({ name, tag, detail, address, keys }) => (
          <li key={address}>
            <span className={`tag ${tag}`}>{capitalised(tag)}</span>
            <div className="row">
              <a href={address}>{name}</a>
              <span className="muted">{detail}</span>
            </div>
            <button
              className="quiet"
              aria-label={`Remove ${name}`}
              disabled={tag === "running"}
              onClick={() => offerUndo(`Removed ${name}`, forget(...keys))}
            >
              ×
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}
