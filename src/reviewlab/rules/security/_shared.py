"""Helpers of the security rules. Taint analysis is imported only for a file that may need it."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.languages.registry import LANGUAGES as ALL_LANGUAGES
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.finding import Evidence, Fix
from reviewlab.core.patterns import Pattern
from reviewlab.rules.rule import FileContext, FileRule, Hit, cite, quote

if TYPE_CHECKING:
    from reviewlab.analysis.taint.frame import Flow, Invocation

LANGUAGES = tuple(language.name for language in ALL_LANGUAGES if language.taint)

# A file that contains none of these has no builtin taint source.
REQUEST_SIGNS = (
    "from flask", "import flask", "from quart", "import quart", "from django", "import django", "rest_framework",
    "from fastapi", "import fastapi", "from starlette", "HttpRequest",
    "request.args", "request.form", "request.GET", "request.POST", "request.COOKIES", "request.FILES",
    "request.query_params", "request.path_params", "request.get_json", "request.get_data", "request.getParameter",
    "ServletRequest", "WebRequest", "MultipartFile", "RequestParam", "PathVariable", "RequestHeader", "RequestBody",
    "RequestPart", "CookieValue", "ModelAttribute", "QueryParam", "PathParam", "FormParam", "HeaderParam",
    "CookieParam",
)  # fmt: skip
_SECURITY_SWITCH = Pattern(r"(?i)verif|valid|secure|cert|ssl|tls|trust|debug|dev|local|test")


def mentions(context: FileContext, signs: Sequence[str]) -> bool:
    text = context.file.text("new")
    return any(sign in text for sign in signs)


def join_changed_code(context: FileContext) -> str:
    """The changed functions as they are now, and the changed lines outside them."""
    return "\n".join([*(pair.after.text for pair in context.pairs if pair.after), *context.file.added.values()])


def list_last_names(patterns: Sequence[str]) -> list[str]:
    return [last for pattern in patterns for last in pattern.rpartition(".")[2].split("|")]


def reads_requests(context: FileContext) -> bool:
    return mentions(context, (*REQUEST_SIGNS, *list_last_names(context.policy.flow.sources)))


def is_opt_in(node: n.Node) -> bool:
    """Whether the node is under a condition about security, so that the program's user chooses it."""
    conditions = (outer.condition.text for outer in node.ancestors() if isinstance(outer, n.If | n.Conditional))
    return any(map(_SECURITY_SWITCH.search, conditions))


def is_literal(node: n.Node | None, value: bool | str) -> bool:
    return isinstance(node, n.Literal) and type(node.value) is type(value) and node.value == value


def list_algorithms(call: "Invocation", factories: tuple[str, ...]) -> list[str]:
    """The algorithm names that this call may pass, if it calls one of `factories`."""
    if not call.args or not any(name.endswith(factories) for name in call.names):
        return []
    return sorted(constant for constant in call.args[0].constants if isinstance(constant, str))


def make_taint_rule(
    *,
    sink: str,
    title: str,
    consequence: str,
    fix: Callable[[n.Node, ParsedFile], Fix | None] | None = None,
    has_source: Callable[[FileContext], bool] = reads_requests,
    **fields: Any,
) -> FileRule:
    """A rule that reports the new flows into one kind of `sink`. `title` may hold `{source}` and `{sink}`."""

    def check(context: FileContext) -> Iterator[Hit]:
        if not context.shared(has_source):
            return
        from reviewlab.rules.security._introduced import find_new_flows, identify

        for flow in context.shared(find_new_flows):
            if flow.kind == sink:
                caveat = f" This is not certain: {flow.taint.uncertainty}." if flow.taint.uncertainty else ""
                yield Hit.at(
                    context.new,
                    flow.node,
                    title.format(source=_quote_source(flow.taint.source), sink=_quote_sink(flow.node)),
                    identity=identify(flow),
                    consequence=consequence + caveat,
                    severity=None if flow.is_certain else "minor",
                    evidence=_cite_steps(flow, context.new),
                    fix=fix(flow.node, context.new) if fix else None,
                )

    return FileRule(category="vulnerability", languages=LANGUAGES, check=check, **fields)


def _quote_source(node: n.Node) -> str:
    return quote(node.name if isinstance(node, n.Parameter) else node)


def _quote_sink(node: n.Node) -> str:
    if isinstance(node, n.Call):
        return quote(n.dotted(node.callee) or node.name)
    return quote(node.target) if isinstance(node, n.Assign) else "`return`"


def _cite_steps(flow: "Flow", version: ParsedFile) -> tuple[Evidence, ...]:
    """Evidence for each line from the source to the sink."""
    steps: list[Evidence] = []
    for node, note in flow.taint.steps:
        if not steps or node.line not in (steps[-1].start_line, flow.node.line):
            steps.append(cite(version, node, note))
    return (*steps, cite(version, flow.node, f"It reaches {_quote_sink(flow.node)}"))
