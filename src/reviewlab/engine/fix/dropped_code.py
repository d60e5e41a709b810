"""Finds code that a model's replacement drops although its finding is not about it.

A replacement is a fragment in any language, so it is compared statement by statement, and not parsed.
"""

import re
from collections import Counter
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise

from reviewlab.core.finding import Evidence, Finding
from reviewlab.core.paths import suffix
from reviewlab.core.text import split_words

_TOKEN = r"""(?P<comment>(?<!\S)(?:\#(?![a-z\[!])|--\ |--$).*|<!--[\s\S]*?(?:-->|\Z){})
    |"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'|\w+|\.\.\.|\S|\n"""
_HASH_TOKEN = re.compile(_TOKEN.format(r"|\#.*"), re.VERBOSE | re.MULTILINE)
_SLASH_TOKEN = re.compile(_TOKEN.format(r"|(?<!:)//.*|/\*[\s\S]*?(?:\*/|\Z)"), re.VERBOSE | re.MULTILINE)
_PLACEHOLDER = re.compile(
    r"^\W*(\.\.\.|…)|(\.\.\.|…)\W*$|\b(rest of|remainder of|as before|same as above|omitted)\b"
    r"|\b(existing|remaining|other|rest) (code|lines|logic|unchanged)|^\W*unchanged",
    re.IGNORECASE,
)
_STEM_LENGTH = 5

_Statement = tuple[str, ...]


def withhold_lossy_fix(finding: Finding) -> Finding:
    """The finding, with a note in place of a fix that would lose code."""
    if not (loss := describe_loss(finding)):
        return finding
    return replace(finding, fix=None, evidence=(*finding.evidence, Evidence(f"the suggested fix is refused: {loss}")))


def describe_loss(finding: Finding) -> str:
    """Empty if each statement is kept, moved, rewritten, or named by the finding."""
    if not (fix := finding.fix):
        return ""
    (old, old_notes), (new, new_notes) = (_split(finding.path, text) for text in (fix.original, fix.replacement))
    if any(map(_PLACEHOLDER.search, new_notes - old_notes)):
        return "it has a placeholder where code should be"
    gone, added = Counter(old) - Counter(new), Counter(new) - Counter(old)
    kept_words, added_words = _list_words(*new), _list_words(*added)
    topic = _list_stems(f"{finding.title} {finding.advice}")
    mentioned = topic | _list_stems(finding.body)
    # Once the statement at fault is fixed, other code that the body speaks of is only its setting.
    is_fixed = any(one[0] == other[0] and _is_alike(one, other) for one in gone for other in added)
    for _, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        unmatched = [statement for statement in new[new_start:new_end] if statement in added and statement != ("pass",)]
        changed = [line for line in old[start:end] if line in gone and line not in new[new_start:new_end]]
        for statement in sorted(
            changed, key=lambda one: -max((_measure_overlap(one, other) for other in unmatched), default=0)
        ):
            words = _list_words(statement)
            successor = max(unmatched, key=lambda candidate: _measure_overlap(statement, candidate), default=None)
            lost = words - kept_words
            called = lost & {word for word, after in pairwise(statement) if after == "("}
            is_named = _is_named(called, lost or words, mentioned if successor and not is_fixed else topic)
            if not (successor and successor[0] == statement[0]) and _is_inlined(statement, added_words):
                continue
            if successor and (is_named or len(old) == 1 or _is_alike(statement, successor)):
                unmatched.remove(successor)
                has_fewer_items = statement.count(",") - sum(addition.count(",") for addition in added) > 1
                if not has_fewer_items or sum(not _list_stems(word) <= mentioned for word in lost) < 2:
                    continue
            elif is_named or (len(old) == 1 and not new and new_notes <= old_notes):
                continue
            lines = (line.strip() for line in fix.original.split("\n") if all(token in line for token in statement))
            return f"it drops code that the finding is not about: `{next(lines, statement[0])[:80]}`"
    return ""


def _split(path: str, text: str) -> tuple[list[_Statement], set[str]]:
    """The statements, as tokens; and the comments and ellipses. Lines of brackets alone are neither."""
    statements: list[list[str]] = [[]]
    notes = set()
    for token in (_HASH_TOKEN if suffix(path) in ("py", "pyi", "pyw") else _SLASH_TOKEN).finditer(text):
        if token["comment"] or (token[0] in ("...", "…") and statements[-1][-1:] in ([], [","], ["{"], [":"])):
            is_spread = not token["comment"] and re.match(r"[\w(\[{]", text[token.end() : token.end() + 1])
            notes |= set() if is_spread else {token[0].strip()}
        elif token[0] in ("\n", ";"):
            statements.append([])
        else:
            statements[-1].append(token[0])
    return [tuple(tokens) for tokens in statements if _list_words(tuple(tokens))], notes


def _list_words(*statements: _Statement) -> set[str]:
    return {word for statement in statements for word in re.findall(r"\w+", " ".join(statement))}


def _list_stems(text: str) -> set[str]:
    return {re.sub(r"(?<=...)(ing|ed|es|e|s)$", "", word)[:_STEM_LENGTH] for word in split_words(text)}


def _is_named(called: set[str], words: set[str], stems: set[str]) -> bool:
    """Whether the finding names all the calls that are lost or, with none, any word that is."""
    return (all if called else any)(bool(own := _list_stems(word)) and own <= stems for word in called or words)


def _measure_overlap(statement: _Statement, other: _Statement) -> float:
    return len((words := _list_words(statement)) & _list_words(other)) / len(words)


def _is_alike(statement: _Statement, other: _Statement) -> bool:
    """`save(order)` and `if order is None` share half their words, and yet one is no rewrite of the other."""
    return (share := _measure_overlap(statement, other)) > 0.5 or (share == 0.5 and statement[0] == other[0])


def _is_inlined(statement: _Statement, words: set[str]) -> bool:
    """Whether new statements hold all of it, but for the plain name that it assigns."""
    value = statement[statement.index("=") + 1 :] if "=" in statement[1:3] and statement[1] not in "+-*/|&" else ()
    return _list_words(statement) <= words or (len(_list_words(value)) > 1 and _list_words(value) <= words)
