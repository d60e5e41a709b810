"""Reads the policy files in force: the base revision's, under the user's uncommitted edits."""

from collections.abc import Collection
from typing import Any

from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.core.project import Project, Tree
from reviewlab.core.records import record
from reviewlab.settings import files
from reviewlab.settings.files import SettingsFile

IN_WORKING_TREE = "in the working tree"


@record
class PolicyReader:
    """Gives a folder's policy file, checked. `custom` are the names of the project's own rules, if they are known.

    In the folders `being_changed`, the base's file may name a rule that is gone, or its repair could not be reviewed.
    """

    project: Project
    custom: Collection[str] | None
    is_base: bool = True  # otherwise `project.base` holds the user's own files
    being_changed: Collection[str] = ()

    def __call__(self, folder: str) -> SettingsFile | None:
        if edited := self.apply_edits(folder):
            return check_rule_names(files.check_policy(edited), self.custom)
        try:
            where = "of the base revision" if self.is_base else IN_WORKING_TREE
            policy = files.read_project_file(self.project.policy_tree, where, folder)
            custom = None if folder in self.being_changed else self.custom
            return policy and check_rule_names(files.check_policy(policy), custom)
        except ReviewlabError as error:
            remedy = " Until that is on the base, name a right file with --config." if self.is_base else ""
            raise ReviewlabError(error.cause, f"{error.remedy}{remedy}".strip()) from error

    def apply_edits(self, folder: str) -> SettingsFile | None:
        """The base's policy with just those keys replaced that the user has edited since their last commit."""
        project = self.project
        if project.head is not project.working:
            return None
        # Most folders have no policy, and these two trees have often been listed, so that they answer at once.
        texts = (tree.read(path) for tree in (project.head, project.base) for path in files.list_settings_paths(folder))
        if all(text is None for text in texts) or has_same_policy(project.head, project.committed, folder):
            return None
        working = files.read_project_file(project.head, IN_WORKING_TREE, folder) or SettingsFile("the working tree", {})
        committed, base = read_table(project.committed, folder), read_table(project.base, folder)
        edited = {key for key in {*working.table, *committed} if working.table.get(key) != committed.get(key)}
        kept = {key: value for key, value in base.items() if key not in edited}
        own = {key: value for key, value in working.table.items() if key in edited}
        return SettingsFile(working.origin, kept | own) if edited else None


def has_same_policy(one: Tree, other: Tree, folder: str) -> bool:
    return one is other or all(one.read(path) == other.read(path) for path in files.list_settings_paths(folder))


def read_table(tree: Tree, folder: str) -> dict[str, Any]:
    """A folder's policy as it is written; empty if it has none, or one that does not parse."""
    try:
        policy = files.read_project_file(tree, "", folder)
    except ReviewlabError:
        return {}
    return policy.table if policy else {}


def check_rule_names(file: SettingsFile, custom: Collection[str] | None) -> SettingsFile:
    if custom is None:
        return file
    for name in (name for name in file.table.get("rules", ()) if name not in custom):
        from reviewlab.rules.registry import load_rules

        if name not in (builtin := load_rules()):
            remedy = suggest(name, [*builtin, *custom], otherwise="`reviewlab rules` lists them.")
            raise ReviewlabError(f"{file.origin}: there is no rule named '{name}'", remedy)
    return file
