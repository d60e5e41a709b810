"""The rule `handler-removed`."""

from collections.abc import Iterator
from dataclasses import replace

from reviewlab.analysis.compare.checks import list_caught_types
from reviewlab.analysis.compare.delegation import (
    Site,
    find_definition,
    in_new,
    in_old,
    list_callers,
    list_new_tests,
    list_wrappers,
)
from reviewlab.analysis.compare.handlers import Error, shows_a_failure
from reviewlab.analysis.compare.removals import Removal
from reviewlab.analysis.compare.revision import Revision, list_revisions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.analysis.syntax.queries import list_handlers_around
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.regressions._removal_exemptions import HANDED_OVER, NEWLY_TESTED
from reviewlab.rules.rule import WITH_CONTROL_FLOW, FileContext, FileRule, Hit, describe, quote, quote_start
from reviewlab.rules.stated_intent import PLAIN_INTENT


def check(context: FileContext) -> Iterator[Hit]:
    for revision in list_revisions(context):
        for call in revision.lost(n.Call):
            if call.name == "catch" and call.receiver and revision.is_reduced(call, call.receiver):
                title = f"{describe(revision)} no longer catches this promise's errors"
                removal = Removal(revision, call, revision.counterpart(call.receiver))
                yield Hit.at(context.old, call, title, exemption=find_exemption(_EXEMPTIONS, removal))
        for attempt in revision.lost(n.Try):
            yield from _find_lost_handlers(revision, attempt)


def _find_lost_handlers(revision: Revision, attempt: n.Try) -> Iterator[Hit]:
    # Whichever call or lookup went may be the one that could fail.
    if any(isinstance(node, n.Call | n.Index) and _is_gone(revision, node) for node in attempt.body.walk()):
        return
    kept = (statement for statement in attempt.body.statements if not revision.is_lost(statement))
    risky = revision.find_surviving(kept) or revision.find_surviving(attempt.body.statements)
    for handler in attempt.handlers if risky else ():
        removal = Removal(revision, handler, risky or handler)
        if revision.is_lost(handler) and not _only_reraises(handler) and (error := _find_lost_error(removal)):
            title = f"{describe(revision)} no longer catches {quote(error.name) if handler.types else 'errors'}"
            consequence = f"If {quote_start(removal.new)} fails in that way, the error now reaches the caller."
            hit = Hit.at(revision.comparison.old, handler, title, consequence=consequence)
            exemption = find_exemption(_EXEMPTIONS, removal)
            yield replace(hit, end_line=hit.line, identity=error.name + removal.new.key, exemption=exemption)


def _is_gone(revision: Revision, node: n.Node) -> bool:
    """Whether the function does this less often. What its handlers did does not count."""
    in_handlers = sum(bool(old.enclosing(n.Handler)) for old in revision.shared(_index_old)[node.key])
    return revision.new_keys[node.key] < max(revision.old_keys[node.key] - in_handlers, 1)


def _index_old(revision: Revision) -> dict[str, list[n.Node]]:
    return group_by(revision.old_nodes, lambda node: node.key)


def _only_reraises(handler: n.Handler) -> bool:
    """Whether it passed the error on, or declared it impossible."""
    match handler.body.statements:
        case [n.Jump(kind="raise", value=value)]:
            return value is None or n.dotted(value) == handler.name or n.last_name(value) == "AssertionError"
    return False


def _find_lost_error(removal: Removal) -> Error | None:
    """The first error that the old handler took and that no handler around the code names now."""
    kept = {name for handler in list_handlers_around(removal.new) for name in list_caught_types(handler)}
    errors = Error.list_caught(in_old(removal.revision, removal.old))
    return next((error for error in errors if error.name not in kept), None)


def _is_caught(removal: Removal, site: Site, handlers: list[n.Handler]) -> bool:
    error = _find_lost_error(removal)
    return any(not error or error.may_be_caught_by(Site(site.file, handler)) for handler in handlers)


def _is_caught_here(removal: Removal) -> bool:
    revision, handlers = removal.revision, list_handlers_around(removal.new)
    # Another type in its place is a choice, and often a better one.
    known = {name for handler in revision.had(n.Handler) for name in list_caught_types(handler)}
    is_replaced = any(not known.issuperset(list_caught_types(handler)) for handler in handlers)
    is_chained = any(n.last_name(outer) == "catch" for outer in removal.new.ancestors())
    return is_replaced or is_chained or _is_caught(removal, in_new(revision, removal.new), handlers)


