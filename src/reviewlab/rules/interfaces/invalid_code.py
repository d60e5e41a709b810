"""The rule `invalid-code`."""

from collections.abc import Iterable, Iterator

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.lowering import line, text
from reviewlab.core.text import find_words
from reviewlab.rules.example import Example, new_file
from reviewlab.rules.rule import FileContext, FileRule, Hit, cite, quote


def check(context: FileContext) -> Iterator[Hit]:
    # A component's scripts are read as one, and a file that the grammar fails on may be misread.
    if not context.file.new_path or context.path in context.change_index.extracts or context.new.document.error_line:
        return
    if not (hits := list(_find(context.new, (pair.after for pair in context.pairs), context))):
        return
    said = {hit.identity for hit in _find(context.old, (pair.before for pair in context.pairs), context)}
    for hit in sorted(hits, key=lambda hit: hit.line not in context.file.added):
        if hit.identity not in said:
            said.add(hit.identity)
            yield hit


def _find(version: ParsedFile, functions: Iterable[n.Function | None], context: FileContext) -> Iterator[Hit]:
    from reviewlab.analysis.languages.validity import load_validity
    from reviewlab.analysis.symbols.scoping import walk

    file, change = version.symbols, context.file
    validity = load_validity(file)
    names = find_words("\n".join((*change.added.values(), *change.removed.values())))
    found = list(validity.check_imports(names, file, change.before or ""))
    for function in filter(None, functions):
        roots = [function] if function.name else function.body.statements
        found += validity.check_code([source for root in roots for source in (root.source, *walk(root.source))], file)
    for source, problem, declaration in found:
        code, at = text(source), line(source)
        evidence = (cite(version, line(declaration), "the declaration"),) if declaration else ()
        title = f"{quote(code)} {problem}"
        yield Hit(version.path, version.side, at, at, title, f"{code} {problem}", quote=code, evidence=evidence)


def _new_go(*body: str, results: str = "") -> Example:
    return new_file("job.go", "package job", f"func run(rows []int) {results} {{", *body, "}")


RULE = FileRule(
    name="invalid-code",
    summary="Code parses, but the language rejects it, as it does an assignment to a `const` or Go's unused import.",
    reason="The file does not compile, or the line throws whenever it runs.",
    advice="Correct the declaration or its use.",
    severity="major",
    confidence=0.95,
    languages=("JavaScript", "TypeScript", "Go"),
    reads_tests=True,
    needs_whole_file=True,
    check=check,
    bad=[
        new_file("sum.js", "const sum = 0;", "for (const row of rows) sum += row;  <- major", "sum++;"),
        new_file("sum.js", "for (const row of rows) row = trim(row);  <- major"),
        new_file("sum.ts", "function mean() {", "  show({ sum });  <- major", "  const sum = add();", "}"),
        new_file("sum.js", "function add(rows) {", "  const rows = read();  <- major", "}"),
        Example({"sum.js": " function add() {\n   let sum = 0;\n+  let sum = 1;  <- major\n }"}),
        new_file("sum.js", "async function add(ids) {", "  return ids.map((id) => await read(id));  <- major", "}"),
        Example({"job.go": """
             package job
             import "example.com/clock"  <- major
             func run() {
                 start := now()  <- major
            -    clock.Record(start)
             }
        """}),
        new_file("job.go", "package job", 'import "net/url"  <- major', "// See url.Parse."),
        _new_go("\terr := open()", "\tcheck(err)", "\terr := send()  <- major"),
        _new_go("\tvar last int  <- major", "\tfor _, row := range rows { last = row }"),
        _new_go("\treturn 0  <- major", results="(int, error)"),
    ],
    near_misses=[
        new_file("sum.js", "const sum = 0;", "function add(sum) { sum++; }", "{ let sum; sum = 1; }"),
        new_file("sum.ts", "const show = () => sum;", "let all: typeof sum;", "const sum = 0;", "type sum = 0;"),
        new_file("sum.js", "function add(row) {", "  const { low, high = low } = row;", "}", "await add();"),
        new_file("row.jsx", "function Row() {", "  const body = <form />;", "  const form = 1;", "}"),
        new_file("job.go", "package job", 'import "example.com/clock"', "var start = timing.Now()"),
        _new_go("\tn, err := read()", "\tif n > 0 { err := stop(); log(err) }", "\treturn", results="(err error)"),
        _new_go("\treturn read()", results="(low, high int)"),
    ],
)  # fmt: skip
