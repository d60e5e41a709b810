"""The rule `exception-swallowed`."""

import re
from collections.abc import Iterator
from dataclasses import replace

from reviewlab.analysis.compare.checks import list_caught_types
from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.compare.revision import list_revisions
from reviewlab.analysis.languages.python import PYTHON
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example
from reviewlab.rules.rule import FileContext, FileRule, Hit, quote

_EVERYTHING = {"Exception", "BaseException", "Throwable", "RuntimeException"}
_BEST_EFFORT = Pattern(r"(?i)close|shutdown|clean|dispose|unlink|remove|delete|kill|terminate|cancel|sleep|__del__")


def check(context: FileContext) -> Iterator[Hit]:
    for hit in context.find_new(_find_empty_handlers):
        yield replace(hit, severity="major") if _raised_before(context, hit) else hit


def _find_empty_handlers(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    is_python = version.document.language is PYTHON
    for attempt in function.find(n.Try):
        calls = [call.name for call in attempt.body.find(n.Call)]
        for handler in attempt.handlers:
            is_broad = not _EVERYTHING.isdisjoint(list_caught_types(handler))
            # In Python, passing over one named error is the usual way to ask. A name or a comment shows intent too.
            is_intended = (is_python and not is_broad) or re.search(r"(?i)^(_|ignore|expected|unused)", handler.name)
            is_explained = re.search(r"(#|//|/\*)(?!\s*(TODO|FIXME|noqa|pragma|reviewlab))\s*\w+\W+\w+", handler.text)
            is_cleanup = _BEST_EFFORT.search(function.name) or (calls and all(map(_BEST_EFFORT.search, calls)))
            if _does_nothing(handler) and not (is_intended or is_explained or is_cleanup):
                what = quote(handler.types[0]) if handler.types else "Every error"
                identity = " ".join(list_caught_types(handler))
                yield Hit.at(version, handler, f"{what} is caught and silently ignored", identity=identity)


def _does_nothing(handler: n.Handler) -> bool:
    return all(isinstance(statement, n.Literal) or statement.text == "..." for statement in handler.body.statements)


def _raised_before(context: FileContext, hit: Hit) -> bool:
    """The same handler raised before the change."""
    for revision in list_revisions(context):
        if revision.after.line <= hit.line <= revision.after.end_line:
            raising = (
                handler
                for handler in revision.lost(n.Handler)
                if any(jump.kind == "raise" for jump in handler.find(n.Jump))
            )
            return any(" ".join(list_caught_types(handler)) == hit.identity for handler in raising)
    return False


RULE = FileRule(
    name="exception-swallowed",
    summary="The change catches an exception and does nothing with it.",
    reason="The code goes on as if the step had worked, and nobody learns that it failed or why.",
    advice="Handle it, log it or re-raise it. If ignoring it is right, say why in a comment.",
    confidence=0.6,
    cwe=390,
    check=check,
    bad=[
        Example({"orders.py": """
             def place(order):
            -    charge(order)
            +    try:
            +        charge(order)
            +    except Exception:  <- minor
            +        pass
                 ship(order)
        """}),
        Example({"Store.java": """
             class Store {
                 void save(Order order) {
                     try {
                         file.write(order.bytes());
                     } catch (IOException e) {  <- major
            -            throw new UncheckedIOException(e);
                     }
                 }
             }
        """}),
    ],
    near_misses=[
        Example({"cache.py": """
             def forget(cache, key):
            +    try:
            +        del cache[key]
            +    except KeyError:
            +        pass
                 return cache
        """}),
    ],
)  # fmt: skip