def _is_caught_by_wrapper(removal: Removal) -> bool:
    for wrapper in list_wrappers(removal.revision, removal.new):
        if definition := find_definition(wrapper):
            if _is_caught(removal, definition, list(definition.node.find(n.Handler))):
                return True
        elif isinstance(wrapper.node, n.Call):
            error = _find_lost_error(removal)
            is_named = error and any(n.last_name(node) == error.name for node in wrapper.node.walk())
            if is_named or wrapper.node in removal.new.ancestors():
                return True
    return False


def _is_caught_by_callers(removal: Removal) -> bool:
    calls = list_callers(removal.revision)
    return bool(calls) and all(_is_caught(removal, call, list_handlers_around(call.node)) for call in calls)


def _is_tested_first(removal: Removal) -> bool:
    from reviewlab.analysis.cfg.paths import list_paths

    return bool(list_new_tests(removal.revision, removal.new, list_paths(removal.new)))


def _fails_at_once(removal: Removal) -> bool:
    error = _find_lost_error(removal)
    return bool(error and error.is_found_before_running)


def _cannot_fail(removal: Removal) -> bool:
    error, attempt = _find_lost_error(removal), removal.old.parent
    if not (error and error.is_broad and isinstance(attempt, n.Try)):
        return False
    return not shows_a_failure(in_old(removal.revision, attempt.body))


_EXEMPTIONS: tuple[Exemption[Removal], ...] = (
    Exemption(
        "caught-here",
        "another handler around the code takes its place",
        _is_caught_here,
        Example({"Ports.java": """
             class Ports {
                 int parse(String text) {
                     try { return Integer.parseInt(text); }
            -        catch (NumberFormatException e) { return 80; }
                     catch (IllegalArgumentException e) { return 80; }
                 }
             }
        """}),
    ),
    Exemption(
        "caught-by-wrapper",
        "the code now runs inside a decorator, manager or call that may catch the error",
        _is_caught_by_wrapper,
        Example({"files.py": """
             def forget(path):
            -    try:
            +    with suppress(FileNotFoundError):
                     os.remove(path)
            -    except FileNotFoundError:
            -        pass
        """}),
    ),
    Exemption(
        "caught-by-callers",
        "its callers in the changed files catch the error",
        _is_caught_by_callers,
        Example({"port.py": """
             def parse(text):
            -    try:
            -        return int(text)
            -    except ValueError:
            -        return 80
            +    return int(text)
             def serve(text):
                 try:
                     listen(parse(text))
                 except ValueError:
                     usage()
        """}),
    ),
    Exemption(
        "tested-first",
        "a new test of what the code reads comes first",
        _is_tested_first,
        Example({"stock.py": """
             def count(stock, item):
            -    try:
            +    if item in stock:
                     return stock[item]
            -    except KeyError:
            -        return 0
            +    return 0
        """}),
    ),
    Exemption(
        "fails-at-once",
        "the compiler or the first import would show the error",
        _fails_at_once,
        Example({"Notes.java": """
             class Notes {
            -    String read(Path path) {
            -        try { return Files.readString(path); } catch (IOException e) { return ""; }
            +    String read(Path path) throws IOException {
            +        return Files.readString(path);
                 }
             }
        """}),
    ),
    Exemption(
        "no-sign-of-failure",
        "the handler named no error, and the code shows no way to raise one",
        _cannot_fail,
        Example({"label.js": """
             function label(user) {
            -  try { return user.name.trim(); } catch { return ""; }
            +  return user.name.trim();
             }
        """}),
    ),
    HANDED_OVER,
    NEWLY_TESTED,
)  # fmt: skip


RULE = FileRule(
    name="handler-removed",
    summary="An exception handler was removed or narrowed, and the code that can raise is still there.",
    reason="An error that used to be dealt with here now reaches the caller.",
    advice="Put the handler back, unless the error can no longer occur or a caller deals with it.",
    cwe=248,
    exemptions=(*_EXEMPTIONS, *PLAIN_INTENT),
    languages=WITH_CONTROL_FLOW,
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
        Example({"port.py": """
            +@cache
             def port(text, verbose):
            -    try:
            -        return int(text)
            -    except ValueError:  <- minor
            -        return 80
            +    if verbose:
            +        announce()
            +    return int(text)
             def load(path):
            +    try:
            +        path = Path(path)
            +    except ValueError:
            +        return None
                 return path
        """}),
    ],
    near_misses=[
        Example({"bar.js": """
             function paint(colour) {
            -  return bar.paintAsync(colour);
            +  bar.paint(colour);
             }
             function start() {
            -  paint("red").catch(report);
            +  paint("red");
             }
        """}),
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
