"""The rule `failure-silenced`."""

from collections.abc import Iterator

from reviewlab.analysis.compare.checks import find_exit, list_statements_after
from reviewlab.analysis.compare.permissions import decides_access
from reviewlab.analysis.compare.revision import Revision, list_revisions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example
from reviewlab.rules.rule import FileContext, FileRule, Hit, describe, quote, quote_start

_NOT_A_FAILURE = Pattern("NotImplemented|Unsupported|StopIteration|Return")


def check(context: FileContext) -> Iterator[Hit]:
    for revision in list_revisions(context):
        if revision.is_reworked or revision.new_calls or any(jump.kind == "raise" for jump in revision.gained(n.Jump)):
            continue
        for old in revision.lost(n.Jump):
            holder = old.parent.parent if old.parent else None
            is_branch = isinstance(holder, n.If) and not revision.is_lost(holder.condition)
            if now := _find_replacing_return(revision, old):
                if (
                    old.kind == "raise"
                    and (is_branch or isinstance(holder, n.Function))
                    and not _NOT_A_FAILURE.search(old.text)
                ):
                    title = f"{describe(revision)} now runs {quote(now)} instead of raising an error"
                    consequence = f"Callers who relied on {quote(old)} now continue as if the call had succeeded."
                    yield Hit.at(context.new, now, title, consequence=consequence)
            elif (
                is_branch and isinstance(holder, n.If) and not (revision.has_moved(old) or any(revision.gained(n.Jump)))
            ):
                yield from _find_lost_exit(revision, old, holder)


def _find_replacing_return(revision: Revision, old: n.Jump) -> n.Jump | None:
    line, returns_by_line = revision.comparison.file.new_line_at(old.line), revision.shared(_index_new_constant_returns)
    return next((returns_by_line[near] for near in range(line - 2, line + 3) if near in returns_by_line), None)


def _index_new_constant_returns(revision: Revision) -> dict[int, n.Jump]:
    """The first added `return` of a constant on each line."""
    returns = (
        jump for jump in revision.has(n.Jump) if jump.kind == "return" and jump.line in revision.comparison.file.added
    )
    return {
        jump.line: jump for jump in reversed(list(returns)) if jump.value is None or isinstance(jump.value, n.Literal)
    }


def _find_lost_exit(revision: Revision, old: n.Jump, holder: n.If) -> Iterator[Hit]:
    same = revision.gained_ifs.get(holder.condition.key, [])
    if old.parent is not holder.then or len(same) != 1 or same[0].otherwise or find_exit(same[0].then):
        return
    if any(decides_access(check) for check in revision.old_checks if check.holder is holder):
        return
    if following := next(list_statements_after(same[0]), None):
        title = f"{describe(revision)} no longer stops when {quote(holder.condition)}"
        yield Hit.at(revision.comparison.old, old, title, consequence=f"It now goes on to {quote_start(following)}.")


RULE = FileRule(
    name="failure-silenced",
    summary="Code that used to raise or stop on a bad case now carries on.",
    reason="Callers and the code that follows continue as if nothing had failed.",
    advice="Raise or stop again, unless every caller now checks the result.",
    cwe=391,
    check=check,
    bad=[
        Example({"Units.java": """
             class Units {
                 Unit named(String name) {
                     if (known.containsKey(name)) return known.get(name);
            -        throw new IllegalArgumentException(name);
            +        return null;  <- minor
                 }
             }
        """}),
        Example({"mail.py": """
             def send(message):
                 if not message.recipients:
                     log.warning("nobody to send to")
            -        return  <- minor
                 server.deliver(message)
        """}),
    ],
    near_misses=[
        Example({"units.py": """
             def named(name):
                 if name not in KNOWN:
            -        raise KeyError(name)
            +        raise ValueError(name)
                 return KNOWN[name]
        """}),
    ],
)  # fmt: skip
