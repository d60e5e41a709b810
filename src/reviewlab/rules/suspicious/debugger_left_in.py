"""The rule `debugger-left-in`."""

from collections.abc import Iterator

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import new_file
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileRule, Hit, quote

_BREAKPOINT = Pattern(r"breakpoint|(i?pdb|pudb)\.set_trace")
_ABOUT_DEBUGGING = Pattern(r"(?i)debug|pdb|break|trace")


def _find_breakpoints(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    stops: list[n.Node] = [other for other in function.find(n.Other) if other.grammar_type == "debugger_statement"]
    for call in function.find(n.Call):
        if isinstance(call.parent, n.Block) and not call.args and _BREAKPOINT.fullmatch(n.dotted(call.callee)):
            stops.append(call)
    for stop in stops:
        yield Hit.at(
            version, stop, f"{quote(stop)} stops the program here", exemption=find_exemption(_EXEMPTIONS, stop)
        )


def _is_asked_for(stop: n.Node) -> bool:
    return any(
        _ABOUT_DEBUGGING.search(outer.condition.text if isinstance(outer, n.If) else outer.name)
        for outer in stop.ancestors()
        if isinstance(outer, n.If | n.Function)
    )


_EXEMPTIONS: list[Exemption[n.Node]] = [
    Exemption(
        "debugging-feature",
        "it runs under an option, or in a function, that is there for debugging",
        _is_asked_for,
        new_file("job.py", "def run(options):", "    if options.debug:", "        breakpoint()"),
    )
]

RULE = FileRule(
    name="debugger-left-in",
    summary="A breakpoint was left in the code.",
    reason="The program waits for a debugger's input, or fails where there is no terminal.",
    advice="Delete it.",
    confidence=0.95,
    cwe=489,
    languages=("Python", "JavaScript", "TypeScript"),
    exemptions=_EXEMPTIONS,
    check=lambda context: context.find_new(_find_breakpoints),
    bad=[
        new_file("job.py", "def run():", "    import pdb; pdb.set_trace()  <- minor"),
        new_file("job.js", "debugger  <- minor"),
    ],
    near_misses=[new_file("job.py", "def run(layout):", "    layout.breakpoint()")],
)
