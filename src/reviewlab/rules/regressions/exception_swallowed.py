"""The rule `exception-swallowed`."""

import re
from collections.abc import Iterator
from dataclasses import replace

from reviewlab.analysis.compare.checks import caught_types
from reviewlab.analysis.compare.revision import revisions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern
from reviewlab.rules.file_context import FileContext, FileVersion
from reviewlab.rules.rule import Example, FileRule, Hit, code

_EVERYTHING = {"Exception", "BaseException", "Throwable", "RuntimeException"}
_BEST_EFFORT = Pattern(r"(?i)close|shutdown|clean|dispose|unlink|remove|delete|kill|terminate|cancel|sleep|__del__")


def check(edit: FileContext) -> Iterator[Hit]:
    for hit in edit.introduced(_swallowing):
        yield replace(hit, severity="major") if _used_to_fail_loudly(edit, hit) else hit


def _swallowing(function: n.Function, version: FileVersion) -> Iterator[Hit]:
    is_python = version.document.language.name == "Python"
    for attempt in function.find(n.Try):
        calls = [each.name for each in attempt.body.find(n.Call)]
        for handler in attempt.handlers:
            is_broad = not _EVERYTHING.isdisjoint(caught_types(handler))
            # In Python, passing over one named error is the usual way to ask. A name or a comment shows intent too.
            is_meant = (is_python and not is_broad) or re.search(r"(?i)^(_|ignore|expected|unused)", handler.name)
            is_explained = re.search(r"(#|//|/\*)(?!\s*(TODO|FIXME|noqa|pragma|reviewlab))\s*\w+\W+\w+", handler.text)
            is_tidying = _BEST_EFFORT.search(function.name) or (calls and all(map(_BEST_EFFORT.search, calls)))
            if _does_nothing(handler) and not (is_meant or is_explained or is_tidying):
                what = code(handler.types[0]) if handler.types else "Every error"
                identity = " ".join(caught_types(handler))
                yield version.hit(handler, f"{what} is caught and dropped without a trace", identity=identity)


def _does_nothing(handler: n.Handler) -> bool:
    return all(isinstance(each, n.Literal) or each.text == "..." for each in handler.body.statements)


def _used_to_fail_loudly(edit: FileContext, hit: Hit) -> bool:
    """The same handler raised before the change."""
    for revision in revisions(edit):
        if revision.after.line <= hit.line <= revision.after.end_line:
            raising = (x for x in revision.lost(n.Handler) if any(y.how == "raise" for y in x.find(n.Jump)))
            return any(" ".join(caught_types(handler)) == hit.identity for handler in raising)
    return False


RULES = [
    FileRule(
        name="exception-swallowed",
        summary="The change catches an exception and does nothing with it.",
        reason="The code goes on as if the step had worked, and nobody learns that it failed or why.",
        advice="Handle it, log it or let it through. If dropping it is right, say why in a comment.",
        confidence=0.6,
        cwe=390,
        check=check,
        bad=[
            Example({"orders.py": """
                 def place(order):
                -    charge(order)
                +    try:
                +        charge(order)
                +    except Exception:
                +        pass
                     ship(order)
            """}),
            Example({"Store.java": """
                 class Store {
                     void save(Order order) {
                         try {
                             file.write(order.bytes());
                         } catch (IOException e) {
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
    ),
]  # fmt: skip
