"""Finds how a change would alter the policy. Each such reason escalates until a person clears it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from reviewlab.core.change import Change, FileChange
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.project import Project
from reviewlab.core.review import Reason
from reviewlab.core.text import abridge
from reviewlab.engine.policy.custom_rules import compile_rules, read_rule_texts
from reviewlab.engine.policy.reader import check_rule_names, has_same_policy, read_table
from reviewlab.settings import files
from reviewlab.settings.nested import PolicyTree


def list_policy_changes(change: Change, project: Project, policies: PolicyTree) -> Iterator[Reason]:
    by_folder: dict[str, list[tuple[str, FileChange]]] = defaultdict(list)
    for file in change.files:
        for path in filter(files.is_settings_file, file.paths):
            if not policies.is_closed(folder := path.rpartition("/")[0]):
                by_folder[folder].append((path, file))
    for folder, touched in by_folder.items():
        if text := _describe_settings_change(folder, touched, project):
            yield Reason("policy", text, tuple(path for path, _ in touched), "policy")
    if altered := list_altered_rules(change, project):
        yield Reason("policy", _describe_rules_change(altered, project, policies), altered, "policy")


def list_altered_rules(change: Change, project: Project) -> tuple[str, ...]:
    touched = (path for file in change.files for path in file.paths if files.is_rule_file(path))
    # With no uncommitted edits to tell apart, any change counts, even to a file that cannot be read.
    is_committed = project.head is project.committed and not project.is_snapshot
    return tuple(
        path
        for path in touched
        if is_committed
        or project.base.read(path) != project.committed.read(path)
        or project.base.paths_under(path) != project.committed.paths_under(path)
    )


def _describe_rules_change(altered: Sequence[str], project: Project, policies: PolicyTree) -> str:
    try:
        names = [rule.name for rule in compile_rules(read_rule_texts(project.committed))]
        folders = {
            "",
            *(path.rpartition("/")[0] for path in project.committed.blob_ids() if files.is_settings_file(path)),
        }
        for folder in (folder for folder in sorted(folders) if not policies.is_closed(folder)):
            if file := files.read_project_file(project.committed, "after the change", folder):
                check_rule_names(files.check_policy(file), names)
    except ReviewlabError as error:
        return f"the change breaks the project's own rules ({error})"
    return f"the change alters the project's own rules in {abridge(altered)}"


def _describe_settings_change(folder: str, touched: Sequence[tuple[str, FileChange]], project: Project) -> str:
    for path, file in touched:
        if not file.whole and project.head is project.committed:
            texts = (file.text("old"), file.text("new"), project.base.read(path) or "")
            if path.endswith(files.OWN_FILE) or any("reviewlab" in text for text in texts):
                return f"the change may alter the review policy in {path}"
    if has_same_policy(project.base, project.committed, folder):
        return ""
    try:
        new = files.read_project_file(project.committed, "after the change", folder)
        if (new.table if new else {}) == read_table(project.base, folder):
            return ""
        if new:
            names = [rule.name for rule in compile_rules(read_rule_texts(project.committed))]
            check_rule_names(files.check_policy(new), names)
    except ReviewlabError as error:
        return f"the change breaks the review policy ({error})"
    return f"the change alters the review policy in {touched[0][0]}"
