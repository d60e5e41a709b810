"""The rule `nullable-result-unchecked`."""

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from reviewlab.analysis.compare.checks import is_logging
from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example, new_file
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.repeats import merge_repeats
from reviewlab.rules.rule import FileContext, FileRule, Hit, cite, quote, quote_start
from reviewlab.rules.safety._null_exemptions import NULL_EXEMPTIONS

if TYPE_CHECKING:
    from reviewlab.analysis.nulls.unchecked import UncheckedUse

_HABIT = 2  # other unchecked uses, where the change wrote them too
_GETTER = Pattern(r"_?[gG]et[A-Z_]")
_OBJECT_ID = Pattern(r"(?!.*\b(params|query|body|args|input|data|payload|action|event|request)\.).+\.(id|pk)")


def check(context: FileContext) -> Iterator[Hit]:
    def find(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
        from reviewlab.analysis.nulls.unchecked import find_unchecked_entries, find_unchecked_uses

        # Where both lines are old, a check was removed, which is for `guard-removed`.
        changed = context.file.added if version.side == "new" else context.file.removed
        said = set()
        for found in find_unchecked_uses(function, version.symbols, lambda node: node.line in changed):
            if found.call.name not in said and found.use.is_in_view_of(found.call, function):
                yield (hit := _describe(found, version, context))
                said |= set() if hit.exemption else {found.call.name}
        for use, entry in find_unchecked_entries(function, version.symbols):
            null = version.document.language.semantics.null
            title = f"{quote(entry)} is {null} for a missing key, and {quote_start(use.node)} uses it unchecked"
            evidence = (cite(version, entry, "the value comes from here"),) * (entry.line != use.operand.line)
            yield Hit.at(version, use.operand, title, identity=entry.key, evidence=evidence)

    return merge_repeats(context.find_new(find), lambda hit: hit.identity)


def _describe(found: "UncheckedUse", version: ParsedFile, context: FileContext) -> Hit:
    use, result, language = found.use, found.result, version.document.language
    null, callee = language.semantics.null, quote(f"{found.call.name}()")
    when = "when it fails" if result.needs_error else result.when
    evidence = [cite(version, found.call, "the value comes from here")] * (found.call.line != use.operand.line)
    if result.file and result.node:
        evidence.append(cite(result.file, result.node, f"this can give {null}"))
    user = "this line" if use.operand is found.call else quote_start(use.node)
    return Hit.at(
        version,
        use.operand,
        f"{callee} can return {null}, and {user} uses its result unchecked",
        identity=found.call.callee.key,
        consequence=f"{callee} gives {null} {when or 'on some paths'}, and then this {use.nulls.failure}.",
        evidence=tuple(evidence),
        exemption=find_exemption(EXEMPTIONS, found) or find_exemption([_CUSTOMARY], (found, context)),
    )


def _follows_a_related_test(found: "UncheckedUse") -> bool:
    call, flow = found.call, found.use.flow
    # A lookup depends on its key, and a call with no arguments on its receiver.
    inputs = {given.key for given in call.args} or {call.receiver.key if call.receiver else ""}
    inputs |= {keyword.value.key for keyword in call.keywords}
    tests = [test for node in (call, found.use.operand) for test in flow.tests_at(node, compound=True)]
    if found.result.node and n.dotted(call.receiver or call.callee).partition(".")[0] in ("self", call.name):
        # A method's result may depend on the state that another method reports.
        others = (other for test in tests for other in test.subject.find(n.Call) if not other.args)
        if any(not other.receiver or n.dotted(other.receiver) == "self" for other in others):
            return True
    return not found.result.needs_error and any(read.key in inputs for test in tests for read in test.subject.walk())


def _follows_a_store(found: "UncheckedUse") -> bool:
    call = found.call
    if not call.receiver or found.result.node or len(call.args) != 1:
        return False
    earlier = [node for node in found.use.flow.function.find(n.Node) if node.offset < call.offset]
    entries = [(node.owner, node.index) for node in earlier if isinstance(node, n.Index)]
    others = (node for node in earlier if isinstance(node, n.Call) and node.name != call.name)
    entries += [(other.receiver, other.args[0]) for other in others if other.receiver and other.args]
    return any((table.key, key.key) == (call.receiver.key, call.args[0].key) for table, key in entries)


def _is_customary(candidate: tuple["UncheckedUse", FileContext]) -> bool:
    from reviewlab.analysis.nulls.unchecked import list_precedents

    found, context = candidate

    def has_precedents(version: ParsedFile, count: int) -> bool:
        others = (one for one in list_precedents(found, version.symbols.project) if not find_exemption(EXEMPTIONS, one))
        return len(list(islice(others, count))) == count

    if found.result.needs_error:
        return False
    return has_precedents(context.old, 1) or bool(found.result.node and has_precedents(context.new, _HABIT))


def _reads_a_property(found: "UncheckedUse") -> bool:
    call, result = found.call, found.result
    return bool(result.node and not (result.needs_error or call.args or call.keywords) and _GETTER.match(call.name))


def _reloads_an_object(found: "UncheckedUse") -> bool:
    """Whether it asks for the `id` that equals another object's `id`."""
    pairs = [(keyword.name, keyword.value) for keyword in found.call.find(n.Keyword)]
    pairs += [(entry.name.text, entry.value) for entry in found.call.find(n.KeyValue)]
    pairs += [(n.last_name(test.operands[0]), test.operands[-1]) for test in found.call.find(n.Operation)]
    return any(name in ("id", "pk") and _OBJECT_ID.fullmatch(n.dotted(value)) for name, value in pairs)


def _is_passed_to_a_check(found: "UncheckedUse") -> bool:
    use = found.use
    holder = n.dotted(use.operand).rpartition(".")[0]  # whose methods can see a field
    return any(
        ({use.path, holder} - {""}) & {*map(n.dotted, call.args), holder and n.dotted(call.receiver)}
        and call.offset > found.call.offset
        and use.flow.dominates(call, use.operand)
        for call in use.flow.function.find(n.Call)
        if isinstance(call.parent, n.Block) and not is_logging(call)
    )


EXEMPTIONS: list[Exemption["UncheckedUse"]] = [
    *NULL_EXEMPTIONS,
    Exemption(
        "input-was-tested",
        "a test of the call's receiver or arguments may rule the null out",
        _follows_a_related_test,
        new_file(
            "a.py", "def port(config: dict):", "    if 'port' in config:", "        return config.get('port').strip()"
        ),
    ),
    Exemption(
        "key-was-stored",
        "the function has already stored or asked for that key",
        _follows_a_store,
        new_file("a.py", "def tag(item: dict):", "    item.setdefault('tags', [])", "    item.get('tags').append(1)"),
    ),
    Exemption(
        "only-a-property",
        "a getter's null depends on the object's state, which its user mostly knows",
        _reads_a_property,
        new_file(
            "Tags.java",
            "interface Item { @Nullable Set<String> getTags(); }",
            "class Tags { void add(Item item) { item.getTags().add(NEW); } }",
        ),
    ),
    Exemption(
        "object-is-reloaded",
        "it looks up an object that the code already holds, by that object's id",
        _reloads_an_object,
        new_file("a.py", "def total(order):", "    return Order.objects.filter(id=order.id).first().total"),
    ),
    Exemption(
        "passed-to-a-check",
        "the value is first passed to a function that may reject a null",
        _is_passed_to_a_check,
        new_file("a.py", "def home():", "    path = os.getenv('DATA')", "    require(path)", "    return path.strip()"),
    ),
]
_CUSTOMARY: Exemption[tuple["UncheckedUse", FileContext]] = Exemption(
    "callers-never-check",
    "the project already uses this function's result unchecked, so something else rules the null out",
    _is_customary,
    Example({"views.py": """
         def current_user(request):
             if request.is_anonymous:
                 return None
             return request.account
         def name(request): return current_user(request).name
        +def locale(request): return current_user(request).locale
    """}),
)  # fmt: skip

RULE = FileRule(
    name="nullable-result-unchecked",
    summary="A result that can be None, nil or null is used before any check.",
    reason="This fails whenever the call finds nothing.",
    advice="Handle the missing value first, or use a call that reports it.",
    confidence=0.6,
    cwe=690,
    needs_whole_file=True,
    defers_to=("null-dereference", "guard-removed", "condition-weakened", "case-no-longer-handled", "fallback-removed"),
    check=check,
    exemptions=[*EXEMPTIONS, _CUSTOMARY],
    bad=[
        new_file("settings.py", "import os", "", "def hosts():", "    return os.getenv('HOSTS').split(',')  <- minor"),
        new_file(
            "settings.py", "import os", "def hosts():", "    hosts = os.getenv('HOSTS')", "    log.info(hosts)",
            "    return hosts.split(',')  <- minor",
        ),
        Example({
            "people.py": """
                def find(name):
                    for person in PEOPLE:
                        if person.name == name:
                            return person
            """,
            "cards.py": """
                +from people import find
                +
                +def card(name):
                +    person = find(name)
                +    return person.address  <- minor
            """,
        }),
        Example({"seats.ts": """
             interface Seats { holder(seat: number): Promise<Guest | undefined> }
            +async function greet(seats: Seats) { return (await seats.holder(1)).name }  <- minor
        """}),
        Example({"plans.js": """
             function findPlan(id) { return plans.find((plan) => plan.id === id) }
            +function limit(id) { return findPlan(id).limit }  <- minor
        """}),
        Example({"years.py": """
             import re
            +def years(papers):
            +    return [re.search("[0-9]{4}", paper.title).group() for paper in papers]  <- minor
        """}),
        Example({"Prices.java": """
             import java.util.Map;

             class Prices {
                 Map<String, Price> prices;
            +    long cents(String sku) {
            +        return prices.get(sku).cents();  <- minor
            +    }
             }
        """}),
        Example({"shelf.go": """
             package shelf

             func find(id int) (*Book, error) {
                 book, err := scan(id)
                 if err == sql.ErrNoRows {
                     return nil, nil
                 }
                 return book, err
             }

            +func title(id int) (string, error) {
            +    book, err := find(id)
            +    if err != nil {
            +        return "", err
            +    }
            +    return book.Title, nil  <- minor
            +}
        """}),
        Example({"ping.go": """
            +package ping
            +
            +func ping(url string) error {
            +    resp, err := http.Get(url)
            +    defer resp.Body.Close()  <- minor
            +    if err != nil {
            +        return err
            +    }
            +    return nil
            +}
        """}),
        new_file("a.go", "package a", "func host(s string) string { u, _ := url.Parse(s); return u.Host }  <- minor"),
        new_file("a.js", "const top = (all) => all.size ? all[0] : null", "show(top(rows).age)  <- minor"),
        new_file(
            "a.go", "package a", "func find(all map[int]*User, id int) *User { return all[id] }",
            "func age(id int) int { return find(users, id).Age }  <- minor",
        ),
        new_file("a.go", "package a", "func age(all map[int]*User, id int) int { return all[id].Age }  <- minor"),
        new_file(
            "a.py", "import os", "def first():", "    return os.getenv('HOSTS')[0]  <- minor",
            "def last():", "    return os.getenv('HOSTS')[-1]",
        ),
    ],
    near_misses=[
        new_file("a.ts", 'import { match } from "ts-pattern";', "const f = (kind) => match(kind).otherwise(() => 0);"),
        new_file("a.js", "function limit(id) { return PLANS.find((plan) => plan.id === id).limit }"),
        new_file("a.js", "class Shop { limit(id) { return this.plans.find((plan) => plan.id === id).limit } }"),
        new_file("a.js", "function limit(user) { return plans.find((plan) => plan.id === user.plan).limit }"),
        new_file("a.js", "function unit(size) { return size.match(/([0-9]+ )?(.*)/)[2] }"),
        new_file("a.py", "def title(request):", "    return Site.objects.first().title"),
        new_file("a.js", "const LEAD = /^[ \\t]*/", "function indent(text) { return text.match(LEAD)[0].length }"),
        new_file("a.js", "const getUser = () => signedIn ? user : null", "show(getUser().age)"),
        new_file(
            "a.js", "const top = (all) => all.size ? all[0] : null",
            *(f"function {name}(rows) {{ return top(rows).{name} }}" for name in ("age", "town", "job")),
        ),
        new_file("a.js", "function list(criteria) { return Label.find(criteria).sort('id') }"),
        new_file("a.js", "const trim = (text) => text ? text.trim() : null", "show(trim(name).length)"),
        new_file("a.go", "package a", "func host() string {", "\tu, _ := url.Parse(home)", "\treturn u.Host", "}"),
        new_file("a.go", "package a", "func age(all map[int]User, id int) int { return all[id].Age }"),
        new_file(
            "a.py", "def port(self, config: dict):", "    port = config.get('port')", "    if not port:",
            "        self.fail()", "    return port.strip()",
        ),
        Example({"headers.py": """
             def read(name, default: str | None = None) -> str | None: ...
            +def ranges(): return read("Ranges", "").lower()
        """}),
        Example({"names.py": """
             def clean(name):
                 if name is None:
                     return None
                 return name.strip()

            +def shout(name):
            +    return clean(name).upper()
        """}),
        Example({"plans.ts": """
            +function limit(plans: Plan[], id: string) {
            +  return plans.find((one) => one.id === id)?.limit
            +}
        """}),
    ],
)  # fmt: skip
