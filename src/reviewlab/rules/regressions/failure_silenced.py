"""The rule `failure-silenced`."""

from collections.abc import Iterator

from reviewlab.analysis.compare.checks import statements_after, way_out
from reviewlab.analysis.compare.permissions import decides_access
from reviewlab.analysis.compare.revision import Revision, revisions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern
from reviewlab.rules.file_context import FileContext
from reviewlab.rules.rule import Example, FileRule, Hit, code, opening

_NOT_A_FAILURE = Pattern("NotImplemented|Unsupported|StopIteration|Return")


def check(edit: FileContext) -> Iterator[Hit]:
    for revision in revisions(edit):
        if revision.is_reworked or revision.new_calls or any(x.how == "raise" for x in revision.gained(n.Jump)):
            continue
        for old in revision.lost(n.Jump):
            holder = old.parent.parent if old.parent else None
            is_branch = isinstance(holder, n.If) and not revision.is_lost(holder.condition)
            if now := _quiet_return_in_place_of(revision, old):
                if (
                    old.how == "raise"
                    and (is_branch or isinstance(holder, n.Function))
                    and not _NOT_A_FAILURE.search(old.text)
                ):
                    title = f"{revision.subject} now answers {code(now)} where it raised an error"
                    consequence = f"Callers who relied on {code(old)} now go on as if all were well."
                    yield edit.new.hit(now, title, consequence=consequence)
            elif (
                is_branch and isinstance(holder, n.If) and not (revision.has_moved(old) or any(revision.gained(n.Jump)))
            ):
                yield from _no_longer_leaves(revision, old, holder)


def _quiet_return_in_place_of(revision: Revision, old: n.Jump) -> n.Jump | None:
    line, quiet = revision.edit.file.new_line_at(old.line), revision.shared(_added_quiet_returns)
    return next((quiet[near] for near in range(line - 2, line + 3) if near in quiet), None)


def _added_quiet_returns(revision: Revision) -> dict[int, n.Jump]:
    """The first on each line."""
    returns = (x for x in revision.has(n.Jump) if x.how == "return" and x.line in revision.edit.file.added)
    return {x.line: x for x in reversed(list(returns)) if x.value is None or isinstance(x.value, n.Literal)}


def _no_longer_leaves(revision: Revision, old: n.Jump, holder: n.If) -> Iterator[Hit]:
    same = revision.gained_ifs.get(holder.condition.key, [])
    if old.parent is not holder.then or len(same) != 1 or same[0].otherwise or way_out(same[0].then):
        return
    if any(decides_access(each) for each in revision.old_checks if each.holder is holder):
        return
    if following := next(statements_after(same[0]), None):
        title = f"{revision.subject} no longer stops when {code(holder.condition)}"
        yield revision.edit.old.hit(old, title, consequence=f"It now goes on to {opening(following)}.")


RULES = [
    FileRule(
        name="failure-silenced",
        summary="Code that used to raise or stop on a bad case now carries on.",
        reason="Callers and the code that follows go on as if all were well.",
        advice="Raise or stop again, unless every caller now checks the result.",
        cwe=391,
        check=check,
        bad=[
            Example({"Units.java": """
                 class Units {
                     Unit named(String name) {
                         if (known.containsKey(name)) return known.get(name);
                -        throw new IllegalArgumentException(name);
                +        return null;
                     }
                 }
            """}),
            Example({"mail.py": """
                 def send(message):
                     if not message.recipients:
                         log.warning("nobody to send to")
                -        return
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
    ),
]  # fmt: skip
