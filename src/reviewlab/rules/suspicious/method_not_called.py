"""The rule `method-not-called`."""

from collections.abc import Iterator

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.languages.formats import read_constant
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import find_statement, find_user, is_callee, is_spread, is_statement, is_tested
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import new_file
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileRule, Hit, quote

# Methods of the built-in types, whose names no property shares.
_ACTIONS = Pattern(r"close|flush|commit|rollback|release|clear|sort|raise_for_status|preventDefault|stopPropagation")
_QUERIES = Pattern(r"is(digit|alpha|alnum|space|upper|lower|numeric|decimal)|to(Lower|Upper)Case")
_TEXT_METHODS = Pattern(r"[lr]?strip|r?split|lower|upper|(starts|ends)[wW]ith|trim|to(Lower|Upper)Case")
_PLACE = Pattern(r"(dir|directory|folder|path|name)$")
_TAKES_DATA = Pattern(r"os\.path\.\w+|path\.(join|resolve)|open|len|int|float|Path|json\.loads|JSON\.parse")


def _find_references(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    for member in function.find(n.Attribute):
        if is_callee(member):
            continue
        if isinstance(member.parent, n.Block):
            if is_statement(member) and (_ACTIONS.fullmatch(member.name) or _is_method(member, version)):
                yield Hit.at(version, member, f"{quote(member)} is not called, so this statement does nothing")
        elif is_tested(member) and (_is_text_query(member) or _is_method(member, version)):
            title = f"{quote(member)} is a method and is not called, so it is always true"
            yield Hit.at(version, member, title, exemption=find_exemption(_EXEMPTIONS, member))
        elif _may_be_data(member) and _is_method(member, version) and _is_used_as_data(member, version):
            yield Hit.at(version, member, f"{quote(member)} is a method and is not called, but is used as a value")
        elif _is_getter_for_value(member, version):
            yield Hit.at(version, member, f"{quote(member)} is passed uncalled, where its result seems to belong")
    for loop in function.find(n.Loop):
        if loop.iterable and _unpacks_keys(loop, loop.iterable, version):
            title = f"Without `.items()`, this loop unpacks the keys of {quote(loop.iterable)}"
            yield Hit.at(version, loop.iterable, title, consequence="Python raises `ValueError` on such a key.")


def _is_getter_for_value(member: n.Attribute, version: ParsedFile) -> bool:
    """As in `log_folder=job.get_folder`, in a file that elsewhere calls that getter."""
    if not (isinstance(keyword := member.parent, n.Keyword) and member.name.startswith("get")):
        return False
    noun = _PLACE.search(keyword.name)
    is_named_alike = noun and "get" not in keyword.name and member.name.lower().endswith(noun[0])
    return bool(is_named_alike) and f".{member.name}()" in version.document.text


def _may_be_data(member: n.Attribute) -> bool:
    return isinstance(member.parent, n.Call | n.Keyword | n.Operation)


def _is_used_as_data(value: n.Node, version: ParsedFile) -> bool:
    """Whether it is compared with a constant or taken for text, here or by the function that it is passed to."""
    if _is_taken_for_data(value):
        return True
    call = find_user(value)
    target = version.symbols.target(call) if isinstance(call, n.Call) else None
    if not (isinstance(call, n.Call) and target and target.function) or target.is_wrapped:
        return False
    names = [name for name, argument in target.bind(call).by_parameter.items() if argument is value]
    uses = [use for use in target.function.body.find(n.Name) if use.text in names]
    return bool(uses) and all(map(_is_taken_for_data, uses))


def _is_taken_for_data(value: n.Node) -> bool:
    holder = value.parent
    if isinstance(holder, n.Operation):
        has_constant = any(isinstance(one, n.Literal) and one.value is not None for one in holder.operands)
        return has_constant and holder.op in ("==", "!=", "===", "!==", "<", "<=", ">", ">=")
    if isinstance(holder, n.Attribute):
        return bool(_TEXT_METHODS.fullmatch(holder.name))
    return isinstance(holder, n.Call) and value in holder.args and bool(_TAKES_DATA.fullmatch(n.dotted(holder.callee)))


def _unpacks_keys(loop: n.Loop, iterable: n.Node, version: ParsedFile) -> bool:
    """Whether a loop with two variables runs over a dictionary whose keys are strings."""
    if not (isinstance(loop.target, n.Collection) and len(loop.target.items) == 2) or is_spread(loop.target.items[1]):
        return False
    table: n.Node | None = iterable
    if isinstance(iterable, n.Name | n.Attribute):
        from reviewlab.analysis.symbols.declarations import Variable

        if not isinstance(variable := version.symbols.resolve(iterable), Variable) or variable.is_reassigned:
            return False
        function = loop.enclosing(n.Function)
        if function and any(one.kind == "options" and one.name == iterable.text for one in function.parameters):
            return True
        table = variable.value
    entries = table.children if table and table.grammar_type == "dictionary" else []
    keys = (read_constant(entry.name) for entry in entries if isinstance(entry, n.KeyValue))
    return any(key is not None and len(key) != 2 for key in keys)


def _is_text_query(member: n.Attribute) -> bool:
    return bool(_QUERIES.fullmatch(member.name)) and n.dotted(member.owner) != "self"


def _is_method(member: n.Attribute, version: ParsedFile) -> bool:
    """Whether it is a plain method that is never replaced by a value."""
    lines = version.lines_by_word.get(member.name, []) if f"{member.name}(" in version.document.text else []
    # Resolving may open other files, so the file must first show that something of this name is callable.
    if not any(f"{member.name}(" in line for line in lines) or any(f".{member.name} = " in line for line in lines):
        return False
    from reviewlab.analysis.symbols.declarations import FunctionSymbol

    method = version.symbols.resolve(member)
    if not isinstance(method, FunctionSymbol) or method.is_property or not method.node:
        return False
    is_plain = all(decorator.external_name in ("staticmethod", "classmethod") for decorator in method.decorators)
    # TypeScript's signatures with no body may be optional.
    return is_plain and method.node.body.source != method.node.source


def _is_tested_before_use(member: n.Attribute) -> bool:
    # A parameter of the same name is what was more likely meant.
    if (function := member.enclosing(n.Function)) and member.name in function.parameter_names:
        return False
    holder = find_statement(member)
    return any(other is not member and other.key == member.key for other in holder.find(n.Attribute))


_EXEMPTIONS: list[Exemption[n.Attribute]] = [
    Exemption(
        "tested-before-use",
        "the test asks whether the method is there, before it is used",
        _is_tested_before_use,
        new_file("job.js", "class Job {", "  onDone() {}", "  end() { if (this.onDone) this.onDone() }", "}"),
    )
]

_JOB = (
    "def has_log(folder): return os.path.exists(folder)",
    "def defer(action): return action() if callable(action) else os.path.exists(action)",
    "class Job:",
    "    def folder(self): return 'tmp'",
    "    def check(self):",
)

RULE = FileRule(
    name="method-not-called",
    summary="An uncalled method is tested, used as a value or left as a statement, or a loop lacks `.items()`.",
    reason="The method never runs, so the code works on something other than its result.",
    advice="Call it, or use the variable that was meant.",
    confidence=0.85,
    cwe=480,
    languages=("Python", "JavaScript", "TypeScript"),
    exemptions=_EXEMPTIONS,
    defers_to=("function-not-called",),
    check=lambda context: context.find_new(_find_references),
    bad=[
        new_file("job.js", "class Job {", "  isDone() {}", "  end() { if (this.isDone) stop() }  <- minor", "}"),
        new_file("job.py", "def end(job):", "    print(job.get_path())", "    save(log_path=job.get_path)  <- minor"),
        new_file("job.py", "def end(log):", "    log.close  <- minor"),
        new_file("job.py", "def parse(text):", "    return int(text) if text.isdigit else 0  <- minor"),
        new_file("job.py", "def show(**sizes):", "    return [name for name, size in sizes if size]  <- minor"),
        new_file("job.py", 'SIZES = {"small": 1}', "for name, size in SIZES:  <- minor", "    print(name)"),
        new_file("job.py", *_JOB, "        return self.folder == 'tmp'  <- minor"),
        new_file("job.py", *_JOB, "        return has_log(self.folder)  <- minor"),
    ],
    near_misses=[
        new_file("job.py", *_JOB, "        return defer(self.folder)"),
        new_file("job.py", "CELLS = {(0, 0): 1}", "for row, column in CELLS:", "    print(row)"),
        new_file(
            "job.py",
            "class Job:",
            "    @property",
            "    def is_done(self): ...",
            "    def end(self):",
            "        assert self.is_done",
        ),
        new_file("job.js", "class Job {", "  get isDone() {}", "  end() { if (this.isDone) stop() }", "}"),
    ],
)
