"""Error handling that a change removes, or turns into silence."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from reviewlab.reviewers.builtin.edit import Edit, Version
from reviewlab.reviewers.builtin.protection.checks import statements_after, way_out
from reviewlab.reviewers.builtin.protection.revision import Revision, revisions
from reviewlab.reviewers.builtin.rule import Example, FileRule, Hit, code
from reviewlab.syntax import nodes as n

_EVERYTHING = {"Exception", "BaseException", "Throwable", "RuntimeException"}
_ALIASES = {"IOError": "OSError", "EnvironmentError": "OSError", "error": "OSError"}
_FOR_OLD_VERSIONS = {"ImportError", "ModuleNotFoundError", "NameError"}
_BEST_EFFORT = re.compile(r"(?i)close|shutdown|clean|dispose|unlink|remove|delete|kill|terminate|cancel|sleep|__del__")


def _types(handler: n.Handler) -> list[str]:
    names = [name.rpartition(".")[2] for name in handler.types] or ["Exception"]
    return [_ALIASES.get(name, name) for name in names]


def check_removed(edit: Edit) -> Iterator[Hit]:
    for revision in revisions(edit):
        old, new = (
            Counter(x for h in side.find(n.Handler) for x in _types(h)) for side in (revision.before, revision.after)
        )
        # Another type in its place is a choice, and often a better one.
        if new - old or _is_handled_otherwise(revision):
            continue
        for attempt in revision.lost(n.Try):
            yield from _lost_handlers(revision, attempt, set(old - new) - _FOR_OLD_VERSIONS)


def _is_handled_otherwise(revision: Revision) -> bool:
    if revision.gained_checks or revision.calls_new_code_elsewhere:
        return True
    has_manager = any(isinstance(call.parent, n.With) for call in revision.new_calls)
    return has_manager or any(map(_has_handler, revision.new_helpers))


def _has_handler(function: n.Node) -> bool:
    return any(function.find(n.Handler))


def _lost_handlers(revision: Revision, attempt: n.Try, lost_types: set[str]) -> Iterator[Hit]:
    kept = (each for each in attempt.body.statements if not revision.is_lost(each))
    risky = revision.survivor(kept) or (not revision.new_calls and revision.survivor(attempt.body.statements))
    for handler in attempt.handlers:
        lost = [name for name in _types(handler) if name in lost_types]
        only_reraises = [each.key for each in handler.body.statements] in (
            ["Exit 'raise'()"],
            [f"Exit 'raise'(Name {handler.name!r}())"],
        )
        if (
            risky
            and lost
            and revision.is_lost(handler)
            and not revision.is_stopgap(handler)
            and not only_reraises
            and not _is_caught_elsewhere(revision, lost[0])
        ):
            what = code(lost[0]) if handler.types else "errors"
            consequence = (
                f"If {code(risky.text.split(chr(10))[0])} fails in that way, the error now reaches the caller."
            )
            hit = revision.edit.old.hit(
                handler, f"{revision.subject} no longer catches {what}", consequence=consequence
            )
            yield replace(hit, end_line=hit.line, identity=lost[0] + risky.key)


def _is_caught_elsewhere(revision: Revision, name: str) -> bool:
    def caught(functions: list[n.Function | None]) -> int:
        return sum(name in _types(x) for each in functions if each for x in each.find(n.Handler))

    pairs = revision.edit.pairs
    return caught([pair.after for pair in pairs]) >= caught([pair.before for pair in pairs])


def check_silenced(edit: Edit) -> Iterator[Hit]:
    for revision in revisions(edit):
        if revision.is_reworked or revision.new_calls or any(x.how == "raise" for x in revision.gained(n.Exit)):
            continue
        for old in revision.lost(n.Exit):
            holder = old.parent.parent if old.parent else None
            kept = isinstance(holder, n.Function) or (
                isinstance(holder, n.If) and not revision.is_lost(holder.condition)
            )
            quiet = [
                x
                for x in revision.new_nodes
                if isinstance(x, n.Exit) and x.how == "return" and (x.value is None or isinstance(x.value, n.Literal))
            ]
            now = next(
                (x for x in quiet if abs(x.line - edit.file.new_line_at(old.line)) <= 2 and x.line in edit.file.added),
                None,
            )
            if (
                old.how == "raise"
                and kept
                and now
                and not re.search("NotImplemented|Unsupported|StopIteration|Return", old.text)
            ):
                title = f"{revision.subject} now answers {code(now)} where it raised an error"
                yield edit.new.hit(
                    now, title, consequence=f"Callers who relied on {code(old)} now go on as if all were well."
                )
            elif (
                isinstance(holder, n.If)
                and kept
                and not now
                and not revision.has_moved(old)
                and not any(revision.gained(n.Exit))
            ):
                yield from _no_longer_leaves(revision, old, holder)


def _no_longer_leaves(revision: Revision, old: n.Exit, holder: n.If) -> Iterator[Hit]:
    same = [x for x in revision.gained(n.If) if x.condition.key == holder.condition.key]
    if old.parent is holder.then and len(same) == 1 and not same[0].otherwise and not way_out(same[0].then):
        if following := next(statements_after(same[0]), None):
            title = f"{revision.subject} no longer stops when {code(holder.condition)}"
            yield revision.edit.old.hit(
                old, title, consequence=f"It now goes on to {code(following.text.split(chr(10))[0])}."
            )


def check_swallowed(edit: Edit) -> Iterator[Hit]:
    for hit in edit.introduced(_swallowing):
        yield replace(hit, severity="major") if _used_to_fail_loudly(edit, hit) else hit


def _swallowing(function: n.Function, version: Version) -> Iterator[Hit]:
    is_python = version.document.language.name == "Python"
    for attempt in function.find(n.Try):
        calls = [each.name for each in attempt.body.find(n.Call)]
        for handler in attempt.handlers:
            is_broad = not _EVERYTHING.isdisjoint(_types(handler))
            # In Python, passing over one named error is the usual way to ask. A name or a comment shows intent too.
            is_meant = (is_python and not is_broad) or re.search(r"(?i)^(_|ignore|expected|unused)", handler.name)
            is_explained = re.search(r"(#|//|/\*)(?!\s*(TODO|FIXME|noqa|pragma|reviewlab))\s*\w+\W+\w+", handler.text)
            is_tidying = _BEST_EFFORT.search(function.name) or (calls and all(map(_BEST_EFFORT.search, calls)))
            if _does_nothing(handler) and not (is_meant or is_explained or is_tidying):
                what = code(handler.types[0]) if handler.types else "Every error"
                identity = " ".join(_types(handler))
                yield version.hit(handler, f"{what} is caught and dropped without a trace", identity=identity)


def _does_nothing(handler: n.Handler) -> bool:
    return all(isinstance(each, n.Literal) or each.text == "..." for each in handler.body.statements)


def _used_to_fail_loudly(edit: Edit, hit: Hit) -> bool:
    """The same handler raised before the change."""
    for revision in revisions(edit):
        if revision.after.line <= hit.line <= revision.after.end_line:
            raising = (x for x in revision.lost(n.Handler) if any(y.how == "raise" for y in x.find(n.Exit)))
            return any(" ".join(_types(handler)) == hit.identity for handler in raising)
    return False


RULES = [
    FileRule(
        name="handler-removed",
        summary="An exception handler was removed or narrowed, and the code that can raise is still there.",
        reason="An error that used to be dealt with here now reaches the caller.",
        advice="Put the handler back, unless the error can no longer occur or a caller deals with it.",
        cwe=248,
        check=check_removed,
        bad=[
            Example({"port.py": """
                 def port(text):
                -    try:
                -        return int(text)
                -    except ValueError:
                -        return 80
                +    return int(text)
            """}),
            Example({"config.ts": """
                 function load(text: string) {
                -  try {
                     return JSON.parse(text);
                -  } catch (error) {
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
    ),
    FileRule(
        name="failure-silenced",
        summary="Code that used to raise or stop on a bad case now carries on.",
        reason="Callers and the code that follows go on as if all were well.",
        advice="Raise or stop again, unless every caller now checks the result.",
        cwe=391,
        check=check_silenced,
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
    FileRule(
        name="exception-swallowed",
        summary="The change catches an exception and does nothing with it.",
        reason="The code goes on as if the step had worked, and nobody learns that it failed or why.",
        advice="Handle it, log it or let it through. If dropping it is right, say why in a comment.",
        confidence=0.6,
        cwe=390,
        check=check_swallowed,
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
