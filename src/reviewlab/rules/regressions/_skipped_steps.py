"""Reports a call that a value no longer goes through, such as an escape or a copy, unless other code now does it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

from reviewlab.analysis.compare.delegation import (
    Site,
    in_new,
    in_old,
    is_passed_to,
    list_arguments,
    list_new_tests,
    list_origins,
    list_uses,
)
from reviewlab.analysis.compare.removals import SkippedStep, find_skipped_step, list_inputs
from reviewlab.analysis.compare.revision import list_revisions
from reviewlab.analysis.languages.library import library_of
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.language import Language
from reviewlab.analysis.syntax.queries import find_statement, is_overwritten, is_spread
from reviewlab.core.patterns import Pattern
from reviewlab.core.text import split_words
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.regressions._fixes import restore, rewrite
from reviewlab.rules.rule import FileContext, Hit, describe, quote, quote_start

# By the words in the call's name. The first match decides, and a step can only be made up for by one of its own kind.
_KINDS = {
    "escape": Pattern(
        r"\b(escape\w*|quote( plus)?|saniti[sz]e\w*|secure filename|encode (uri|for)\b.*|urlencode|safe join)\b"
    ),
    "copy": Pattern(
        r"\b(copy|deepcopy|cloned?|unmodifiable)\b|^((array|linked) list|(linked )?hash (map|set)|dict|list|set|tuple)$"
    ),
    "encoding": Pattern(r"\b((?<!\d )(en|de)coder?|(to|as|ensure|force) (bytes|str|text))\b"),
    "case": Pattern(r"^(to )?(lower|upper)( case)?$|^casefold$"),
    "space": Pattern(r"^([lr]?strip|trim( space)?)$"),
    "range": Pattern(r"^(abs|min|max|clip|clamp)$"),
    "form": Pattern(r"^(abspath|realpath|normpath|expanduser)$|\bnormali[sz]e\b"),
    "type": Pattern(r"^(astype|int|float|str)$"),
    "presence": Pattern(r"^(check not|require non) null$"),
}
_BUILT_IN_TYPES = ("dict", "list", "set", "tuple", "int", "float", "str")  # as methods, these mean other things
CONVERSIONS = tuple(kind for kind in _KINDS if kind not in ("escape", "copy"))


def classify(node: n.Node, language: Language) -> str:
    """The kind of step that an expression is, if any."""
    if not isinstance(node, n.Call):
        return "copy" if _list_operands(node) else ""
    if node.receiver and node.name in _BUILT_IN_TYPES:
        return ""
    name = f".{node.name}" if node.receiver else node.name
    own = (kind for kind, pattern in library_of(language).steps.items() if pattern.fullmatch(name))
    return next(own, "") or _classify_name(node.name)


def kind_of(step: SkippedStep) -> str:
    return classify(step.old, step.language)


@lru_cache(maxsize=4096)
def _classify_name(name: str) -> str:
    words = " ".join(split_words(name))
    return next((kind for kind, pattern in _KINDS.items() if pattern.search(words)), "")


def _list_operands(node: n.Node) -> list[n.Node]:
    """What a call works on, or what `[...x]`, `{**x}` or `x[:]` copies."""
    if isinstance(node, n.Collection) and len(node.items) == 1:
        only = node.items[0]
        return [only.operand] if is_spread(only) else []
    if isinstance(node, n.Index) and node.index.text == ":":
        return [node.owner]
    return list(list_inputs(node)) if isinstance(node, n.Call) else []


def find_skipped(context: FileContext, kinds: Sequence[str]) -> Iterator[SkippedStep]:
    for revision in list_revisions(context):
        for old in revision.lost(n.Node):
            if classify(old, context.old.document.language) in kinds and (
                step := find_skipped_step(revision, old, _list_operands(old))
            ):
                yield step


def report(step: SkippedStep, consequence: str, exemptions: Sequence[Exemption[SkippedStep]]) -> Hit:
    """`consequence` may hold `{value}`, and `{user}` for the code that receives it."""
    revision, old = step.revision, step.old
    value, user = quote(step.value), quote_start(step.new.parent or step.new)
    name = quote(old.name if isinstance(old, n.Call) else old)
    return Hit.at(
        revision.comparison.old,
        old,
        f"In {describe(revision)}, {value} no longer goes through {name}",
        consequence=consequence.format(value=value, user=user),
        fix=restore(revision, find_statement(old)) if step.was_a_statement else rewrite(revision, old, step.new),
        exemption=find_exemption(exemptions, step),
    )


def trace(step: SkippedStep, site: Site) -> list[Site]:
    """A value's origins. The search stops at a step like the lost one, and goes past steps of other kinds."""
    return list_origins(site, partial(_look_into, step))


def _look_into(step: SkippedStep, call: n.Call) -> n.Node | None:
    if not (kind := classify(call, step.language)):
        return call
    takes_receiver = call.receiver and (not call.args or isinstance(call.args[0], n.Literal))
    return None if kind == kind_of(step) else call.receiver if takes_receiver else next(list_inputs(call), None)


