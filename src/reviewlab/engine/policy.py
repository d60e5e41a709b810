"""Loads a review's settings from the base revision, so that a change cannot configure its own review."""

from dataclasses import field, replace
from pathlib import Path

from reviewlab.core.change import Change
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.project import Project, TextTree, Tree
from reviewlab.core.records import frozen
from reviewlab.core.review import Reason
from reviewlab.settings import files
from reviewlab.settings.files import SettingsFile
from reviewlab.settings.schema import Settings


@frozen
class EffectiveConfig:
    """The settings in force for one review, and how the change would alter them.

    With `trusts_edits`, the user's uncommitted edits apply and do not count as a change of policy. Models get their
    instruction files from `instruction_tree`.
    """

    settings: Settings
    trusts_edits: bool
    policy_changes: tuple[Reason, ...] = ()
    notes: tuple[str, ...] = ()
    instruction_tree: Tree = field(default_factory=lambda: TextTree({}))


def load_config(
    change: Change, project: Project, config: Path | None = None, *, trust_uncommitted: bool = True
) -> EffectiveConfig:
    # What is staged is about to be committed, so it is judged as a commit would be.
    is_staged = project.head is not project.working and project.head is not project.committed
    if not (trusts_edits := trust_uncommitted and not is_staged):
        project = replace(project, committed=project.head)
    notes: tuple[str, ...] = ()
    if config:
        chosen: SettingsFile | None = files.read_named_file(config)
    elif project.head is project.working and (edited := _apply_uncommitted_edits(project)):
        chosen, notes = files.check_policy(edited), ("Your uncommitted edits to the review policy were applied.",)
    else:
        chosen = _read_base_policy(project.base)
    touched = tuple(path for file in change.files for path in file.paths if path in files.POLICY_FILES)
    changes = (Reason("policy", text, touched, "policy"),) if (text := _describe_policy_change(change, project)) else ()
    return EffectiveConfig(_apply_over_user_settings(chosen), trusts_edits, changes, notes)


def add_instructions(config: EffectiveConfig, change: Change, project: Project) -> EffectiveConfig:
    """Adds instruction files such as AGENTS.md, which are part of the policy when a model reviews."""
    from reviewlab.retrieval.instructions import is_instruction_file

    if not config.trusts_edits:
        project = replace(project, committed=project.head)
    touched = {path: file for file in change.files for path in file.paths if is_instruction_file(path)}
    altered = [
        path
        for path, file in touched.items()
        if (project.head is project.committed and not file.whole)
        or project.base.read(path) != project.committed.read(path)
    ]
    own_edits = {
        path: text
        for path in touched
        if project.head is project.working and (text := project.head.read(path)) != project.committed.read(path)
    }
    changes, notes = config.policy_changes, config.notes
    if altered:
        text = f"the change alters the instructions to models in {altered[0]}"
        changes += (Reason("policy", text, tuple(altered), "policy"),)
    if own_edits:
        notes += ("Your uncommitted edits to the instruction files were applied.",)
    return replace(config, policy_changes=changes, notes=notes, instruction_tree=TextTree(own_edits, project.base))


def load_settings(tree: Tree | None, config: Path | None = None) -> Settings:
    """Loads the settings for a command that works on the user's own files, not on a change."""
    if config:
        return _apply_over_user_settings(files.read_named_file(config))
    own = files.read_project_file(tree, "in the working tree") if tree else None
    return _apply_over_user_settings(own and files.check_policy(own))


def _apply_over_user_settings(chosen: SettingsFile | None) -> Settings:
    return files.merge_settings(*(_check_rule_names(file) for file in (files.read_user_file(), chosen) if file))


def _check_rule_names(file: SettingsFile) -> SettingsFile:
    for name in file.table.get("rules", ()):
        from reviewlab.rules.registry import get_rule

        try:
            get_rule(name)
        except ReviewlabError as error:
            raise ReviewlabError(f"{file.origin}: {error.cause}", error.remedy) from error
    return file


def _read_base_policy(base: Tree) -> SettingsFile | None:
    try:
        policy = files.read_project_file(base, "of the base revision")
        return policy and _check_rule_names(files.check_policy(policy))
    except ReviewlabError as error:
        remedy = f"{error.remedy} Until that is on the base, name a right file with --config."
        raise ReviewlabError(error.cause, remedy.strip()) from error


def _apply_uncommitted_edits(project: Project) -> SettingsFile | None:
    """The base's policy with just those keys replaced that the user has edited since their last commit."""
    if all(project.head.read(path) == project.committed.read(path) for path in files.POLICY_FILES):
        return None
    working = files.read_project_file(project.head, "in the working tree") or SettingsFile("the working tree", {})
    committed, base = _read_policy_table(project.committed), _read_policy_table(project.base)
    edited = {key for key in {*working.table, *committed} if working.table.get(key) != committed.get(key)}
    kept = {key: value for key, value in base.items() if key not in edited}
    own = {key: value for key, value in working.table.items() if key in edited}
    return SettingsFile(working.origin, kept | own) if edited else None


def _read_policy_table(tree: Tree) -> dict[str, object]:
    try:
        policy = files.read_project_file(tree, "")
    except ReviewlabError:
        return {}
    return policy.table if policy else {}


def _describe_policy_change(change: Change, project: Project) -> str:
    touched = [file for file in change.files if set(file.paths) & set(files.POLICY_FILES)]
    for file in touched:
        if not file.whole and project.head is project.committed:
            texts = (file.text("old"), file.text("new"), project.base.read(file.path) or "")
            if file.path == files.OWN_FILE or any("reviewlab" in text for text in texts):
                return f"the change may alter the review policy in {file.path}"
    if not touched or all(project.base.read(path) == project.committed.read(path) for path in files.POLICY_FILES):
        return ""
    try:
        new = files.read_project_file(project.committed, "after the change")
        if (new.table if new else {}) == _read_policy_table(project.base):
            return ""
        if new:
            _check_rule_names(files.check_policy(new))
    except ReviewlabError as error:
        return f"the change breaks the review policy ({error})"
    return f"the change alters the review policy in {touched[0].path}"
