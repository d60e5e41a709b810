/** What has been typed into a review's form. It is stored in parts, so that a keystroke does not store the files. */
import { href } from "../route";
import { isFreshlyStored, read, write } from "../storage/store";
import { EMPTY_DRAFT } from "../ui/ChangeFields";

const BLANK = {
  ...EMPTY_DRAFT,
  source: "diff" as "diff" | "files",
  diff: "",
  /** The server's reviewers that are not ticked. */
  leftOut: [] as string[],
  /** Whether a review was asked for, and neither finished nor was cancelled. */
  isUnfinished: false,
  /** The id of its review, until it is edited again. */
  review: "",
};

export type ReviewDraft = typeof BLANK;

const FIELDS = Object.keys(BLANK) as (keyof ReviewDraft)[];

export const DRAFTS = "review/draft/";

export const draftKey = (id: string) => `${DRAFTS}${id}/`;

export const draftAddress = (id: string) => href(["review"], { draft: id });

export function readDraft(id: string) {
  return Object.fromEntries(FIELDS.map((name) => [name, read(draftKey(id) + name) ?? BLANK[name]])) as ReviewDraft;
}

export const isBlank = ({ title, description, diff, files, originals }: ReviewDraft) =>
  !(title || description || diff || files.length || originals.length);

export const nameOf = ({ title, source, files, diff }: ReviewDraft) =>
  title.trim() ||
  (source === "files" ? files.map(({ name }) => name).join(", ") : /^\+\+\+ (?:b\/)?(\S+)/m.exec(diff)?.[1]) ||
  "Untitled";

/** Stores the parts that change, and any that would otherwise be gone before those. */
export function editDraft(id: string, changes: Partial<ReviewDraft>) {
  const draft = { ...readDraft(id), ...changes };
  for (const name of FIELDS) {
    const key = draftKey(id) + name;
    if (draft[name] !== read(key) || !isFreshlyStored(key)) write(key, draft[name]);
  }
}
