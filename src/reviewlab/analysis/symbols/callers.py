"""Finds the code in a file that uses a name, lowering only the definitions that spell it."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Definition
from reviewlab.analysis.syntax.indexes import index_by

if TYPE_CHECKING:
    from reviewlab.analysis.symbols.calls import Signature
    from reviewlab.analysis.symbols.file import FileSymbols


def find_mentioning(file: "FileSymbols", name: str) -> Iterator[n.Node]:
    """The functions and statements of the outline whose text holds a name."""

    def index_definitions() -> dict[str, list[Definition]]:
        definitions = (definition for definition in file.document.outline if definition.kind != "class")
        return index_by(definitions, lambda definition: {"", *re.findall(r"\w+", definition.text)})

    by_word: dict[str, list[Definition]] = file.project.answer((file, "definitions by word"), index_definitions, {})
    word = max(re.findall(r"\w+", name), key=len, default="")  # a name may also hold `$` or `#`
    return filter(None, (file.lower(one.source) for one in by_word.get(word, ()) if name in one.text))


def find_calls(file: "FileSymbols", name: str) -> Iterator[n.Call]:
    """The calls of anything by this name."""
    return (call for code in find_mentioning(file, name) for call in code.find(n.Call) if call.name == name)


def find_callers(
    file: "FileSymbols", function: n.Function, home: "FileSymbols", name: str = ""
) -> Iterator[tuple[n.Call, "Signature"]]:
    """The calls in `file` of a function of `home`. `name` is what they call it, if that is not its own name."""
    for call in find_calls(file, name or function.name):
        target = file.target(call)
        if target and target.function and (target.file.path, target.function.offset) == (home.path, function.offset):
            yield call, target
