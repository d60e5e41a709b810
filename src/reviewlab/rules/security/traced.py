"""What the rules that rest on data flow share. The analysis is imported only for a file that could need it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.finding import Evidence, Fix
from reviewlab.rules.file_context import FileContext, FileVersion
from reviewlab.rules.rule import Hit, code

if TYPE_CHECKING:
    from reviewlab.analysis.taint.frame import Flow

LANGUAGES = ("Python", "Java")

# A file with none of these has no builtin source.
REQUEST_SIGNS = (
    "from flask", "import flask", "from quart", "import quart", "from django", "import django", "rest_framework",
    "from fastapi", "import fastapi", "from starlette", "HttpRequest",
    "request.args", "request.form", "request.GET", "request.POST", "request.COOKIES", "request.FILES",
    "request.query_params", "request.path_params", "request.get_json", "request.get_data", "request.getParameter",
    "ServletRequest", "WebRequest", "MultipartFile", "RequestParam", "PathVariable", "RequestHeader", "RequestBody",
    "RequestPart", "CookieValue", "ModelAttribute", "QueryParam", "PathParam", "FormParam", "HeaderParam",
    "CookieParam",
)  # fmt: skip


def mentions(edit: FileContext, signs: Sequence[str]) -> bool:
    text = edit.file.text("new")
    return any(sign in text for sign in signs)


def changed_code(edit: FileContext) -> str:
    """The changed functions as they are now, and the changed lines outside them."""
    return "\n".join([*(pair.after.text for pair in edit.pairs if pair.after), *edit.file.added.values()])


def last_parts(patterns: Sequence[str]) -> list[str]:
    return [last for pattern in patterns for last in pattern.rpartition(".")[2].split("|")]


def reads_requests(edit: FileContext) -> bool:
    return mentions(edit, (*REQUEST_SIGNS, *last_parts(edit.policy.flow.sources)))


@dataclass(frozen=True)
class FlowCheck:
    """Reports the new flows into one `kind` of sink. `title` has a place for the source and one for the sink."""

    kind: str
    title: str
    consequence: str
    fix: Callable[[n.Node, FileVersion], Fix | None] | None = None
    has_source: Callable[[FileContext], bool] = reads_requests

    def __call__(self, edit: FileContext) -> Iterator[Hit]:
        if not edit.shared(self.has_source):
            return
        from reviewlab.rules.security.introduced import identity, new_flows

        for flow in edit.shared(new_flows):
            if flow.kind == self.kind:
                yield self._hit(flow, edit.new, identity(flow))

    def _hit(self, flow: "Flow", version: FileVersion, identity: str) -> Hit:
        doubt = f" This is not certain: {flow.taint.doubt}." if flow.taint.doubt else ""
        return version.hit(
            flow.node,
            self.title.format(source=_source_name(flow.taint.source), sink=_sink_name(flow.node)),
            identity=identity,
            consequence=self.consequence + doubt,
            severity=None if flow.is_certain else "minor",
            evidence=_path(flow, version),
            fix=self.fix(flow.node, version) if self.fix else None,
        )


def _source_name(node: n.Node) -> str:
    return code(node.name if isinstance(node, n.Parameter) else node)


def _sink_name(node: n.Node) -> str:
    if isinstance(node, n.Call):
        return code(n.dotted(node.callee) or node.name)
    return code(node.target) if isinstance(node, n.Assign) else "`return`"


def _path(flow: "Flow", version: FileVersion) -> tuple[Evidence, ...]:
    """One step a line, from the source to the sink."""
    steps: list[Evidence] = []
    for node, note in flow.taint.steps:
        if not steps or node.line not in (steps[-1].start_line, flow.node.line):
            steps.append(version.evidence(node, note))
    return (*steps, version.evidence(flow.node, f"It reaches {_sink_name(flow.node)}"))
