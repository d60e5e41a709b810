"""Whether code elsewhere may give an object a member that its class lacks. This searches the project."""

import re

from reviewlab.analysis.languages.registry import suffixes_like
from reviewlab.analysis.symbols.classes import ClassSymbol

_MAX_FILES = 12


def may_be_added(cls: ClassSymbol, name: str, *, is_exact: bool) -> bool:
    """Whether something assigns the member from outside, or, unless the class `is_exact`, a subclass may have it."""
    if not cls.file.scoping.is_dynamic:
        # A test or a cast narrows a type, but the compiler sees no more of a value than its declared type.
        return False
    project = cls.file.project
    return project.answer((cls, name, is_exact), lambda: _search(cls, name, is_exact=is_exact), True)


def _search(cls: ClassSymbol, name: str, *, is_exact: bool) -> bool:
    layout, suffixes, word = cls.file.project.layout, suffixes_like(cls.path), re.escape(name)
    if (paths := layout.search(name, suffixes)) is None:
        return True
    stored = rf"""(?<!\bself)(?<!\bthis)\.{word}\s*(=(?!=)|:.*=|,.*[^=!<>]=[^=])|["']{word}["']"""
    if any((text := layout.read(path)) is None or re.search(stored, text) for path in paths):
        return True
    if is_exact:
        return False
    family, seen = [cls], {cls}
    for parent in family:
        paths = layout.search(parent.name, suffixes) if parent.name else None
        if paths is None or len(family) > _MAX_FILES:
            return True
        heads = rf"\bclass\s[^:{{]*\b{re.escape(parent.name)}\b|\b{re.escape(parent.name)}\s+as\b"
        for path in (path for path in paths if re.search(heads, layout.read(path) or f"class A {parent.name}")):
            if not (file := cls.file.project.file(path)):
                return True
            heirs = [heir for heir in file.list_classes() if heir not in seen and parent in heir.bases]
            if any(heir.member(name) or not heir.is_complete for heir in heirs):
                return True
            family += heirs
            seen.update(heirs)
    return False
