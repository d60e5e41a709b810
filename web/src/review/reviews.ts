/** The reviews that are running, which belong to no view, and those that this browser has kept. */
import { ApiError, requestReview } from "../api/client";
import type { ReviewReport, ServerInfo } from "../api/types";
import { addressOf, href, navigate } from "../route";
import { signal } from "../signal";
import { forgetAtReload, writeAndWait } from "../storage/store";
import { newId } from "../storage/local";
import { formOf, refreshed } from "../ui/ChangeFields";
import { withdrawUndo } from "../ui/Undo";
import { whenFilesAdded } from "../ui/useFileList";
import { draftAddress, draftKey, editDraft, readDraft } from "./drafts";

export interface KeptReview {
  name: string;
  decision: ReviewReport["decision"];
  findings: number;
  draft: string;
  /** JSON. A blob is read only when it is opened. */
  report: Blob;
}

export const REVIEWS = "review/done/";

const MASK = "[masked]";

export const reviewAddress = (id: string) => href(["review", id]);

interface Job {
  progress?: string;
  cancel?: () => void;
  error?: ApiError;
}

/** By draft. A job has `progress` while it runs, and an `error` after it has failed. */
export const jobs = signal<Record<string, Job | undefined>>({});

export const setJob = (draftId: string, job?: Job) => jobs.set({ ...jobs.get(), [draftId]: job });

export async function startReview(draftId: string, server: ServerInfo) {
  if (jobs.get()[draftId]?.progress) return;
  const control = new AbortController();
  const tell = (progress: string) => setJob(draftId, { progress, cancel: () => control.abort() });
  tell("Sending");
  withdrawUndo();
  try {
    await whenFilesAdded();
    editDraft(draftId, { ...(await refreshed(readDraft(draftId))), isUnfinished: true, review: "" });
    const draft = readDraft(draftId);
    const form = formOf(draft, server.limits, draft.source === "diff" ? draft.diff : undefined);
    form.append("reviewers", server.reviewers.filter((name) => !draft.leftOut.includes(name)).join(","));
    await keep(await requestReview(form, control.signal, tell), draftId);
    setJob(draftId);
  } catch (failure) {
    if (control.signal.aborted) markFinished(draftId);
    setJob(draftId, control.signal.aborted ? undefined : { error: ApiError.of(failure) });
  }
}

function markFinished(draftId: string, review = "") {
  // The draft may have been deleted meanwhile.
  if (readDraft(draftId).isUnfinished) editDraft(draftId, { isUnfinished: false, review });
}

async function keep(report: ReviewReport, draftId: string) {
  const id = newId();
  const [first = "No change", ...others] = report.diffs.map(({ path }) => path);
  const json = JSON.stringify(report);
  const isSaved = await writeAndWait(REVIEWS + id, {
    name: report.title || (others.length ? `${first} and ${others.length} more` : first),
    decision: report.decision,
    findings: report.findings.length,
    draft: draftId,
    report: new Blob([json]),
  } satisfies KeptReview);
  markFinished(draftId, id);
  // A secret that the review masks is plain in the draft.
  if (isSaved && json.includes(MASK)) forgetAtReload(draftKey(draftId));
  if (addressOf("review") === draftAddress(draftId)) navigate(reviewAddress(id));
}
