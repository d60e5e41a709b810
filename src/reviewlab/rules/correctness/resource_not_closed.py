"""The rule `resource-not-closed`."""

from collections.abc import Iterator

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.core.patterns import Pattern
from reviewlab.rules.file_context import FileContext, FileVersion
from reviewlab.rules.rule import Example, FileRule, Hit, code

_RESOURCES = Pattern(
    r"(File(In|Out)putStream|FileReader|FileWriter|RandomAccessFile|(Server)?Socket|(Zip|Jar)File"
    r"|getConnection|new(In|Out)putStream|newBuffered(Reader|Writer)|openStream)$"
)


def check(edit: FileContext) -> Iterator[Hit]:
    return edit.introduced(_unclosed)


def _unclosed(function: n.Function, version: FileVersion) -> Iterator[Hit]:
    names = group_by(function.find(n.Name), lambda name: name.id)
    for made in function.find(n.Assign):
        is_local = made.type and function.name and isinstance(made.parent, n.Block)
        if is_local and isinstance(made.value, n.Call) and _opens(made.value, made.type):
            name = n.dotted(made.target)
            uses = [each for each in names.get(name, ()) if each is not made.target]
            # Whatever is passed on, returned or stored may be closed by its new owner.
            if all(isinstance(x.parent, n.Attribute) and x.parent.name != "close" for x in uses):
                yield version.hit(made.value, f"{code(name)} is opened and never closed")


def _opens(call: n.Call, type_: str = "") -> bool:
    if _RESOURCES.match(call.name):
        return call.name != "getConnection" or (type_ in ("Connection", "var") and call.receiver is not None)
    return call.constructs and any(isinstance(each, n.Call) and _opens(each) for each in call.args[:1])


RULES = [
    FileRule(
        name="resource-not-closed",
        summary="A file, socket or connection is opened and never closed.",
        reason="Each call leaks a handle, and what was written may never be flushed.",
        advice="Open it in a try-with-resources statement.",
        confidence=0.8,
        cwe=772,
        languages=("Java",),
        needs_whole_file=True,
        check=check,
        bad=[
            Example({"Notes.java": """
                 class Notes {
                +    String first(File file) throws IOException {
                +        BufferedReader in = new BufferedReader(new FileReader(file));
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
    ),
]  # fmt: skip
