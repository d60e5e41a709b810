"""The builtin reviewer's step for a project's own rules."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from reviewlab.core.change import FileChange, Side
from reviewlab.core.project import Tree
from reviewlab.rules.embedded import EmbeddedCode
from reviewlab.rules.registry import is_enabled
from reviewlab.rules.rule import Hit, Rule
from reviewlab.rules.scan import Scan
from reviewlab.settings.schema import Policy

if TYPE_CHECKING:
    from reviewlab.rules.custom.definition import CustomRule


def run_custom_rules(
    rules: "Sequence[CustomRule]",
    files: Sequence[FileChange],
    embedded: EmbeddedCode,
    policies: Mapping[str, Policy],
    base: Tree,
    scan: Scan,
) -> tuple[list[tuple[Rule, Hit]], list[str]]:
    """Returns each hit with its rule, and why no rule could run. What became of each file goes into `scan`."""
    if not rules:
        return [], []
    from reviewlab.runtime.extras import has_extra, install_command

    if not has_extra("rules"):
        return [], [f"the project's own rules need the rules extra. Install it with: {install_command('rules')}"]
    from reviewlab.rules.custom.as_rule import as_rule
    from reviewlab.rules.custom.languages import find_language
    from reviewlab.rules.custom.scan import scan_with_custom_rules

    def select(file: FileChange, side: Side) -> "list[CustomRule]":
        # Embedded code has the language of its own path, and is in the place of the file that holds it.
        path, real = (one.old_path if side == "old" else one.new_path for one in (file, holders.get(file.path, file)))
        chosen = (rule for rule in rules if rule.language == find_language(path or "") and rule.covers(real or ""))
        return [rule for rule in chosen if is_enabled(described[rule.name], policies[file.path])]

    described = {rule.name: as_rule(rule) for rule in rules}
    holders = {path: code.real for path, code in (embedded.changed | embedded.pages).items()}
    hits = scan_with_custom_rules([file for file in files if file.path not in scan.failed], select, base, scan)
    return [(described[name], hit) for name, hit in hits], []
