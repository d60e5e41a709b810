"""The rule `handler-removed`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from reviewlab.analysis.compare.checks import list_caught_types
from reviewlab.analysis.compare.comparison import FileComparison
from reviewlab.analysis.compare.revision import Revision, list_revisions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.example import Example
from reviewlab.rules.rule import FileContext, FileRule, Hit, describe, quote, quote_start

_FOR_OLD_VERSIONS = {"ImportError", "ModuleNotFoundError", "NameError"}


def check(context: FileContext) -> Iterator[Hit]:
    for revision in list_revisions(context):
        old, new = (
            Counter(name for handler in side.find(n.Handler) for name in list_caught_types(handler))
            for side in (revision.before, revision.after)
        )
        # Another type in its place is a choice, and often a better one.
        if new - old or _is_handled_otherwise(revision):
            continue
        for call in revision.lost(n.Call):
            is_chained = call.name == "catch" and call.receiver and revision.is_reduced(call, call.receiver)
            if is_chained and not any(unary.op == "await" for unary in revision.gained(n.Unary)):
                yield Hit.at(context.old, call, f"{describe(revision)} no longer catches this promise's errors")
        for attempt in revision.lost(n.Try):
            yield from _find_lost_handlers(revision, attempt, set(old - new) - _FOR_OLD_VERSIONS)


def _is_handled_otherwise(revision: Revision) -> bool:
    if revision.gained_checks or revision.calls_new_code_elsewhere:
        return True
    has_manager = any(isinstance(call.parent, n.With) for call in revision.new_calls)
    return has_manager or any(map(_has_handler, revision.new_helpers))


def _has_handler(function: n.Node) -> bool:
    return any(function.find(n.Handler))


def _find_lost_handlers(revision: Revision, attempt: n.Try, lost_types: set[str]) -> Iterator[Hit]:
    kept = (statement for statement in attempt.body.statements if not revision.is_lost(statement))
    risky = revision.find_surviving(kept) or (
        not revision.new_calls and revision.find_surviving(attempt.body.statements)
    )
    for handler in attempt.handlers:
        lost = [name for name in list_caught_types(handler) if name in lost_types]
        body = [statement.key for statement in handler.body.statements]
        only_reraises = body in (["Exit 'raise'()"], [f"Exit 'raise'(Name {handler.name!r}())"])
        if (
            risky
            and lost
            and revision.is_lost(handler)
            and not revision.is_workaround(handler)
            and not only_reraises
            and not revision.comparison.shared(_is_caught_elsewhere, lost[0])
        ):
            what = quote(lost[0]) if handler.types else "errors"
            consequence = f"If {quote_start(risky)} fails in that way, the error now reaches the caller."
            title = f"{describe(revision)} no longer catches {what}"
            hit = Hit.at(revision.comparison.old, handler, title, consequence=consequence)
            yield replace(hit, end_line=hit.line, identity=lost[0] + risky.key)


def _is_caught_elsewhere(context: FileComparison, name: str) -> bool:
    def count_handlers(functions: list[n.Function | None]) -> int:
        handlers = (handler for function in functions if function for handler in function.find(n.Handler))
        return sum(name in list_caught_types(handler) for handler in handlers)

    pairs = context.pairs
    return count_handlers([pair.after for pair in pairs]) >= count_handlers([pair.before for pair in pairs])


RULE = FileRule(
    name="handler-removed",
    summary="An exception handler was removed or narrowed, and the code that can raise is still there.",
    reason="An error that used to be dealt with here now reaches the caller.",
    advice="Put the handler back, unless the error can no longer occur or a caller deals with it.",
    cwe=248,
    check=check,
    bad=[
        Example({"port.py": """
             def port(text):
            -    try:
            -        return int(text)
            -    except ValueError:  <- minor
            -        return 80
            +    return int(text)
        """}),
        Example({"config.ts": """
             function load(text: string) {
            -  try {
                 return JSON.parse(text);
            -  } catch (error) {  <- minor
            -    return {};
            -  }
             }
        """}),
    ],
    near_misses=[
        Example({"port.py": """
             def port(text):
                 try:
                     return int(text)
            -    except Exception:
            +    except ValueError:
                     return 80
        """}),
    ],
)  # fmt: skip
