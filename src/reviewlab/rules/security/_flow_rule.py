"""Makes a rule that reports one kind of taint flow. The analysis is imported only for a change that may need it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from reviewlab.analysis.compare.change_index import ChangeIndex
from reviewlab.analysis.languages.registry import suffixes_like
from reviewlab.analysis.symbols.layout import join, list_ancestors
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.templates.suffixes import is_template
from reviewlab.core.finding import Evidence, Fix
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import new_view
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileContext, Hit, ProjectContext, ProjectRule, quote
from reviewlab.rules.security._shared import join_changed_code, list_last_names, mentions

if TYPE_CHECKING:
    from reviewlab.analysis.taint.flow import Flow
    from reviewlab.rules.security._introduced import NewFlow

_DEPENDENCIES = Pattern(
    r'(?m)^\s*"?dependencies"? ?[=:] ?[\[{]\s*"|<dependencies>|^dependencies \{|poetry\.dependencies'
)
_MAX_LINES = 10  # of a finding
_LONGEST_WRITTEN_LINE = 1000

FLOW_EXEMPTIONS: list[Exemption["Flow"]] = [
    Exemption(
        "tested-first",
        "the input first passes a test whose meaning is not known",
        lambda flow: flow.presumption and flow.presumption.role == "check",
        new_view('name = request.args["name"]', "if units.permit(name):", "    os.system(name)", imports="import os"),
    ),
    Exemption(
        "several-unknown-steps",
        "more than one step of the flow is not known",
        lambda flow: flow.doubts > 1 and not flow.presumption,
        new_view('os.system(Job(request.args["name"]).command)', imports="import os"),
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


class _Candidate(NamedTuple):
    """A hit that one file's analysis gave. Another's may give the same, or reach the same `sink`."""

    hit: Hit
    strength: int
    sink: tuple[str, int]
    is_on_an_added_line: bool


def reads_requests(context: FileContext) -> bool:
    own = list_last_names(context.policy.flow.sources)
    return mentions(context, (*context.new.document.language.taint.request_signs, *own))


def find_request_flows(context: FileContext) -> list["NewFlow"]:
    """The new flows of input that start in this file, or that a changed function lets through for other files."""
    is_source, may_serve = context.shared(reads_requests), _may_serve_requests(context)
    if not (is_source or may_serve):
        return []
    from reviewlab.rules.security._introduced import find_outside_flows, find_own_flows

    return [
        *(find_own_flows(context, "request", bool) if is_source else ()),
        *(find_outside_flows(context) if may_serve else ()),
    ]


def add_argument_flows(sign: Pattern) -> Callable[[FileContext], list["NewFlow"]]:
    """Finds the flows from a function's arguments too, where its code holds the sign of a call that is never safe."""

    def is_wanted(code: str) -> bool:
        return sign.search(code) is not None

    def find(context: FileContext) -> list["NewFlow"]:
        flows = list(context.shared(find_request_flows))
        if is_wanted(context.shared(join_changed_code)):
            from reviewlab.rules.security._introduced import NewFlow, find_own_flows

            for flow, run in find_own_flows(context, "argument", is_wanted):
                if (
                    flow.taint.origin == "argument"
                    and flow.is_certain
                    and (flow.kind == "xml" or is_wanted(flow.node.text))
                ):
                    taint = flow.taint._replace(uncertainty="no caller is known to give it outside input")
                    flows.append(NewFlow(flow._replace(taint=taint), run))
        return flows

    return find


def _may_serve_requests(context: FileContext) -> bool:
    """Whether a function was edited, in a project that takes requests."""
    if not (context.file.whole and any(pair.before and pair.after and pair.after.name for pair in context.pairs)):
        return False
    if context.shared(reads_requests) or context.policy.flow.sources:
        return True
    support, layout = context.new.document.language.taint, context.sources.symbols("new").layout
    # A search reads the whole project, so the manifests decide where they list what it depends on.
    paths = (join(folder, name) for folder in list_ancestors(context.path) for name in support.manifests)
    manifests = [text.lower() for path in paths if (text := layout.read(path)) and _lists_dependencies(path, text)]
    if manifests:
        return any(word in text for text in manifests for word in support.server_words)
    return layout.search_any(support.server_words, suffixes_like(context.path)) != []


def _lists_dependencies(path: str, text: str) -> bool:
    return path.endswith(".txt") or _DEPENDENCIES.search(text) is not None


