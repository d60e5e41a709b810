"""The last stage of a review from saved replies: it says which are missing or stale, and tidies their folder."""

from collections.abc import Iterator
from contextlib import suppress

from reviewlab.core.prompt_files import PROMPT_SUFFIX, REPLY_SUFFIX, describe_source, is_prompt_or_reply
from reviewlab.core.review import Reason
from reviewlab.core.text import abridge, count
from reviewlab.engine.panel.stages import ReviewDraft
from reviewlab.llm.saved import SavedReplies
from reviewlab.runtime.cache import DiskCache, digest

_MAX_NAMED = 5
_REMEMBERED_BYTES = 32 * 2**20


def list_saved_models(draft: ReviewDraft) -> list[SavedReplies]:
    clients = draft.panel.models.clients.values() if draft.panel.models else ()
    return [client.model for client in clients if isinstance(client.model, SavedReplies)]


def settle_replies(draft: ReviewDraft) -> None:
    for model in list_saved_models(draft):
        if model.asked - model.missing:
            draft.notes.append(f"This review is by {describe_source(model.name)}. The decision was computed in code.")
        draft.failures += (Reason("failure", problem) for problem in find_committed(draft, model))
        if not draft.panel.interrupted:
            stale = _retire_earlier(draft, model)
            draft.failures += (Reason("failure", problem) for problem in _describe_missing(model, stale))


def find_committed(draft: ReviewDraft, model: SavedReplies) -> Iterator[str]:
    """Whoever wrote the change could have written such replies too, wherever the folder's path leads."""
    changed = list(filter(is_prompt_or_reply, draft.target.change.by_path))
    read = {f"{name}{REPLY_SUFFIX}" for name in model.asked - model.missing}
    tracked = draft.target.unmasked_project.head.blob_ids() if read else ()
    present = [path for path in changed if draft.target.change.by_path[path].status != "deleted"]
    if own := sorted({*present, *(path for path in tracked if path.rpartition("/")[2] in read)}):
        cause = f"the reviewed code holds prompts or replies, and cannot answer for itself: {abridge(own)}"
        yield f"{cause}. Take them out of git, or keep their folder outside the repository."


def _retire_earlier(draft: ReviewDraft, model: SavedReplies) -> set[str]:
    """Removes the unanswered prompts that earlier runs wrote for this subject, and returns the stale replies."""
    assert draft.panel.models
    options, folder = draft.panel.models.options, model.folder
    answered: set[str] = set()
    if options.subject:
        # Remembered elsewhere, so that the folder holds nothing but prompts and replies.
        store = DiskCache("prompts", _REMEMBERED_BYTES)
        key = digest(str(folder.path.resolve()), options.subject, draft.target.change.origin)
        earlier = set(stored if isinstance(stored := store.get(key), list) else ()) - model.asked
        answered = set(filter(folder.has_reply, earlier))
        for name in earlier - answered:
            with suppress(OSError):
                folder.prompt_path(name).unlink()
        store.put(key, sorted(answered | model.asked))
    if options.shares_folder or not model.missing:
        return answered
    return folder.list_answered() - model.asked


def _describe_missing(model: SavedReplies, stale: set[str]) -> Iterator[str]:
    if not model.missing:
        return
    kinds = {"prompt": model.missing - model.follow_ups, "follow-up prompt": model.missing & model.follow_ups}
    for kind, names in kinds.items():
        if names:
            files = abridge([f"{name}{PROMPT_SUFFIX}" for name in sorted(names)], _MAX_NAMED)
            remedy = f"Save each answer beside its prompt, with {REPLY_SUFFIX} in place of {PROMPT_SUFFIX}"
            yield f"wrote {count(len(names), kind)} to {model.model}: {files}. {remedy}, and run this again."
    if stale:
        files = abridge([f"{name}{REPLY_SUFFIX}" for name in sorted(stale)], _MAX_NAMED)
        cause = "written for another change, other settings, or another --effort or --focus"
        yield f"stale in {model.model}, and so not read: {files}. The prompt was {cause}."
