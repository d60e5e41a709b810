"""Carrying out one action. Like `EpisodeProgress`, this never sees the case."""

from collections.abc import Collection
from typing import assert_never

from reviewlab.core.errors import suggest
from reviewlab.envs.actions import BadActionError
from reviewlab.envs.review.models import ReviewAction, ReviewEvent
from reviewlab.envs.review.progress import EpisodeProgress
from reviewlab.grading.comment import Comment
from reviewlab.grading.places import place_of

_MOST_PATHS_LISTED = 12


def carry_out(action: ReviewAction, progress: EpisodeProgress) -> ReviewEvent:
    """Raises `BadActionError` before it changes anything."""
    match action.action_type:
        case "inspect_diff":
            return _inspect_diff(action, progress)
        case "inspect_file":
            return _inspect_file(action, progress)
        case "search":
            return _search(action, progress)
        case "comment":
            return _comment(action, progress)
        case "approve" | "reject" | "escalate":
            progress.decision = action.action_type
            return ReviewEvent(kind="decision", title=f"Decided to {action.action_type}", content=action.text or "")
        case _:
            assert_never(action.action_type)


def _inspect_diff(action: ReviewAction, progress: EpisodeProgress) -> ReviewEvent:
    workspace = progress.workspace
    if action.path in workspace.files and action.path not in workspace.diffs:
        raise BadActionError(f"{action.path} is not changed", "Use inspect_file.")
    path = _path(action, workspace.diffs, "changed_files")
    if path in progress.diffs:
        progress.repeats += 1
    else:
        progress.diffs.append(path)
    return workspace.diffs[path]


def _inspect_file(action: ReviewAction, progress: EpisodeProgress) -> ReviewEvent:
    path = _path(action, progress.workspace.files, "available_files")
    if path in progress.files:
        progress.repeats += 1
    else:
        progress.files.append(path)
        if path not in progress.workspace.relevant:
            progress.irrelevant.append(path)
    return progress.workspace.files[path]


def _search(action: ReviewAction, progress: EpisodeProgress) -> ReviewEvent:
    """It pays nothing: a reward for hits would differ between twins."""
    text = _text(action)
    path = _path(action, progress.workspace.files, "available_files") if action.path else None
    earlier = ((_text(each).casefold(), each.path or None) for each in progress.actions if each.action_type == "search")
    progress.repeats += (text.casefold(), path) in earlier
    return progress.workspace.search(text, path)


def _comment(action: ReviewAction, progress: EpisodeProgress) -> ReviewEvent:
    """A line past the end is accepted: an error would tell the length of a file that was never opened."""
    text = _text(action)
    path = _path(action, progress.workspace.files, "available_files") if action.path or action.line else None
    comment = Comment(text, path, action.side or "new", action.line, action.line, action.category)
    if comment in progress.comments:
        progress.repeats += 1
    else:
        progress.comments.append(comment)
    title = f"Comment on {place_of(comment)}" if path else "Comment"
    return ReviewEvent(kind="comment", title=title, content=text, path=path, line=action.line, side=comment.side)


def _text(action: ReviewAction) -> str:
    if not (text := (action.text or "").strip()):
        raise BadActionError(f"{action.action_type} needs a text")
    return text


def _path(action: ReviewAction, known: Collection[str], listed_as: str) -> str:
    if action.path is not None and action.path in known:
        return action.path
    is_short = 0 < len(known) <= _MOST_PATHS_LISTED
    remedy = suggest((action.path or "")[:200], known) if is_short else f"Choose from {listed_as}."
    cause = f"there is no file {action.path!r:.200}" if action.path else f"this {action.action_type} needs a path"
    raise BadActionError(cause, remedy)
