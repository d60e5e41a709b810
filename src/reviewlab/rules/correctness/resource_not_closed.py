"""The rule `resource-not-closed`."""

from collections.abc import Iterator

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example
from reviewlab.rules.rule import FileRule, Hit, quote

_RESOURCES = Pattern(
    r"(File(In|Out)putStream|FileReader|FileWriter|RandomAccessFile|(Server)?Socket|(Zip|Jar)File"
    r"|getConnection|new(In|Out)putStream|newBuffered(Reader|Writer)|openStream)$"
)


def _find_unclosed(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    names = group_by(function.find(n.Name), lambda name: name.id)
    for assign in function.find(n.Assign):
        is_local = assign.type and function.name and isinstance(assign.parent, n.Block)
        if is_local and isinstance(assign.value, n.Call) and _opens(assign.value, assign.type):
            name = n.dotted(assign.target)
            uses = [use for use in names.get(name, ()) if use is not assign.target]
            # Whatever is passed on, returned or stored may be closed by its new owner.
            if all(isinstance(use.parent, n.Attribute) and use.parent.name != "close" for use in uses):
                yield Hit.at(version, assign.value, f"{quote(name)} is opened and never closed")


def _opens(call: n.Call, type_: str = "") -> bool:
    if _RESOURCES.match(call.name):
        return call.name != "getConnection" or (type_ in ("Connection", "var") and call.receiver is not None)
    return call.is_new and any(isinstance(arg, n.Call) and _opens(arg) for arg in call.args[:1])


RULE = FileRule(
    name="resource-not-closed",
    summary="A file, socket or connection is opened and never closed.",
    reason="Each call leaks a handle, and what was written may never be flushed.",
    advice="Open it in a try-with-resources statement.",
    confidence=0.8,
    cwe=772,
    languages=("Java",),
    needs_whole_file=True,
    check=lambda context: context.find_new(_find_unclosed),
    bad=[
        Example({"Notes.java": """
             class Notes {
            +    String first(File file) throws IOException {
            +        BufferedReader in = new BufferedReader(new FileReader(file));  <- minor
            +        return in.readLine();
            +    }
             }
        """}),
    ],
    near_misses=[
        Example({"Notes.java": """
             class Notes {
            +    String first(File file) throws IOException {
            +        try (BufferedReader in = new BufferedReader(new FileReader(file))) {
            +            return in.readLine();
            +        }
            +    }
             }
        """}),
    ],
)  # fmt: skip
