"""The rule `needs-newer-runtime`."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from reviewlab.core.finding import Evidence
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileContext, FileRule, Hit

if TYPE_CHECKING:
    from reviewlab.analysis.versions import Usage


def check(context: FileContext) -> Iterator[Hit]:
    if not context.file.added or context.path in context.change_index.extracts:
        return
    from reviewlab.analysis.languages.platform import load_platform
    from reviewlab.analysis.versions import find_newer_usages

    new, platform = context.new, load_platform(context.new.document.language)
    read = context.sources.symbols("new").layout.read
    if not (minimum := platform.find_minimum(context.path, new.document.text, read)):
        return
    functions = [pair.after for pair in context.pairs if pair.after]
    first: dict[str, Usage] = {}
    for usage in find_newer_usages(new, functions, sorted(context.file.added), minimum):
        first.setdefault(usage.name, usage)
    if not first:
        return
    functions = [pair.before for pair in context.pairs if pair.before]
    known = {usage.name for usage in find_newer_usages(context.old, functions, sorted(context.file.removed), minimum)}
    declaration = (read(minimum.path) or "").split("\n")[minimum.line - 1].strip()
    for usage in (usage for usage in first.values() if usage.name not in known):
        needed, oldest = (".".join(map(str, version)) for version in (usage.since, minimum.version))
        yield Hit(
            context.path, "new", usage.line, usage.line,
            f"{usage.name} needs {platform.name} {needed}, but the project supports {oldest}",
            identity=usage.name,
            quote=new.lines[usage.line - 1].strip(),
            severity="major" if usage.is_fatal else "minor",
            evidence=(Evidence("declares the version", minimum.path, minimum.line, minimum.line, declaration),),
            exemption=find_exemption([_TESTED_FIRST], (usage, new.document.text)),
        )  # fmt: skip


def _is_tested_first(candidate: tuple["Usage", str]) -> bool:
    usage, code = candidate
    name = re.escape(usage.name.strip("`").rpartition(".")[2])
    tested = rf"typeof [\w.]*\b{name}\b|[(!&|=] ?[\w.]*\b{name}(?: ?(?:&&|\|\||\?)|\) [{{r])|\.{name} ?(?:\?\.|=[^=])"
    return not usage.is_fatal and re.search(tested, code) is not None


_NODE_16 = '{"engines": {"node": ">=16"}}'
_TESTED_FIRST = Exemption(
    "tested-before-use",
    "the file tests whether it exists, or supplies it",
    _is_tested_first,
    Example({
        "package.json": _NODE_16,
        "copy.js": '+const copy = (row) => (typeof structuredClone === "function" ? structuredClone(row) : row);',
    }),
)  # fmt: skip
_JAVA_11 = "<project><properties><maven.compiler.release>11</maven.compiler.release></properties></project>"

RULE = FileRule(
    name="needs-newer-runtime",
    summary="New code uses syntax or a standard library name that the project's oldest Go, Java or Node.js lacks.",
    reason="It does not compile, or fails when it runs, on a version that the project says it supports.",
    advice="Use the older form, or raise the declared version.",
    confidence=0.85,
    languages=("Java", "JavaScript", "TypeScript", "Go"),
    needs_whole_file=True,
    check=check,
    exemptions=[_TESTED_FIRST],
    bad=[
        Example({"go.mod": "module example.test/shop\n\ngo 1.20", "stock.go": """
             package shop
            +import "slices"  <- minor
            +func restock(codes []string, wanted int) int {
            +    for range 3 { slices.Sort(codes) }  <- major
            +    return min(wanted, 10)  <- major
            +}
        """}),
        Example({"pom.xml": _JAVA_11, "src/main/java/Names.java": """
             import java.util.List;
             class Names {
            +    record Name(String text) {}  <- major
            +    String first(List<String> names) { return names.getFirst().strip(); }  <- major
            +    List<String> sort(List<String> names) { return names.stream().sorted().toList(); }  <- major
             }
        """}),
        Example({"package.json": _NODE_16, "rank.js": "+const rank = (scores) => scores?.toSorted();  <- minor"}),
        Example({"package.json": _NODE_16, "rank.ts": "+const last = Object.keys(scores).toReversed();  <- minor"}),
        Example({"go.mod": "module example.test/shop\n\ngo 1.21", "stock.go": """
             package shop
            +func order(crates int) { for range crates { send() } }  <- major
        """}),
    ],
    near_misses=[
        Example({"package.json": '{"engines": {"node": ">=12"}}', "rank.ts": "+const best = scores?.best ?? 0;"}),
        Example({"stock.go": "+package shop\n+func least(a, b int) int { return min(a, b) }"}),
        Example({
            "go.mod": "module example.test/shop\n\ngo 1.20",
            "numbers.go": "package shop\nfunc min(a, b int) int { return a }",
            "stock.go": "+package shop\n+func least(a, b int) int { return min(a, b) }",
        }),
        Example({"pom.xml": _JAVA_11, "src/main/java/Queue.java": """
             import java.util.LinkedList;
             class Queue {
            +    String first(LinkedList<String> names) { return names.getFirst(); }
             }
        """}),
        Example({
            "package.json": '{"engines": {"node": ">=16"}, "devDependencies": {"core-js": "3"}}',
            "rank.js": "+const rank = (scores) => scores.toSorted();",
        }),
    ],
)  # fmt: skip
