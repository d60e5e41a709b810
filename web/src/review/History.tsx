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
      const { name, decision, findings } = value as KeptReview;
      const detail = `${count(findings, "finding")}, ${moment(written)}`;
      rows.push({ name, tag: decision ?? "no decision", detail, address: reviewAddress(id), key });
    } else if (key.startsWith(DRAFTS) && !isTransient && !listed.has(id)) {
      listed.add(id);
      const draft = readDraft(id);
      const tag = running[id]?.progress ? "running" : running[id]?.error ? "failed" : "draft";
      const row = { name: nameOf(draft), tag, detail: moment(written), address: draftAddress(id), key: draftKey(id) };
      if (!isBlank(draft)) rows.push(row);
    }
  }
  if (!rows.length) return null;
  return (
    <section className="card history" aria-label="Earlier reviews">
      <h2 className="bar">Earlier reviews</h2>
      <ul>
        {rows.map(({ name, tag, detail, address, key }) => (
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
              onClick={() => offerUndo(`Removed ${name}`, forget(key))}
            >
              ×
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}