def _is_done_upstream(step: SkippedStep) -> bool:
    origins = []
    for origin in trace(step, in_new(step.revision, step.new)):
        node = origin.node
        is_own = isinstance(node, n.Parameter) and node.parent is step.revision.after
        arguments = list_arguments(step.revision, node) if is_own and isinstance(node, n.Parameter) else []
        origins += [source.node for argument in arguments for source in trace(step, argument)] or [node]
    kind = kind_of(step)
    # A step that the change wrote counts even on one branch, where a test may show that the others need none.
    is_moved_up = any(classify(origin, step.language) == kind and step.revision.is_gained(origin) for origin in origins)
    return is_moved_up or all(
        classify(origin, step.language) == kind or _is_made_ready(origin, kind) for origin in origins
    )


def _is_made_ready(node: n.Node, kind: str) -> bool:
    is_fresh = isinstance(node, n.Collection | n.Loop) or (isinstance(node, n.Call) and node.is_new)
    return isinstance(node, n.Literal) or (is_fresh and kind == "copy")


def list_uses_past_steps(site: Site, kind: str) -> list[Site]:
    """Where a value is read, once it has gone through any steps of other kinds."""
    while (
        kind != "copy"
        and (outer := site.node.parent)
        and classify(outer, site.file.document.language) not in ("", kind)
    ):
        site = site._replace(node=outer)
    return list_uses(site)


def list_bare_uses(step: SkippedStep) -> list[Site]:
    """Everywhere that the new function reads the value without the step."""
    site = in_new(step.revision, step.new)
    if not step.was_a_statement:
        return list_uses_past_steps(site, kind_of(step))
    reads = [node for node in step.revision.new_by_key[step.new.key] if node.offset >= step.new.offset]
    if (flow := site.flow) and (definitions := set(flow.definitions_of(step.new))):
        reads = [read for read in reads if not definitions.isdisjoint(flow.definitions_of(read))]
    return [site._replace(node=read) for read in reads if not is_overwritten(read)]


def _is_done_downstream(step: SkippedStep) -> bool:
    def is_stepped(node: n.Node) -> bool:
        users = (outer for outer in node.ancestors() if classify(outer, step.language) == kind_of(step))
        return any(node in _list_operands(user) for user in users)

    return all(is_stepped(use.node) or is_passed_to(use, is_stepped) for use in list_bare_uses(step))


def _is_made_anew(step: SkippedStep) -> bool:
    sides = in_old(step.revision, step.value), in_new(step.revision, step.new)
    before, after = ([origin.node for origin in trace(step, site)] for site in sides)
    return any(not any(_is_same_origin(old, new) for new in after) for old in before if not isinstance(old, n.Literal))


def _is_same_origin(old: n.Node, new: n.Node) -> bool:
    if isinstance(old, n.Parameter) and isinstance(new, n.Parameter):
        return old.name == new.name and (old.type == new.type or not (old.type and new.type))
    return old.key == new.key


def _is_wrapped_anew(step: SkippedStep) -> bool:
    def list_outer_calls(node: n.Node) -> list[n.Call]:
        statement = find_statement(node)
        return [outer for outer in node.ancestors() if isinstance(outer, n.Call) and outer in statement.walk()]

    known = {call.name for call in list_outer_calls(step.old)}
    added = (call for call in list_outer_calls(step.new) if call.name not in known)
    return not step.was_a_statement and any(classify(call, step.language) in ("", kind_of(step)) for call in added)


def _is_validated(step: SkippedStep) -> bool:
    tests = list_new_tests(step.revision, step.new, [n.dotted(step.new)])
    # That a value is there, or not empty, says nothing of its form.
    looks_at_form = (test for test in tests if isinstance(test, n.Call | n.Operation))
    return any(kind_of(step) == "presence" or not any(map(n.is_null, test.children)) for test in looks_at_form)


EXEMPTIONS = (
    Exemption(
        "done-upstream",
        "the value already has that form when it gets here",
        _is_done_upstream,
        Example({"names.py": """
             def greet(name):
            -    return GREETINGS[name.strip()]
            +    return GREETINGS[name]
             def welcome(form):
            -    return greet(form["name"])
            +    return greet(form["name"].strip())
        """}),
    ),
    Exemption(
        "done-downstream",
        "the code that receives the value now takes that step",
        _is_done_downstream,
        Example({"page.py": """
             from tags import bold
             def heading(title):
            -    return bold(html.escape(title))
            +    return bold(title)
        """, "tags.py": """
             def bold(text):
            -    return f"<b>{text}</b>"
            +    return f"<b>{html.escape(text)}</b>"
        """}),
    ),
    Exemption(
        "made-anew",
        "the value now comes from somewhere else",
        _is_made_anew,
        Example({"status.py": """
             def is_done(job):
            -    state = job.read_line()
            -    return state.lower() == "done"
            +    state = job.state.name
            +    return state == "done"
        """}),
    ),
    Exemption(
        "wrapped-anew",
        "the result now goes through another call",
        _is_wrapped_anew,
        Example({"page.py": """
             def heading(title):
            -    return "<h1>" + html.escape(title) + "</h1>"
            +    return bleach.clean("<h1>" + title + "</h1>")
        """}),
    ),
    Exemption(
        "validated",
        "a new test of the value's form comes first",
        _is_validated,
        Example({"page.py": """
             def heading(title):
            -    return "<h1>" + html.escape(title) + "</h1>"
            +    if not title.isalnum():
            +        raise ValueError(title)
            +    return "<h1>" + title + "</h1>"
        """}),
    ),
)  # fmt: skip
