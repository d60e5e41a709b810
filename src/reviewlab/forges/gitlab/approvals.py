"""Who wrote on a merge request or approved it, who may, and what it held at the time."""

import posixpath
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cache
from typing import Any

from reviewlab.forges.errors import NotFound
from reviewlab.forges.gitlab.merge_requests import MergeRequestApi, read_user
from reviewlab.forges.records import Approval, User, read_commit, read_time
from reviewlab.runtime.loose_json import at, count_at, text_at

_DEVELOPER = 30
_EDITORS = """query($project: ID!, $iid: String!, $after: String) {
  project(fullPath: $project) { mergeRequest(iid: $iid) {
    notes(after: $after) { nodes { id lastEditedBy { id } } pageInfo { hasNextPage endCursor } } } } }"""


def list_notes(api: MergeRequestApi) -> list[Any]:
    """Oldest first, so that a note that arrives meanwhile moves none to a page that has been read."""
    return list(api.gitlab.paginate(f"{api.path}/notes", order_by="created_at", sort="asc"))


def list_unedited(api: MergeRequestApi) -> set[str]:
    """The ids of the notes that were never edited. `updated_at` also moves with a reaction, or a resolved thread."""
    ids: set[str] = set()
    cursors: list[str | None] = [None]
    for after in cursors:
        answer = api.gitlab.query(_EDITORS, project=api.project, iid=str(api.number), after=after)
        page = at(answer, "data", "project", "mergeRequest", "notes")
        unedited = (note for note in at(page, "nodes") or () if not at(note, "lastEditedBy"))
        ids.update(text_at(note, "id").rpartition("/")[2] for note in unedited)
        if at(page, "pageInfo", "hasNextPage") and (cursor := text_at(page, "pageInfo", "endCursor")) not in cursors:
            cursors.append(cursor)
    return ids


def list_approvals(api: MergeRequestApi, notes: Sequence[object]) -> list[Approval]:
    """GitLab does not say which commit was approved. An older release says when only in a system note."""
    given = _list_system_notes(notes, "approved this merge request")
    times = {count_at(note, "author", "id"): read_time(note, "created_at") for note in given}
    return [
        Approval(user := read_user(at(entry, "user")), read_time(entry, "approved_at") or times.get(user.id))
        for entry in at(api.gitlab.get(f"{api.path}/approvals"), "approved_by") or ()
    ]


def may_write(api: MergeRequestApi, user: User) -> bool:
    """Whether a person, and no token's account, is a Developer or more, in the project or through a group."""
    if user.id is None:
        return False
    is_person = False
    with suppress(NotFound):
        member = api.gitlab.get(f"{api.project_path}/members/all/{user.id}")
        is_active = {text_at(member, "state"), text_at(member, "membership_state")} <= {"active", ""}
        is_developer = is_active and (count_at(member, "access_level") or 0) >= _DEVELOPER
        # Where the full record is not served, the member's own must do.
        is_person = is_developer and not read_user(member).is_bot
        is_person = is_person and not read_user(api.gitlab.get(f"/users/{user.id}")).is_bot
    return is_person


def find_head_at(api: MergeRequestApi, time: datetime) -> str:
    earlier = [(each.created_at, each.head) for each in api.versions if each.created_at and each.created_at < time]
    return max(earlier, key=lambda version: version[0])[1] if earlier else ""


def find_retargeting(notes: Sequence[object]) -> datetime | None:
    found = _list_system_notes(notes, "changed target branch") + _list_system_notes(notes, "deleted the ")
    return max(filter(None, (read_time(note, "created_at") for note in found)), default=None)


def identify_files(api: MergeRequestApi, commit: str, paths: Collection[str]) -> dict[str, str]:
    """Each path's mode and blob id in a commit, or "" if it is absent."""

    @cache
    def list_folder(folder: str) -> dict[str, str]:
        # A folder that is not there gives 404 or nothing, by release; but so would a commit that is not there.
        if folder and not list_folder(posixpath.dirname(folder)).get(folder, "").startswith("040000"):
            return {}
        entries = api.list_tree(commit, **({"path": folder} if folder else {}))
        return {text_at(entry, "path"): f"{text_at(entry, 'mode')} {read_commit(entry, 'id')}" for entry in entries}

    return {path: list_folder(posixpath.dirname(path)).get(path, "") for path in paths}


def _list_system_notes(notes: Sequence[object], start: str) -> list[object]:
    return [note for note in notes if at(note, "system") and text_at(note, "body").startswith(start)]
