"""Runs a project's own rules over a change, and reports the matches that it adds or removes."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from reviewlab.analysis.languages.registry import language_of
from reviewlab.core.change import FileChange, Side
from reviewlab.core.project import Tree
from reviewlab.core.text import abridge
from reviewlab.git.changes import recover_texts
from reviewlab.rules.custom.definition import CustomRule
from reviewlab.rules.custom.pairing import Located, find_unpaired
from reviewlab.rules.custom.workers import MAX_SECONDS, Job, match_all
from reviewlab.rules.rule import Hit
from reviewlab.rules.scan import Scan

_TOO_SLOW = f"the project's own rules ran out of time ({MAX_SECONDS} s) or memory; narrow them, or add to `ignores`"
_ONLY_OWN = "only the project's own rules read its code"
_SIDES: tuple[Side, ...] = ("old", "new")

Selector = Callable[[FileChange, Side], list[CustomRule]]


def scan_with_custom_rules(
    files: Sequence[FileChange], select: Selector, base: Tree, scan: Scan
) -> list[tuple[str, Hit]]:
    """The hits of the rules that `select` gives for each side of a file, each with its rule's name."""
    texts = list(_list_texts(files, select, base, scan))
    rules = {rule.name: rule for _, _, chosen in texts for rule in chosen}
    jobs = [Job(at, file.text(side), [rule.name for rule in own]) for at, (file, side, own) in enumerate(texts)]
    answers = dict(match_all(list(rules.values()), jobs))
    scan.failed |= {texts[at][0].path: _TOO_SLOW for at, answer in answers.items() if answer is None}
    found: dict[tuple[str, Side], list[Located]] = defaultdict(list)
    for at, (file, side, _) in enumerate(texts):
        if (answer := answers[at]) and file.path not in scan.failed:
            for name, matches in answer.by_rule.items():
                found[name, side] += (Located(file, match) for match in matches)
            if not language_of(file.path):  # otherwise the builtin rules have said how well it parses
                _record_coverage(file, answer.unparsed if side == "new" else (), scan)
    hits: list[tuple[str, Hit]] = []
    for name, rule in rules.items():
        side = "old" if rule.when == "removed" else "new"
        unpaired = find_unpaired(found[name, "old"], found[name, "new"], side)
        hits += ((name, _make_hit(rule, one, side)) for one in unpaired)
    return hits


def _record_coverage(file: FileChange, unparsed: Sequence[range], scan: Scan) -> None:
    if line := next((line for lines in unparsed for line in lines if line in file.added), None):
        scan.unread[file.path] = f"ast-grep could not parse line {line}, so the project's own rules may miss a match"
    else:
        scan.unread.pop(file.path, None)
        scan.limits[file.path] = _ONLY_OWN


def _list_texts(
    files: Sequence[FileChange], select: Selector, base: Tree, scan: Scan
) -> Iterator[tuple[FileChange, Side, list[CustomRule]]]:
    for file in (file for file in files if file.kind == "file" or file.status == "type_changed"):
        # A copy's code is all new, wherever it came from.
        paths = (None if file.status == "copied" else file.old_path), file.new_path
        by_side = {side: select(file, side) for side, path in zip(_SIDES, paths, strict=True) if path}
        if not any(by_side.values()) or (not file.hunks and by_side.get("old") == by_side.get("new")):
            continue
        if not file.whole:
            file = recover_texts(file, iter([(base.read(file.old_path) if file.old_path else "", False)]))
        if file.whole:
            yield from ((file, side, own) for side, own in by_side.items() if own)
        else:
            names = abridge(sorted({rule.name for own in by_side.values() for rule in own}))
            scan.failed[file.path] = f"only the diff's hunks are known, and {names} must read the whole file"


def _make_hit(rule: CustomRule, one: Located, side: Side) -> Hit:
    file, match = one
    fallback = f"Code that {rule.name} {'requires was removed' if side == 'old' else 'forbids was added'}"
    identity = f"{'.'.join(match.scope)} {match.key}"
    return Hit(
        file.path, side, match.line, match.end_line, match.message or fallback, identity, match.quote, fix=match.fix
    )
