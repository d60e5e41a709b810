"""Whether code elsewhere may supply a member that a class or module lacks. These questions search the project."""

import re
from typing import TYPE_CHECKING

from reviewlab.analysis.languages.registry import suffixes_like
from reviewlab.analysis.symbols.classes import ClassSymbol

if TYPE_CHECKING:
    from reviewlab.analysis.symbols.file import FileSymbols

_MAX_SUBCLASSES = 12


def may_be_set(file: "FileSymbols", owner: str, name: str) -> bool:
    """Whether some code assigns or asks for a member of this name from outside, or patches what is called `owner`."""
    member, word = re.escape(name), re.escape(owner)
    stored = rf"""(?<!\bself)(?<!\bthis)\.{member}\s*(=(?!=)|:.*=|,[\w\s.,]*=(?!=))|["']{member}["']"""
    patched = rf"\b{word}\.(prototype\b|\w+\.(bind|call|apply)\()|(setattr|assign|defineProperty)\(\s*{word}\b"
    patched += rf"|\bdeclare module\b[\s\S]*\binterface {word}\b"
    return _is_written(file, name, stored) or _is_written(file, owner, patched)


def may_be_in_subclass(cls: ClassSymbol, name: str) -> bool:
    """Whether a subclass in the project has the member, or may have."""
    project, family = cls.file.project, [cls]
    for parent in family:
        paths = project.layout.search(parent.name, suffixes_like(cls.path)) if parent.name else None
        if paths is None or len(family) > _MAX_SUBCLASSES:
            return True
        word = re.escape(parent.name)
        heading = rf"\bclass\s[^:{{]*\b{word}\b|\b{word}\s+as\b|[ \t]use [\w\\, ]*\b{word}\b"
        for path in paths:
            if (text := project.layout.read(path)) is not None and not re.search(heading, text):
                continue
            if not (file := project.file(path)):
                return True
            heirs = [heir for heir in file.list_classes() if heir not in family and parent in heir.bases]
            if not all(heir.lacks(name) for heir in heirs):
                return True
            family += heirs
    return False


def _is_written(file: "FileSymbols", word: str, pattern: str) -> bool:
    """Whether a file that holds `word` matches a pattern, or cannot be read."""
    layout = file.project.layout
    paths = layout.search(word, suffixes_like(file.path)) if word else []
    return paths is None or any((text := layout.read(path)) is None or re.search(pattern, text) for path in paths)
