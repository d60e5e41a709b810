"""Loads the settings, the nested policies and the project's own rules that are in force."""

from collections.abc import Container
from dataclasses import field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from reviewlab.core.change import Change
from reviewlab.core.project import Project, TextTree, Tree
from reviewlab.core.records import frozen
from reviewlab.core.review import Reason
from reviewlab.engine.policy.changes import list_altered_rules, list_policy_changes
from reviewlab.engine.policy.custom_rules import compile_rules, read_rule_texts
from reviewlab.engine.policy.reader import PolicyReader, check_rule_names
from reviewlab.settings import files
from reviewlab.settings.files import SettingsFile
from reviewlab.settings.nested import PolicyTree
from reviewlab.settings.schema import Settings

if TYPE_CHECKING:
    from reviewlab.rules.custom.definition import CustomRule


@frozen
class EffectiveConfig:
    """What is in force for one review, and how the change would alter it.

    `settings` are the root's, made from `sources`; ask `policies` about any path. With `trusts_edits`, the user's
    uncommitted edits apply and do not count as a change of policy. Models get their instruction files from
    `instruction_tree`.
    """

    settings: Settings
    policies: PolicyTree
    custom_rules: "tuple[CustomRule, ...]" = ()
    sources: tuple[SettingsFile, ...] = ()
    trusts_edits: bool = True
    policy_changes: tuple[Reason, ...] = ()
    notes: tuple[str, ...] = ()
    instruction_tree: Tree = field(default_factory=lambda: TextTree({}))


def load_config(
    change: Change, project: Project, config: Path | None = None, *, trust_uncommitted: bool = True
) -> EffectiveConfig:
    project, trusts_edits = _settle_trust(project, trust_uncommitted)
    rules, notes = _load_rules_in_force(change, project)
    paths = [path for file in change.files for path in file.paths]
    folders = {path.rpartition("/")[0] for path in paths if files.is_settings_file(path)}
    reader = PolicyReader(project, [rule.name for rule in rules], being_changed=folders)
    loaded = _assemble(reader, rules, config)
    for path in paths:
        loaded.policies.at(path)  # a broken policy stops the review before any work is done
    if stray := next((path for path in paths if f"/{files.RULES_FOLDER}/" in path), None):
        notes += (f"{stray} has no effect: rules are read only at the root, and are narrowed with `files`.",)
    read = (folder for folder in ("", *folders) if not loaded.policies.is_closed(folder))
    if not config and any(map(reader.apply_edits, read)):
        notes += ("Your uncommitted edits to the review policy were applied.",)
    changes = tuple(list_policy_changes(change, project, loaded.policies))
    return replace(loaded, trusts_edits=trusts_edits, policy_changes=changes, notes=notes)


def load_exclusions(project: Project, config: Path | None, *, trust_uncommitted: bool) -> Container[str]:
    """The excluded paths, before the change is known. Rules' names are checked later, with the rest."""
    return _assemble(PolicyReader(_settle_trust(project, trust_uncommitted)[0], None), (), config).policies.excluded


def load_own_config(tree: Tree, config: Path | None = None) -> EffectiveConfig:
    """For a command that works on the user's own files, not on a change."""
    rules = compile_rules(read_rule_texts(tree))
    reader = PolicyReader(Project(tree, tree, tree), [rule.name for rule in rules], is_base=False)
    return _assemble(reader, rules, config)


def load_settings(tree: Tree | None, config: Path | None = None) -> Settings:
    """The root's settings alone. With no tree, rules' names are not checked, since a project may define them."""
    if tree:
        return load_own_config(tree, config).settings
    return files.merge_settings(files.read_user_file(), files.read_named_file(config) if config else None)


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
    return replace(
        config, policy_changes=changes, notes=notes, instruction_tree=TextTree(own_edits, project.policy_tree)
    )


def _settle_trust(project: Project, trust_uncommitted: bool) -> tuple[Project, bool]:
    # What is staged is about to be committed, so it is judged as a commit would be.
    is_staged = project.head is not project.working and project.head is not project.committed
    trusts_edits = trust_uncommitted and not is_staged
    return project if trusts_edits else replace(project, committed=project.head), trusts_edits


def _assemble(reader: PolicyReader, rules: "tuple[CustomRule, ...]", config: Path | None) -> EffectiveConfig:
    given = (files.read_user_file(), files.read_named_file(config) if config else None)
    sources = [check_rule_names(file, reader.custom) for file in given if file]
    if not config and (own := reader("")):
        sources.append(own)
    settings = files.merge_settings(*sources)
    return EffectiveConfig(settings, PolicyTree(settings, None if config else reader), rules, tuple(sources))


def _load_rules_in_force(change: Change, project: Project) -> "tuple[tuple[CustomRule, ...], tuple[str, ...]]":
    """The base's rules, with each file that the user has edited since their last commit, and notes for the report."""
    texts = read_rule_texts(project.policy_tree)
    notes: tuple[str, ...] = ()
    if project.head is project.working and project.head is not project.committed:
        working, committed = read_rule_texts(project.head), read_rule_texts(project.committed)
        if working != committed:
            texts = {path: text for path, text in texts.items() if path in working or path not in committed}
            texts |= {path: text for path, text in working.items() if (path, text) not in committed.items()}
            notes += ("Your uncommitted edits to the project's own rules were applied.",)
    if not texts:
        return (), notes
    from reviewlab.rules.custom.documents import BrokenRule

    altered = set(list_altered_rules(change, project))
    while True:
        try:
            return compile_rules(texts), notes
        except BrokenRule as error:
            # Otherwise the change that repairs a rule could never be reviewed. It escalates, as any change to one does.
            if error.path not in altered:
                raise
            altered.remove(error.path)
            del texts[error.path]
            texts |= {path: text for path, text in read_rule_texts(project.committed).items() if path == error.path}
            notes += (f"The change's version of a rule file was used, since the base's is broken: {error.cause}.",)
