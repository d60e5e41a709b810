"""The rule `null-dereference`."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.example import Example, new_file
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileContext, FileRule, Hit, cite, quote, quote_start
from reviewlab.rules.safety._null_exemptions import NULL_EXEMPTIONS

if TYPE_CHECKING:
    from reviewlab.analysis.nulls.uses import NullUse


def check(context: FileContext) -> Iterator[Hit]:
    def find(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
        from reviewlab.analysis.nulls.uses import find_null_uses

        for found in find_null_uses(function, version.document.language):
            if _is_all_in_view(found, function, version, context) and _can_arrive(found, version):
                yield _describe(found, version)

    return context.find_new(find)


def _can_arrive(found: "NullUse", version: ParsedFile) -> bool:
    """A null default is often only for show. It counts if a call in the file leaves the argument out."""
    from reviewlab.analysis.symbols.callers import find_callers

    if not isinstance(parameter := found.origin.parent, n.Parameter):
        return True
    callers = find_callers(version.symbols, found.use.flow.function, version.symbols)
    return any(parameter.name not in target.bind(call).by_parameter for call, target in callers)


def _is_all_in_view(found: "NullUse", function: n.Function, version: ParsedFile, context: FileContext) -> bool:
    """Whether the tree holds all the code that can run between the null and its use."""
    use, origin = found.use.node, found.origin
    if not found.use.is_in_view_of(origin, function):
        return False
    if context.file.whole:
        return True
    loop = use.enclosing(n.Loop)
    shown = {row.old if version.side == "old" else row.new for row in context.file.rows()}
    first, last = sorted((origin.line, use.line))
    return shown.issuperset(range(first, last + 1)) and not (loop and loop.line > origin.line)


def _describe(found: "NullUse", version: ParsedFile) -> Hit:
    use, null = found.use, version.document.language.semantics.null
    value, place = quote(use.operand), use.operand if isinstance(use.node, n.Loop | n.Assign) else use.node
    if found.kind == "late":
        title = f"{quote(use.node)} uses {value} before {quote(found.origin)} checks it"
        note = "the check comes too late"
    elif found.origin is use.operand:
        title, note = f"{quote_start(use.node)} cannot work on {null}", f"it is {null}"
    else:
        is_null = use.flow.nullness_of(use.operand) in ("null", "maybe")
        state = null if is_null else f"{null} or empty"
        title = f"{value} {'is' if found.is_certain else 'can be'} {state} where {quote_start(use.node)} uses it"
        note = f"it is {state} from here"
    return Hit.at(
        version,
        place,
        title,
        consequence=f"This {use.nulls.failure} whenever it runs with {null}.",
        severity=None if _always_fails(found) else "minor",
        evidence=(cite(version, found.origin, note),),
        exemption=find_exemption(_EXEMPTIONS, found),
    )


def _always_fails(found: "NullUse") -> bool:
    use = found.use
    # A setter may store something else in place of the null.
    is_stored = isinstance(found.origin, n.Assign) and not isinstance(use.operand, n.Name)
    may_succeed = use.is_method_call and not use.nulls.failing_methods.fullmatch(n.last_name(use.node))
    return found.is_certain and not is_stored and not may_succeed


def _is_defensive(found: "NullUse") -> bool:
    negation, flow = found.origin.parent, found.use.flow
    parameter = next((one for one in flow.function.parameters if one.name == found.use.path), None)
    if not parameter or parameter.default or not isinstance(negation, n.Unary) or found.is_certain:
        return False
    is_required = flow.language.semantics.static_types and not re.search("null|undefined", parameter.type)
    return isinstance(negation.parent, n.Operation) and (found.kind == "late" or is_required)


def _is_a_context(found: "NullUse") -> bool:
    stores = found.use.flow.definitions_of(found.use.operand) if found.kind == "late" else []
    return any(n.last_name(store.value) == "useContext" for store in stores)


_EXEMPTIONS: list[Exemption["NullUse"]] = [
    *NULL_EXEMPTIONS,
    Exemption(
        "provided-context",
        "the value is a React context, whose test only tells a developer that its provider is missing",
        _is_a_context,
        new_file("a.js", "function f() {", "  const form = useContext(Form)", "  g(form.id)", "  if (!form) h()", "}"),
    ),
    Exemption(
        "only-defensive",
        "only one part of a longer test doubts a parameter that callers must give",
        _is_defensive,
        new_file("a.js", "function send(mail) {", "  log(mail.to)", "  if (!mail || !mail.body) return", "}"),
    ),
]

RULE = FileRule(
    name="null-dereference",
    summary="A value is dereferenced where the function's own code shows that it is null.",
    reason="This fails whenever that path runs.",
    advice="Give it a value first, or correct the null check.",
    severity="major",
    confidence=0.9,
    cwe=476,
    defers_to=("guard-removed", "condition-weakened", "case-no-longer-handled", "fallback-removed"),
    check=check,
    exemptions=_EXEMPTIONS,
    bad=[
        Example({"tags.py": "+def label(tags=None):\n+    return len(tags)  <- minor\n+label()"}),
        Example({"Names.java": """
             class Names {
            +    int width() {
            +        String name = null;
            +        return name.length();  <- major
            +    }
             }
        """}),
        Example({"Names.java": """
             class Names {
            +    boolean blank(String name) { return name == null && name.isEmpty(); }  <- major
             }
        """}),
        Example({"tags.js": """
            +function collect(posts) {
            +  let tags
            +  for (const post of posts) tags.push(post.tag)  <- major
            +}
        """}),
        Example({"names.py": """
            +def greeting(user):
            +    name = None
            +    if user.is_known:
            +        name = user.name
            +    return name.title()  <- minor
        """}),
        Example({"sizes.py": """
            +def area(shape, lock):
            +    size = shape.measure()
            +    with lock:
            +        if not size:
            +            width, height = size  <- major
            +            return width * height
        """}),
        Example({"routes.js": """
            +function show(user, res) {
            +  if (!user) {
            +    res.status(404).send()
            +  }
            +  res.json(user.profile)  <- minor
            +}
        """}),
        Example({"Store.java": """
             class Store {
            +    void save(Order order) throws SQLException {
            +        Session session = null;
            +        try {
            +            session = sessions.open();
            +            session.save(order);
            +        } finally {
            +            session.close();  <- minor
            +        }
            +    }
             }
        """}),
        Example({"title.ts": """
             function title(page?: Page) {
            +  const slug = page.slug  <- minor
               if (!page) return ""
               return page.title
             }
        """}),
        Example({"count.go": """
            +package count
            +
            +func tally(words []string) map[string]int {
            +    var counts map[string]int
            +    for _, word := range words {
            +        counts[word] = 1  <- major
            +    }
            +    return counts
            +}
        """}),
    ],
    near_misses=[
        Example({"tags.py": "+def label(tags=None):\n+    return len(tags)\n+label([])"}),
        new_file("a.js", "function f(user) {", "  if (!user || user.isGuest) redirect('/')", "  return user.id", "}"),
        Example({"count.go": "+package count\n+func first() int { var counts map[int]int; return counts[0] }"}),
        Example({"Names.java": """
             class Names {
            +    int width(boolean known) {
            +        String name = null;
            +        if (known) name = read(); else name = "";
            +        return name.length();
            +    }
            +    boolean blank(String name) { return name == null || name.isEmpty(); }
             }
        """}),
        Example({"report.py": """
            +def write(rows, path):
            +    out = None
            +    if path:
            +        out = start(path)
            +    if path:
            +        out.write(rows)
        """}),
        Example({"Lazy.java": """
             class Lazy {
            +    void add(Item spare) {
            +        if (item == null) {
            +            this.item = spare;
            +            item.start();
            +        }
            +    }
             }
        """}),
        Example({"timer.ts": """
            +function measure(run: Runner) {
            +  let timer = null
            +  run(() => { timer = start() })
            +  return timer.elapsed
            +}
        """}),
    ],
)  # fmt: skip
