import type { Finding } from "../../api/types";
import type { Place } from "../../diff/blocks";

/** A comment that has not been sent. Its form stays at `anchor`, where it was begun, even if its line is changed. */
export interface CommentDraft extends Place {
  id: string;
  path: string;
  anchor: Place;
  text: string;
  category: Finding["category"];
  wantsFix?: boolean;
  lastLine?: string;
  replacement?: string;
}

export const isWritten = (draft: CommentDraft) => !!draft.text.trim() || draft.replacement !== undefined;
