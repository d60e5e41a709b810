"""Which unchanged files are relevant to a review. This depends on code and metadata, and never on labels."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from reviewlab.core.case import Case
from reviewlab.core.text import split_words

_PROSE = frozenset({"", ".md", ".mdx", ".rst", ".txt", ".adoc"})
_POLICY = re.compile(
    r"polic(?:y|ies)|security|contributing|guidelines?|conventions?|standards?|rules|codeowners|agents|review(?:ing)?"
    r"|compliance|governance|adrs?"
)
_NAMED_BY_FOLDER = frozenset({"__init__", "index", "mod"})
_WORD = re.compile(r"\w+")
_DEFINITION = re.compile(
    r"^(?:(?:export|default|public|abstract|final|async) )*(?:def|class|function|func|interface|enum|record) (\w{4,})",
    re.MULTILINE,
)


def is_policy(path: str) -> bool:
    """Whether the name marks a document of rules, such as `SECURITY.md` or `docs/policies/retention.md`."""
    return is_prose(path) and any(map(_POLICY.fullmatch, split_words(path)))


def is_prose(path: str) -> bool:
    return PurePosixPath(path).suffix.lower() in _PROSE


def related_files(case: Case) -> set[str]:
    """The context files that are policy, that the change or its description names, or that name the changed code."""
    texts = [text for file in case.files.values() for text in (file.before, file.after) if text]
    said = collect_words([*texts, case.title, case.description, case.issue_title, case.issue_body])
    changed = _collect_names(case.files, texts)

    def is_related(path: str, text: str) -> bool:
        if is_policy(path) or not said.isdisjoint(_collect_names([path], [text])):
            return True
        # In prose, a module's name is as likely to be a plain word.
        return (
            any(changed_path in text for changed_path in case.files)
            if is_prose(path)
            else not changed.isdisjoint(collect_words([text]))
        )

    return {path for path, text in case.context.items() if is_related(path, text)}


def _collect_names(paths: Iterable[str], texts: Iterable[str]) -> set[str]:
    """Returns the names that other code would use for these files: their modules and their definitions."""
    return {*map(get_module_name, paths), *(name for text in texts for name in _DEFINITION.findall(text))}


def get_module_name(path: str) -> str:
    file = PurePosixPath(path)
    stem = file.name.lstrip(".").partition(".")[0]
    return (file.parent.name if stem in _NAMED_BY_FOLDER else stem).replace("-", "_")


def collect_words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for form in (text, text.replace("-", "_")) for word in _WORD.findall(form)}
