"""Reads a project's own rules from a revision. A project that has none imports nothing for them."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.paths import suffix
from reviewlab.core.project import Tree
from reviewlab.git.repository import NotARepository, Repository
from reviewlab.git.trees import WorkingTree
from reviewlab.settings.files import RULES_FOLDER, is_rule_file

if TYPE_CHECKING:
    from reviewlab.rules.custom.definition import CustomRule

TESTS_FOLDER = ".reviewlab/rule-tests"


def read_rule_texts(tree: Tree, folder: str = RULES_FOLDER) -> dict[str, str | None]:
    """The folder's YAML files. The text is None for one that cannot be read, and for a link in the folder's place."""
    texts: dict[str, str | None] = {}
    for path in tree.paths_under(folder.partition("/")[0]):
        if f"{folder}/".startswith(f"{path}/"):
            texts[path] = None
        elif path.startswith(f"{folder}/") and suffix(path) in ("yml", "yaml"):
            texts[path] = tree.read(path)
    return texts


def read_own_rules(folder: Path) -> "tuple[CustomRule, ...]":
    """The rules of the working tree that holds `folder`, with the examples in their test files."""
    try:
        repository = Repository.containing(folder)
    except NotARepository:
        return ()
    if repository.bare:
        return ()
    with repository:
        tree = WorkingTree(repository)
        for path in repository.paths("ls-files", "-z", "--others", "--ignored", "--exclude-standard", RULES_FOLDER):
            if is_rule_file(path):
                raise ReviewlabError(f"git ignores {path}, so no review would run it", "Take it out of .gitignore.")
        rules = compile_rules(read_rule_texts(tree) | read_rule_texts(tree, TESTS_FOLDER))
        for rule in rules:
            for glob in (glob for glob, _ in (*(rule.files or ()), *rule.ignores) if (repository.root / glob).is_dir()):
                raise ReviewlabError(f"{rule.place}: the glob `{glob}` matches no file", f"Write `{glob}/**`.")
        return rules


def compile_rules(texts: Mapping[str, str | None]) -> "tuple[CustomRule, ...]":
    """Raises for a broken rule. Without ast-grep's library, only the files' form is checked."""
    return _compile(tuple(sorted(texts.items()))) if texts else ()


@lru_cache(maxsize=4)  # a review loads its policy first for the exclusions, and again with the change
def _compile(texts: tuple[tuple[str, str | None], ...]) -> "tuple[CustomRule, ...]":
    from reviewlab.rules.custom.loading import load_custom_rules
    from reviewlab.runtime.extras import has_extra

    loaded = load_custom_rules(dict(texts))
    if has_extra("rules"):
        from reviewlab.rules.custom.validation import validate

        for rule, document in loaded:
            validate(rule, document)
    return tuple(rule for rule, _ in loaded)
