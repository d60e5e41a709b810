"""The rule `exception-swallowed`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from reviewlab.analysis.compare.checks import list_caught_types
from reviewlab.analysis.compare.comparison import FileComparison, ParsedFile
from reviewlab.analysis.compare.delegation import Site
from reviewlab.analysis.compare.revision import list_revisions
from reviewlab.analysis.languages.exceptions import Exceptions, exceptions_of
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import (
    has_raise,
    is_in_finally,
    list_handlers_around,
    list_returned,
    list_statements_after,
)
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example, new_file, new_method
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import WITH_CONTROL_FLOW, FileContext, FileRule, Hit, quote
from reviewlab.rules.stated_intent import ANNOUNCED, PURPOSE

_UNUSED = Pattern(r"(?i)_|ignore|expected|unused")
_EXPLANATION = Pattern(r"(#|//|/\*)(?!\s*(TODO|FIXME|noqa|pragma|reviewlab))\s*\w+\W+\w+")
_ENDS = Pattern(
    r"(?i)_*a?(close|shutdown|clean|dispose|disconnect|unlink|rmtree|kill|terminate|cancel|stop|sleep|del_)"
)


class _Swallowed(NamedTuple):
    """An empty handler. `raised` says that, before the change, it raised an error."""

    context: FileContext
    version: ParsedFile
    attempt: n.Try
    handler: n.Handler
    raised: bool

    @property
    def facts(self) -> Exceptions:
        return exceptions_of(self.version.document.language)


def check(context: FileContext) -> Iterator[Hit]:
    return context.find_new(partial(_find_empty_handlers, context))


def _find_empty_handlers(context: FileContext, function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    for attempt in function.find(n.Try):
        for handler in filter(_does_nothing, attempt.handlers):
            identity = " ".join(list_caught_types(handler))
            raised = (attempt.body.key, identity) in context.shared(_list_raising)
            found = _Swallowed(context, version, attempt, handler, raised)
            is_broad = any(name in found.facts.broad_errors for name in list_caught_types(handler))
            if is_broad or not found.facts.asks_by_catching:
                what = quote(handler.types[0]) if handler.types else "Every error"
                hit = Hit.at(version, handler, f"{what} is caught and silently ignored", identity=identity)
                exemption = find_exemption(_EXEMPTIONS, found)
                yield replace(hit, severity="major" if found.raised else None, exemption=exemption)


def _does_nothing(handler: n.Handler) -> bool:
    return all(isinstance(statement, n.Literal) or statement.text == "..." for statement in handler.body.statements)


def _list_raising(comparison: FileComparison) -> set[tuple[str, str]]:
    """The guarded code and the types of each handler that raised an error and that the change altered."""
    return {
        (handler.parent.body.key, " ".join(list_caught_types(handler)))
        for revision in list_revisions(comparison)
        for handler in revision.lost(n.Handler)
        if isinstance(handler.parent, n.Try) and has_raise(handler)
    }


def _is_marked(found: _Swallowed) -> bool:
    name = found.handler.name
    return not found.raised and bool(_UNUSED.match(name) if name else found.facts.optional_binding)


def _only_cleans_up(found: _Swallowed) -> bool:
    attempt = found.attempt
    actions = [call.name for call in attempt.body.find(n.Call) if isinstance(call.parent, n.Block | n.Unary)]
    is_final = is_in_finally(attempt)
    function = attempt.enclosing(n.Function)
    ends_things = bool(actions) and all(map(_ENDS.match, actions))
    return not found.raised and bool(is_final or ends_things or (function and _ENDS.match(function.name)))


def _falls_back(found: _Swallowed) -> bool:
    """Whether the code only tries for a value, and has another answer ready."""
    attempt, body = found.attempt, found.attempt.body
    if found.raised:
        return False
    if list_returned(body):
        return any(list_statements_after(attempt))
    assigns = [assign for assign in body.find(n.Assign) if not assign.type]
    acts = any(isinstance(call.parent, n.Block) for call in body.find(n.Call))
    flow = Site(found.version.symbols, attempt).flow if assigns and not acts else None
    return bool(flow and any(flow.definitions_of(attempt, n.dotted(assign.target) or "?") for assign in assigns))


def _guards_new_code(found: _Swallowed) -> bool:
    # In Java, the custom is to mark an error that is ignored on purpose.
    if not (found.facts.asks_by_catching or found.facts.optional_binding):
        return False
    old = found.context.shared(_list_old_calls)
    are_old = [call.key in old for call in found.attempt.body.find(n.Call)]
    return not found.raised and sum(are_old) <= len(are_old) / 2


def _list_old_calls(comparison: FileComparison) -> set[str]:
    """The calls that stood in the changed functions with no empty handler around them."""
    calls = (call for pair in comparison.pairs if pair.before for call in pair.before.find(n.Call))
    return {call.key for call in calls if not any(map(_does_nothing, list_handlers_around(call)))}


def _wrap(statement: str, handler: str, before: str = "") -> Example:
    """A change that puts a Java statement into a `try`."""
    lines = [" class Jobs {", f"     void run(Socket socket) {{{before}", f"-        {statement}"]
    return Example({"Jobs.java": "\n".join([*lines, f"+        try {{ {statement} }} {handler}", "     }", " }"])})


_EXEMPTIONS: tuple[Exemption[_Swallowed], ...] = (
    Exemption(
        "explained",
        "a comment in the handler says why",
        lambda found: _EXPLANATION.search(found.handler.text),
        _wrap("usage.send();", "catch (IOException e) { /* usage figures are optional */ }"),
    ),
    Exemption(
        "marked-as-ignored",
        "the handler's variable is left out, or named as unused",
        _is_marked,
        _wrap("cache.fill();", "catch (IOException ignored) { }"),
    ),
    Exemption(
        "only-cleans-up",
        "the code only releases what is no longer needed",
        _only_cleans_up,
        _wrap("socket.close();", "catch (IOException e) { }"),
    ),
    Exemption(
        "falls-back",
        "the code tries for a value, and has another ready",
        _falls_back,
        _wrap("port = read(socket);", "catch (Exception e) { }", before=" int port = 80;"),
    ),
    Exemption(
        "optional-from-the-start",
        "most of the code came with its handler, so its author means it to be optional",
        _guards_new_code,
        new_file("usage.py", "try:", "    send_usage()", "except Exception:", "    pass"),
    ),
)  # fmt: skip


RULE = FileRule(
    name="exception-swallowed",
    summary="The change catches an exception, and does nothing with it.",
    reason="The code goes on as if the step had worked, and nobody learns that it failed or why.",
    advice="Handle it, log it or re-raise it. If ignoring it is right, say why in a comment.",
    confidence=0.6,
    cwe=390,
    exemptions=(*_EXEMPTIONS, ANNOUNCED, PURPOSE),
    languages=WITH_CONTROL_FLOW,
    check=check,
    bad=[
        new_method("void send()", "try { mail.send(); } catch (IOException e) { }  <- minor"),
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
