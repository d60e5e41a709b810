"""Helpers of the security rules. Taint analysis is imported only for a file that may need it."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.languages.registry import LANGUAGES as ALL_LANGUAGES
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.finding import Evidence, Fix
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import new_file, new_view
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileContext, FileRule, Hit, quote

if TYPE_CHECKING:
    from reviewlab.analysis.taint.frame import Flow, Invocation, TaintRun

LANGUAGES = tuple(language.name for language in ALL_LANGUAGES if language.taint)

_SECURITY_SWITCH = Pattern(r"(?i)verif|valid|secure|cert|ssl|tls|trust|debug|dev|local|test")

FLOW_EXEMPTIONS: list[Exemption["Flow"]] = [
    Exemption(
        "sanitiser-not-read",
        "the input passes a function that is named as a sanitiser for this sink, though its code could not be followed",
        lambda flow: flow.presumption and flow.presumption.role == "sanitiser",
        new_view('return "<b>" + markup.escape_html(request.args["name"])'),
    ),
    Exemption(
        "result-of-a-lookup",
        "the input goes to a method that is named as a lookup, and only its result reaches the sink",
        lambda flow: flow.presumption and flow.presumption.role == "lookup",
        new_view('os.system(jobs.load(request.args["name"]).command)', imports="import os"),
    ),
    Exemption(
        "may-not-be-text",
        "the input passes unknown code, whose result is more likely a query object or a response than text",
        lambda flow: flow.may_be_an_object,
        new_view('return summarise(request.args["name"])'),
    ),
]
CHOSEN_BY_THE_USER: Exemption[n.Node] = Exemption(
    "chosen-by-the-user",
    "it stands under a condition about security or debugging, so whoever runs the program chooses it",
    lambda node: any(
        _SECURITY_SWITCH.search(outer.condition.text)
        for outer in node.ancestors()
        if isinstance(outer, n.If | n.Conditional)
    ),
    new_file(
        "billing.py",
        "def configure(context, insecure):",
        "    if insecure:",
        "        context.verify_mode = ssl.CERT_NONE",
    ),
)


def mentions(context: FileContext, signs: Sequence[str]) -> bool:
    text = context.file.text("new")
    return any(sign in text for sign in signs)


def join_changed_code(context: FileContext) -> str:
    """The changed functions as they are now, and the changed lines outside them."""
    return "\n".join([*(pair.after.text for pair in context.pairs if pair.after), *context.file.added.values()])


def list_last_names(patterns: Sequence[str]) -> list[str]:
    return [last for pattern in patterns for last in pattern.rpartition(".")[2].split("|")]


def list_request_signs(version: ParsedFile) -> tuple[str, ...]:
    support = version.document.language.taint
    return support.request_signs if support else ()


def reads_requests(context: FileContext) -> bool:
    return mentions(context, (*list_request_signs(context.new), *list_last_names(context.policy.flow.sources)))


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
        from reviewlab.rules.security._introduced import find_new_flows, identify, trace

        for flow in context.shared(find_new_flows):
            if flow.kind == sink:
                caveat = f" This is not certain: {flow.taint.uncertainty}." if flow.taint.uncertainty else ""
                yield Hit.at(
                    context.new,
                    flow.site,
                    title.format(source=_quote_source(flow.taint.source), sink=_quote_sink(flow.node)),
                    identity=identify(flow),
                    consequence=consequence + caveat,
                    severity=None if flow.is_certain else "minor",
                    evidence=_cite_steps(flow, trace(context, "new"), context.path),
                    fix=fix(flow.node, context.new) if fix and flow.site is flow.node else None,
                    exemption=find_exemption(FLOW_EXEMPTIONS, flow),
                )

    return FileRule(category="vulnerability", languages=LANGUAGES, check=check, exemptions=FLOW_EXEMPTIONS, **fields)


def _quote_source(node: n.Node) -> str:
    return quote(node.name if isinstance(node, n.Parameter) else node)


def _quote_sink(node: n.Node) -> str:
    if isinstance(node, n.Call):
        return quote(n.dotted(node.callee) or node.name)
    return quote(node.target) if isinstance(node, n.Assign) else "`return`"


def _cite_steps(flow: "Flow", run: "TaintRun", path: str) -> tuple[Evidence, ...]:
    """Evidence for each line from the source to the sink. `path` is the analysed file's."""

    def cite(node: n.Node, note: str) -> Evidence:
        file = run.find_file(node)
        text = file.document.lines[node.line - 1].strip()
        return Evidence(note, path if file is run.file else file.path, node.line, node.line, text)

    sink = cite(flow.node, f"It reaches {_quote_sink(flow.node)}")
    steps: list[Evidence] = []
    for step in (cite(node, note) for node, note in flow.taint.steps):
        if not steps or all(
            (step.path, step.start_line) != (other.path, other.start_line) for other in (steps[-1], sink)
        ):
            steps.append(step)
    return (*steps, sink)