def make_flow_rule(
    *,
    sink: str,
    title: str,
    consequence: str,
    fix: Callable[[n.Node], str | None] | None = None,
    find_flows: Callable[[FileContext], list["NewFlow"]] = find_request_flows,
    exemptions: list[Exemption["Flow"]] = FLOW_EXEMPTIONS,
    **fields: Any,
) -> ProjectRule[_Candidate]:
    """A rule that reports the new flows into one kind of `sink`. `title` may hold `{source}` and `{sink}`."""

    def describe(found: "NewFlow", changes: ChangeIndex) -> _Candidate:
        from reviewlab.rules.security._introduced import identify

        flow, steps = found.flow, _cite_steps(found)
        place, node = _choose_place(found, changes)
        assert place.path and place.start_line and place.end_line
        scope = found.run.find_file(node).document.definition_at(node.line) if node else None
        caveat = f" This is not certain: {flow.taint.uncertainty}." if flow.taint.uncertainty else ""
        replacement = fix(node) if fix and node and node is flow.node and node.line == node.end_line else None
        line = found.run.find_file(flow.node).document.lines[flow.node.line - 1].removesuffix("\r")
        hit = Hit(
            place.path,
            "new",
            place.start_line,
            place.end_line,
            title.format(source=_quote_source(flow.taint.source), sink=_quote_sink(flow)),
            identity=f"{scope.name if scope else ''} {identify(flow)}",
            quote=place.text,
            consequence=consequence + caveat,
            severity=None if flow.is_certain else "minor",
            evidence=steps,
            fix=Fix(node.line, node.line, line, line.replace(node.text, replacement, 1))
            if node and replacement
            else None,
            exemption=find_exemption(exemptions, flow),
        )
        return _Candidate(
            hit, flow.strength, (steps[-1].path or "", steps[-1].start_line or 0), _is_added(place, changes)
        )

    def collect(context: FileContext) -> Iterator[_Candidate]:
        for found in context.shared(find_flows):
            is_minified = len(context.new.lines[found.flow.site.line - 1]) > _LONGEST_WRITTEN_LINE
            if found.flow.kind == sink and (found.flow.is_certain or not is_minified):
                yield describe(found, context.change_index)

    def check(candidates: list[_Candidate], context: ProjectContext) -> Iterator[Hit]:
        in_templates = _follow_into_templates(context) if sink == "html" else ()
        return _merge([*candidates, *(describe(found, context.change_index) for found in in_templates)])

    return ProjectRule(category="vulnerability", collect=collect, check=check, exemptions=exemptions, **fields)


def _follow_into_templates(context: ProjectContext) -> Iterator["NewFlow"]:
    """The flows from untouched views into the templates in which the change unescapes something."""
    hits = context.file_hits.get("unescaped-output", ())
    for path in sorted({hit.path for hit in hits if is_template(hit.path)}):
        if context.change.by_path[path].before:
            from reviewlab.rules.security._introduced import find_template_flows

            yield from find_template_flows(context.sources, path, context.policies.at(path).flow)


def _merge(candidates: list[_Candidate]) -> Iterator[Hit]:
    """One hit for each place. One on an untouched line is left out if another leads to the same sink."""
    places, sinks = set(), set()
    for one in sorted(candidates, key=lambda one: (-one.strength, not one.is_on_an_added_line, len(one.hit.evidence))):
        place = (one.hit.path, one.hit.line)
        if place not in places and (one.is_on_an_added_line or one.sink not in sinks):
            yield one.hit
        places.add(place)
        sinks.add(one.sink)


def _choose_place(found: "NewFlow", changes: ChangeIndex) -> tuple[Evidence, n.Node | None]:
    """The fault, if the change wrote it or it is in the analysed file; or else where the flow leaves that file."""
    flow, run = found
    if flow.output and run.file.path.startswith(flow.output.path):  # a component's own template
        return Evidence("", *flow.output), None
    if flow.output and flow.output.path in changes.added.texts:
        place = Evidence("", *flow.output)
        if _is_added(place, changes) or run.file.path not in changes.added.texts:
            return place, None
    fault = _span(found, flow.fault, flow.argument)
    if run.find_file(flow.fault) is run.file or _is_added(fault, changes):
        return fault, flow.fault
    return _span(found, flow.site, None), flow.site


def _span(found: "NewFlow", node: n.Node, argument: n.Node | None) -> Evidence:
    """A node's lines. Of a long one, those from the call's name to its dangerous argument."""
    file, start, end = found.run.find_file(node), node.line, node.end_line
    if end - start >= _MAX_LINES:
        if isinstance(node, n.Call) and node.callee.end_line - start >= _MAX_LINES // 2:
            start = node.callee.end_line
        end = min(max(argument.end_line if argument else start, start), start + _MAX_LINES - 1)
    text = node.text if (start, end) == (node.line, node.end_line) else "\n".join(file.document.lines[start - 1 : end])
    return Evidence("", file.path, start, end, text)


def _is_added(place: Evidence, changes: ChangeIndex) -> bool:
    added = changes.added.texts.get(place.path or "", "")
    return any(len(line := text.strip()) > 3 and line in added for text in place.text.split("\n"))


def _quote_source(node: n.Node) -> str:
    if isinstance(node.parent, n.Attribute) and not isinstance(node.parent.parent, n.Call):
        node = node.parent
    return quote(
        node.name
        if isinstance(node, n.Parameter)
        else node.callee
        if "\n" in node.text and isinstance(node, n.Call)
        else node
    )


def _quote_sink(flow: "Flow") -> str:
    node = flow.node
    if isinstance(node, n.Call) and not flow.output:
        return quote(n.dotted(node.callee) or node.name)
    return quote(node.target if isinstance(node, n.Assign) else flow.sink)


def _cite_steps(found: "NewFlow") -> tuple[Evidence, ...]:
    """Evidence for each line from the source to the sink."""
    flow, run = found

    def cite(node: n.Node, note: str) -> Evidence:
        file = run.find_file(node)
        return Evidence(note, file.path, node.line, node.line, file.document.lines[node.line - 1].strip())

    steps = [cite(node, note) for node, note in flow.taint.steps]
    if flow.output:
        steps += [cite(flow.node, "The template is rendered"), Evidence("It is written unescaped", *flow.output)]
    else:
        steps.append(cite(flow.node, f"It reaches {_quote_sink(flow)}"))
    kept = steps[:1]
    for step in steps[1:-1]:
        if all((step.path, step.start_line) != (other.path, other.start_line) for other in (kept[-1], steps[-1])):
            kept.append(step)
    return tuple(replace(step, kind="flow") for step in (*kept, steps[-1]))
